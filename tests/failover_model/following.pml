/* A follower's steps. Each begins with the condition under which it may be taken. */

#define source stream[me.term]

/* The network brings a message only to the process that leads the term in which it was sent. */
#define LEADS_MY_TERM(k) (member[k].role == LEADING && member[k].term == me.term)
#define CONNECTED \
    (me.role == FOLLOWING && (LEADS_MY_TERM(0) || LEADS_MY_TERM(1) || LEADS_MY_TERM(2)))
#define my_leader member[(LEADS_MY_TERM(0) -> 0 : (LEADS_MY_TERM(1) -> 1 : 2))]

inline acknowledge() {
    if
    :: CONNECTED ->
        my_leader.acknowledged[me.id] = (rule.follower_syncs -> me.synced : LENGTH(me.journal))
    :: else
    fi
}

/* Streams that every member would now refuse are forgotten, to save states. */
#define PAST(k, t) (k >= bound.members || member[k].term > t)
inline enter_term(number) {
    me.term = number;
    for (i : 1 .. TERMS - 1) {
        if
        :: PAST(0, i) && PAST(1, i) && PAST(2, i) ->
            stream[i].journal = 0;
            stream[i].snapshot = 0;
            stream[i].leader = 0
        :: else
        fi
    }
    skip
}

/* The record's world never changes, so it does not matter when the member read it. */
#define WORLD_FITS (me.world == NO_WORLD || me.world == etcd.world || !rule.same_world)
inline enter_world() {
    if
    :: me.world != etcd.world ->
        printf("%d goes from world %d to %d\n", me.id, me.world, etcd.world)
    :: else
    fi;
    REQUIRE(world_replaced, me.world == NO_WORLD || me.world == etcd.world);
    me.world = etcd.world
}

#define MAY_FOLLOW(t) (stream[t].journal != 0 && stream[t].leader != me.id && WORLD_FITS && \
    t >= me.sought && (t == etcd.term || !me.doubts) && \
    (t > me.term || (t == me.term && me.role == IDLE) || \
     (t < me.term && me.role <= FOLLOWING && !rule.refuse_lower_terms)))

inline follow(t) {
    step_down();
    enter_world();
    enter_term(t);
    me.role = FOLLOWING;

    compare_epochs(me.journal, source.journal);
    n = (rule.cut_tail -> (rule.cut_by_epoch -> n : me.snapshot) : LENGTH(me.journal));
    printf("%d follows term %d, and keeps %x of %x\n",
           me.id, me.term, FIRST(me.journal, n), me.journal);
    REQUIRE(taken_back, n >= me.snapshot);
    REACH(tail_is_cut, n < me.synced);
    me.journal = FIRST(me.journal, n);
    me.synced = MIN(me.synced, n);
    me.snapshot = MIN(me.snapshot, n);
    acknowledge()
}

inline receive_record() {
    me.role == FOLLOWING &&
    LENGTH(me.journal) >= source.snapshot && LENGTH(me.journal) < LENGTH(source.journal) ->
    n = LENGTH(me.journal) + 1;
    append(RECORD(source.journal, n));
    printf("%d receives: %x\n", me.id, me.journal);
    acknowledge()
}

/* The snapshot takes the place of the member's journal all at once, when it is whole and synced. */
inline receive_snapshot() {
    me.role == FOLLOWING && LENGTH(me.journal) < source.snapshot && rule.seed ->
    me.journal = FIRST(source.journal, source.snapshot);
    me.snapshot = source.snapshot;
    me.synced = source.snapshot;
    printf("%d is seeded with %x\n", me.id, me.journal);
    acknowledge()
}

/* Without the rule, a follower makes a record of its own, as for an expiry. */
inline write_as_follower() {
    !rule.only_leader_writes && me.role == FOLLOWING && writes_made < bound.writes ->
    append_write();
    acknowledge()
}

/* A member in any role takes this step. */
inline sync() {
    me.synced < LENGTH(me.journal) ->
    me.synced = LENGTH(me.journal);
    printf("%d syncs %x\n", me.id, me.journal);
    acknowledge()
}

/* A leader that has removed the member needs to hear from it again. */
inline acknowledge_again() {
    CONNECTED && my_leader.acknowledged[me.id] == 0 && me.synced > 0 -> acknowledge()
}

inline end_doubt() {
    me.doubts && CONNECTED && me.term == etcd.term && me.journal == my_leader.journal &&
    me.synced == LENGTH(me.journal) ->
    me.doubts = 0
}

/* Answers the message that the leader sent when a read arrived. */
inline confirm_read() {
    CONNECTED && my_leader.read_at != 0 && !HAS(my_leader.confirmed, me.id) ->
    printf("%d confirms term %d\n", me.id, me.term);
    my_leader.confirmed = my_leader.confirmed | ONLY(me.id)
}
