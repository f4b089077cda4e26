/* What the members, the network and etcd hold. */

#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

/* A journal is a number with a hexadecimal digit for each record, oldest first. The epoch record
 * of a term is the term's digit, and the writes are a, b and c. So 1a3b has write a from term 1,
 * and write b from term 3. */
#define FIRST_WRITE 10
#define TERMS 7
#define LENGTH(j) ((j > 0) + (j > 15) + (j > 255) + (j > 4095) + (j > 65535) + (j > 1048575))
#define FIRST(j, n) (j >> 4 * (LENGTH(j) - (n)))
#define RECORD(j, index) (FIRST(j, index) & 15)
#define STARTS_WITH(j, p) \
    (p == 0 || j == p || j >> 4 == p || j >> 8 == p || j >> 12 == p || j >> 16 == p || j >> 20 == p)

/* A journal ends no earlier than another if its last epoch is later, or the same and no shorter. */
#define TERM_AT(j, shift, older) ((j >> shift & 15) < FIRST_WRITE -> j >> shift & 15 : older)
#define LAST_TERM(j) TERM_AT(j, 0, TERM_AT(j, 4, TERM_AT(j, 8, TERM_AT(j, 12, (j >> 16 & 15)))))
#define END(j) (8 * LAST_TERM(j) + LENGTH(j))

/* A member's id is that of its directory: 0, 1 or 2 at first. A set of ids has a bit for each. */
#define NEWCOMER 3
#define ONLY(id) (1 << (id))
#define HAS(set, id) ((set) >> (id) & 1)
#define SIZE(set) (HAS(set, 0) + HAS(set, 1) + HAS(set, 2) + HAS(set, 3))
#define INCLUDES(set, subset) (((subset) & ~(set)) == 0)

#define NO_WORLD 0
#define OLD_WORLD 1
#define NEW_WORLD(id) (2 + (id))

/* etcd's record. A swap is the record as it will be, and lands only on the revision before. */
typedef Record {
    unsigned revision : 5; /* 0 if there is none */
    unsigned world : 3;
    unsigned term : 3;
    unsigned leader : 2;
    unsigned in_sync : 4
}

#define IDLE 0
#define FOLLOWING 1
#define ELECTED 2 /* it has won, and gathers tails: only with rule.adopt_longest */
#define LEADING 3

typedef Member {
    /* On its disk */
    unsigned journal : 24;
    unsigned synced : 3;   /* a crash keeps this many records */
    unsigned snapshot : 3; /* this many are only in a snapshot, so cannot be cut or streamed */
    unsigned id : 2;
    unsigned world : 3;
    unsigned term : 3;      /* the highest that it has led or followed */
    unsigned sought : 3;    /* with rule.promise_first, the term that it seeks */
    unsigned sought_at : 5; /* and the revision that its swap needs */

    /* In its memory */
    unsigned role : 2;
    unsigned doubts : 1; /* it has not been level with a leader since it started */
    unsigned landed : 1; /* etcd has applied `swap`, and the reply is on its way */

    /* In a leader's memory */
    unsigned revision : 5; /* of the record as it last knew it */
    unsigned in_sync : 4;  /* likewise */
    unsigned waits_for : 4;
    unsigned epoch_at : 3; /* the index of its epoch record */
    unsigned committed : 3;
    unsigned read_at : 3; /* the journal's length when a waiting read ran, or 0 */

    /* Messages on their way to a leader, which may act on them at any later time, or never */
    unsigned confirmed : 4; /* who has answered a message that was sent after the read arrived */
    byte acknowledged[4];   /* how many records each id says that it has synced */

    Record swap /* the one whose outcome it does not know yet */
}

/* All that the leader of a term has sent. A member may receive it at any later time, or never. */
typedef Stream {
    unsigned journal : 24;
    unsigned snapshot : 3;
    unsigned leader : 2
}

Member member[3];
Stream stream[TERMS];
int offered; /* with rule.adopt_longest, a journal on its way to the leader of offered_to */
byte offered_to;

Record etcd;
bit leased;   /* the lease of etcd.leader has not expired */
Record stray; /* a swap that is still on its way to etcd, though its sender has forgotten it */

/* What is left of the bounds */
byte writes_made, reads_left, snapshots_left, faults_left;
bit wiped; /* or put back */

/* The member that takes the step */
#define me member[m]

/* Scratch values, which mean nothing between steps */
hidden int part, rest;
hidden byte i, n, pick, found;

inline copy(to, from) {
    to.revision = from.revision;
    to.world = from.world;
    to.term = from.term;
    to.leader = from.leader;
    to.in_sync = from.in_sync
}

inline clear(record) {
    record.revision = 0;
    record.world = 0;
    record.term = 0;
    record.leader = 0;
    record.in_sync = 0
}

/* Sets `found` to the set of the writes in a journal. */
inline find_writes(records) {
    found = 0;
    rest = records;
    do
    :: rest == 0 -> break
    :: else ->
        found = found | ((rest & 15) >= FIRST_WRITE -> ONLY((rest & 15) - FIRST_WRITE) : 0);
        rest = rest >> 4
    od;
    skip
}

/* Sets `n` to the number of records that two journals share, as far as their epochs show: where
 * each begins, and how long it is. It cannot tell one write from another. */
#define SHAPE(j, index) MIN(RECORD(j, index), FIRST_WRITE)
inline compare_epochs(one, other) {
    n = 0;
    do
    :: n < LENGTH(one) && n < LENGTH(other) && SHAPE(one, n + 1) == SHAPE(other, n + 1) -> n++
    :: else -> break
    od;
    skip
}

/* Once no crash can come, a record is synced as it is appended. That saves states and hides
 * nothing, since its acknowledgement can still be late. */
#define MAY_CRASH (bound.crash && faults_left > 0)
inline append(record) {
    assert(LENGTH(me.journal) < 6);
    me.journal = me.journal << 4 | (record);
    me.synced = (MAY_CRASH -> me.synced : LENGTH(me.journal))
}
