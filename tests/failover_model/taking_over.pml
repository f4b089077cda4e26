/* How a member comes to lead. Each step begins with the condition under which it may be taken.
 * A step that looks at `etcd` is a read of the record. What the member does about it may reach etcd
 * and the others at any later time. */

inline found_cluster() {
    etcd.revision == 0 && !SWAPPING && (me.term == 0 || !rule.found_once) ->
    me.swap.revision = 1;
    me.swap.world = (me.world == NO_WORLD -> NEW_WORLD(me.id) : me.world);
    me.swap.term = me.term + 1;
    me.swap.leader = me.id;
    me.swap.in_sync = ONLY(me.id);
    me.world = (rule.world_from_record -> me.world : me.swap.world);
    printf("%d asks to found world %d\n", me.id, me.swap.world)
}

#define VOUCHES(k) (k != m && k < bound.members && HAS(etcd.in_sync, member[k].id) && \
    END(member[k].journal) <= END(me.journal))
#define HAS_COMPARED (SIZE(etcd.in_sync) == 1 || VOUCHES(0) || VOUCHES(1) || VOUCHES(2))

#define MAY_SEEK (etcd.revision != 0 && !SWAPPING && WORLD_FITS && etcd.term < bound.terms && \
    (!leased || (me.role == FOLLOWING && !rule.wait_for_lease)) && \
    (!me.doubts || HAS_COMPARED || !rule.compare_first) && \
    (HAS(etcd.in_sync, me.id) || !rule.only_in_sync))
#define MAY_DROP_LEADER (etcd.leader != me.id && CAN_SPARE_ONE(etcd.in_sync))

/* A follower goes on following while it seeks. */
inline seek(dropped) {
    step_down();
    me.swap.revision = etcd.revision + 1;
    me.swap.world = etcd.world;
    me.swap.term = etcd.term + 1;
    me.swap.leader = me.id;
    me.swap.in_sync = etcd.in_sync & ~dropped | ONLY(me.id);
    printf("%d seeks term %d, with in sync %x\n", me.id, me.swap.term, me.swap.in_sync);
    if
    :: rule.promise_first -> me.sought = me.swap.term; me.sought_at = etcd.revision; me.role = IDLE
    :: else
    fi
}

/* Without rule.withdraw_late, it withdraws while its swap may still land. */
inline withdraw() {
    me.sought != 0 && (etcd.revision != me.sought_at || (SWAPPING && !rule.withdraw_late)) ->
    me.sought = 0;
    me.sought_at = 0
}

inline begin_epoch() {
    me.role = LEADING;
    me.doubts = 0;
    append(me.term);
    me.epoch_at = LENGTH(me.journal);
    me.committed = (rule.epoch_first -> me.snapshot : me.epoch_at);
    printf("%d leads term %d: %x\n", me.id, me.term, me.journal);
    send();
    REACH(two_leaders_at_once, m != 0 && member[0].role == LEADING)
}

/* The member learns how its swap ended: from etcd's reply, however late, or, if that is lost, by
 * reading the record once the revision has moved. `answer` is the record that it is shown. */
hidden Record answer;
#define REPLY_ARRIVES (me.landed)
#define REVISION_MOVED (SWAPPING && etcd.revision >= me.swap.revision)

inline learn_outcome() {
    if
    :: answer.leader == me.id && answer.term == me.swap.term &&
       (me.role == LEADING || answer.term > me.term || !rule.ignore_late_win) ->
        for (i : 0 .. 3) {
            if
            :: HAS(me.in_sync & ~answer.in_sync, i) && rule.forget_removed -> me.acknowledged[i] = 0
            :: else
            fi
        }
        me.revision = answer.revision;
        me.in_sync = (rule.believe_record -> answer.in_sync : me.swap.in_sync);
        me.waits_for = me.in_sync;
        printf("%d learns that it has term %d, with in sync %x\n", me.id, answer.term, me.in_sync);
        if
        :: me.role != LEADING ->
            enter_world();
            enter_term(answer.term);
            if
            :: rule.adopt_longest -> me.role = ELECTED
            :: else -> begin_epoch()
            fi
        :: else
        fi
    :: else ->
        printf("%d learns that it does not lead\n", me.id);
        step_down()
    fi;
    forget_swap()
}

/* Without rule.new_term, a restarted leader carries on in its term and epoch. */
inline resume() {
    !rule.new_term && me.role == IDLE && !SWAPPING &&
    etcd.leader == me.id && etcd.term == me.term ->
    printf("%d resumes term %d with %x\n", me.id, me.term, me.journal);
    me.role = LEADING;
    me.revision = etcd.revision;
    me.in_sync = etcd.in_sync;
    me.waits_for = etcd.in_sync;
    send()
}

/* With rule.adopt_longest, members send their journals to a new leader before its epoch begins. It
 * waits for as many as it likes. */
inline offer_tail() {
    rule.adopt_longest && offered_to != etcd.term && stream[etcd.term].journal == 0 &&
    me.term < etcd.term && etcd.leader != me.id && me.world == etcd.world ->
    step_down();
    me.role = IDLE;
    enter_term(etcd.term);
    offered = me.journal;
    offered_to = me.term
}

inline adopt_tail() {
    me.role == ELECTED && offered_to == me.term ->
    compare_epochs(me.journal, offered);
    if
    :: n == LENGTH(me.journal) && n < LENGTH(offered) ->
        me.journal = offered;
        printf("%d adopts %x\n", me.id, me.journal);
        REACH(tail_is_adopted, true)
    :: else
    fi;
    offered = 0;
    offered_to = 0
}
