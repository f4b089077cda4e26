/* The observer, which sees everything and changes nothing. No member reads its variables. */

int history;              /* the longest journal that any leader has committed */
byte acknowledged_writes; /* a retry may learn of any committed write, so each counts */
byte shown_writes;
byte refused_writes;
byte stale_reads; /* the members whose waiting read lacks a write acknowledged before it began */

#define REQUIRE(property, holds) \
    if :: check.property && !(holds) -> assert(!check.property) :: else fi
#define REACH(event, happens) \
    if :: goal.event && (happens) -> assert(!goal.event) :: else fi

#define GONE(x) (x != NEWCOMER && member[x % 3].id != x)

/* A disk that was lost or put back after it had acknowledged is a copy, since no leader knows. */
inline count_copies(records) {
    n = 0;
    for (i : 0 .. bound.members - 1) {
        rest = FIRST(member[i].journal, member[i].synced);
        n = n + (STARTS_WITH(rest, records) ||
                 ((GONE(i) || member[i].doubts) && me.acknowledged[i] >= me.committed))
    }
    skip
}

inline observe_commit() {
    part = FIRST(me.journal, me.committed);
    REQUIRE(disagreement, STARTS_WITH(part, history) || STARTS_WITH(history, part));
    history = (STARTS_WITH(part, history) -> part : history);

    count_copies(part);
    find_writes(part);
    REQUIRE(too_few_copies, INCLUDES(acknowledged_writes, found) || n >= bound.min_copies);
    REQUIRE(refused_write_commits, (found & refused_writes) == 0);
    acknowledged_writes = acknowledged_writes | found;

    find_writes(me.journal);
    REQUIRE(lost_write, me.term < etcd.term || INCLUDES(found, acknowledged_writes));
    REQUIRE(taken_back, me.term < etcd.term || INCLUDES(found, shown_writes));

    REACH(write_commits, acknowledged_writes != 0);
    REACH(writes_span_failover, m != 0 && part == 6699 /* 1a2b */);
    REACH(newcomer_leads, me.id == NEWCOMER && acknowledged_writes != 0);
    REACH(deposed_leader_rejoins, m != 0 && HAS(me.in_sync, 0) && me.revision > 2);
    REACH(old_world_is_served, me.world == OLD_WORLD && SIZE(me.in_sync) == 3);
    REACH(new_world_is_served, me.world != OLD_WORLD)
}

inline observe_read_begins() {
    find_writes(me.journal);
    stale_reads = stale_reads | (INCLUDES(found, acknowledged_writes) -> 0 : ONLY(m))
}

inline observe_answer() {
    REQUIRE(stale_read, !HAS(stale_reads, m));
    find_writes(FIRST(me.journal, me.read_at));
    shown_writes = shown_writes | found;
    REACH(read_is_answered, found != 0)
}

#define LACKS(k) (k < bound.members && HAS(etcd.in_sync, member[k].id) && !member[k].doubts && \
    (member[k].synced < LENGTH(history) || FIRST(member[k].journal, LENGTH(history)) != history))

#define SERVES(k) (member[k].role == LEADING && member[k].term == etcd.term && \
    member[k].committed == LENGTH(member[k].journal) && member[k].read_at == 0)
#define SETTLED(k) (k >= bound.members || HAS(etcd.in_sync, member[k].id) || \
    (member[k].world == OLD_WORLD && etcd.world != OLD_WORLD))
#define HEALTHY ((SERVES(0) || SERVES(1) || SERVES(2)) && SETTLED(0) && SETTLED(1) && SETTLED(2))

/* Only an operator can go on from these. */
#define FOUNDER_LOST (history == 0 && etcd.in_sync == ONLY(etcd.leader) && GONE(etcd.leader))
#define NEEDS_OPERATOR (bound.start == RECORD_LOST || FOUNDER_LOST)

proctype Observer() {
end:
    do
    :: atomic {
        check.in_sync_lacks && (LACKS(0) || LACKS(1) || LACKS(2)) -> assert(!check.in_sync_lacks)
       }
    /* `timeout` is true when the faults are over, and no member has a step left to take. */
    :: timeout && check.stuck && !HEALTHY && !NEEDS_OPERATOR -> assert(!check.stuck)
    od
}
