/* A leader's steps. Each begins with the condition under which it may be taken. */

#define SWAPPING (me.swap.revision != 0)

inline send() {
    stream[me.term].journal = me.journal;
    stream[me.term].snapshot = me.snapshot;
    stream[me.term].leader = me.id
}

/* The swap may land all the same. */
inline forget_swap() {
    if
    :: ON_ITS_WAY(m) -> copy(stray, me.swap)
    :: else
    fi;
    clear(me.swap);
    me.landed = 0
}

/* Closes its connections, so that waiting requests get no answer. */
inline drop_role() {
    me.role = IDLE;
    me.revision = 0;
    me.in_sync = 0;
    me.waits_for = 0;
    me.epoch_at = 0;
    me.committed = 0;
    me.read_at = 0;
    me.confirmed = 0;
    for (i : 0 .. 3) { me.acknowledged[i] = 0 }
    stale_reads = stale_reads & ~ONLY(m)
}

inline step_down() {
    if
    :: me.role >= ELECTED ->
        if
        :: !rule.never_refuse_journaled && LENGTH(me.journal) > MAX(me.committed, me.epoch_at) ->
            printf("%d refuses write %x\n", me.id, me.journal & 15);
            refused_writes = refused_writes | ONLY((me.journal & 15) - FIRST_WRITE)
        :: else
        fi;
        forget_swap();
        drop_role()
    :: else
    fi
}

inline append_write() {
    append(FIRST_WRITE + writes_made);
    writes_made++;
    printf("%d writes: %x\n", me.id, me.journal)
}

inline write() {
    me.role == LEADING && writes_made < bound.writes ->
    append_write();
    send()
}

/* Nothing is committed in a term before its epoch record. */
#define NEXT_COMMIT MAX(me.committed + 1, me.epoch_at)
#define HOLDS(x) (x == me.id || me.acknowledged[x] >= NEXT_COMMIT)
#define HOLDERS (HOLDS(0) | HOLDS(1) << 1 | HOLDS(2) << 2 | HOLDS(3) << 3)

/* Also sends the replies to the writes. */
inline commit() {
    me.role == LEADING &&
    (rule.leader_syncs -> me.synced : LENGTH(me.journal)) >= NEXT_COMMIT &&
    (rule.wait_for_all -> INCLUDES(HOLDERS, me.waits_for) : SIZE(HOLDERS) >= bound.min_copies) &&
    (SIZE(me.in_sync) >= bound.min_copies || !rule.enough_copies) ->
    me.committed = NEXT_COMMIT;
    printf("%d commits %x\n", me.id, FIRST(me.journal, me.committed));
    observe_commit()
}

/* A read runs at once, on a world that has every journaled write. Its answer waits. A refusal that
 * depends on the world is a read too. */
inline run_read() {
    me.role == LEADING && me.read_at == 0 && reads_left > 0 ->
    reads_left--;
    me.read_at = LENGTH(me.journal);
    me.confirmed = ONLY(me.id);
    printf("%d runs a read on %x\n", me.id, me.journal);
    observe_read_begins()
}

#define EVERYONE 15
inline confirm_read_by_etcd() {
    me.read_at != 0 && me.confirmed != EVERYONE && etcd.term == me.term ->
    printf("%d reads from etcd that it still leads\n", me.id);
    me.confirmed = EVERYONE
}

inline answer_read() {
    me.read_at != 0 &&
    (me.committed >= me.read_at || !rule.show_committed) &&
    (INCLUDES(me.confirmed, me.waits_for) || !rule.confirm_reads) ->
    printf("%d answers the read\n", me.id);
    observe_answer();
    me.read_at = 0;
    me.confirmed = 0
}

/* Also prunes the journal up to the snapshot. */
#define SNAPSHOT_AT (rule.snapshot_committed -> me.committed : me.synced)
inline take_snapshot() {
    me.role == LEADING && snapshots_left > 0 && me.snapshot < SNAPSHOT_AT ->
    snapshots_left--;
    me.snapshot = SNAPSHOT_AT;
    printf("%d takes a snapshot of %x\n", me.id, FIRST(me.journal, me.snapshot));
    send()
}

inline propose_set(set) {
    me.swap.revision = me.revision + 1;
    me.swap.world = me.world;
    me.swap.term = me.term;
    me.swap.leader = me.id;
    me.swap.in_sync = set
}

#define MAY_ADD(x) (me.role == LEADING && !SWAPPING && !HAS(me.in_sync, x) && \
    me.acknowledged[x] > 0 && \
    (me.acknowledged[x] >= me.committed || !rule.add_caught_up) && \
    (me.acknowledged[x] >= me.epoch_at || !rule.add_after_epoch))

inline add(x) {
    printf("%d asks to add %d\n", me.id, x);
    me.waits_for = me.waits_for | (rule.wait_before_adding -> ONLY(x) : 0);
    propose_set(me.in_sync | ONLY(x))
}

#define CAN_SPARE_ONE(set) (SIZE(set) > bound.min_copies || !rule.keep_enough)
#define MAY_REMOVE(x) (me.role == LEADING && !SWAPPING && HAS(me.in_sync, x) && x != me.id && \
    CAN_SPARE_ONE(me.in_sync))

inline remove(x) {
    printf("%d asks to remove %d\n", me.id, x);
    me.waits_for = me.waits_for & ~(rule.wait_until_removed -> 0 : ONLY(x));
    propose_set(me.in_sync & ~ONLY(x))
}

/* Without the rule, a time-out is taken for a failure. With it, a repeat is the same swap again. */
inline give_up_swap() {
    !rule.repeat_swap && me.role == LEADING && ON_ITS_WAY(m) ->
    printf("%d gives up its swap\n", me.id);
    forget_swap();
    me.waits_for = me.in_sync
}

/* Its lease then runs out, and the rest is an ordinary takeover. */
#define DRAINED (me.committed == LENGTH(me.journal) && me.read_at == 0)
#define MAY_HAND_OVER (me.role == LEADING && (DRAINED || !rule.drain))
inline hand_over() {
    printf("%d hands over\n", me.id);
    REQUIRE(handover_drops_request, DRAINED);
    step_down()
}
