/* The failover protocol: who may take which step, the faults, and where a search starts.
 * README.md explains it. */

#include "settings.pml"
#include "state.pml"
#include "properties.pml"
#include "etcd.pml"
#include "leading.pml"
#include "following.pml"
#include "taking_over.pml"

/* Pauses, partitions and lost or late messages need no step, since any step may be put off for any
 * time. What counts as a fault is the time-out that they cause: an expiry or a removal. */
#define MAY_HAVE(kind) (bound.kind && faults_left > 0)
#define MAY_PUT_BACK (MAY_HAVE(put_back) && !wiped)

/* The member restarts at once. To stay down is to pause. */
inline lose_power() {
    forget_swap();
    drop_role();
    me.journal = FIRST(me.journal, me.synced);
    me.term = (rule.sync_term -> me.term : 0);
    me.doubts = bound.put_back;
    printf("%d crashes, and has %x\n", me.id, me.journal)
}

/* Its directory is put back from a time when it had only `kept` records. */
inline lose_tail(kept) {
    printf("%d is put back\n", me.id);
    wiped = 1;
    me.synced = kept;
    me.snapshot = MIN(me.snapshot, me.synced);
    me.term = 1;
    lose_power()
}

inline lose_disk() {
    printf("%d loses its disk\n", me.id);
    forget_swap();
    drop_role();
    wiped = 1;
    me.id = (rule.new_disk_new_id -> NEWCOMER : me.id);
    me.world = NO_WORLD;
    me.journal = 0;
    me.synced = 0;
    me.snapshot = 0;
    me.term = 0;
    me.sought = 0;
    me.sought_at = 0
}

/* A leader may take any member for dead. GONE only decides whether that counts as a fault. */
#define SUSPECTS(x) (MAY_REMOVE(x) && (GONE(x) || MAY_HAVE(removal)))

/* Sets `pick` to any id, or any term, that meets a condition. */
#define ANY_ID(meets) \
    if :: meets(0) -> pick = 0 :: meets(1) -> pick = 1 :: meets(2) -> pick = 2 \
       :: meets(3) -> pick = 3 fi
#define ANY_TERM(meets) \
    if :: meets(1) -> pick = 1 :: meets(2) -> pick = 2 :: meets(3) -> pick = 3 \
       :: meets(4) -> pick = 4 :: meets(5) -> pick = 5 :: meets(6) -> pick = 6 fi

proctype Daemon(byte m) {
end:
    do
    :: d_step { write() }
    :: d_step { sync() }
    :: d_step { commit() }
    :: d_step { run_read() }
    :: d_step { confirm_read_by_etcd() }
    :: d_step { answer_read() }
    :: d_step { take_snapshot() }
    :: atomic { ANY_ID(MAY_ADD); d_step { add(pick) } }
    :: atomic { ANY_ID(SUSPECTS); d_step { faults_left = faults_left - !GONE(pick); remove(pick) } }
    :: d_step { give_up_swap() }

    :: atomic { ANY_TERM(MAY_FOLLOW); d_step { follow(pick) } }
    :: d_step { receive_record() }
    :: d_step { receive_snapshot() }
    :: d_step { acknowledge_again() }
    :: d_step { confirm_read() }
    :: d_step { end_doubt() }
    :: d_step { write_as_follower() }

    :: d_step { found_cluster() }
    :: atomic {
        if
        :: MAY_SEEK -> pick = 0
        :: MAY_SEEK && MAY_DROP_LEADER -> pick = ONLY(etcd.leader)
        fi;
        d_step { seek(pick) }
       }
    :: atomic {
        if
        :: d_step { REPLY_ARRIVES -> copy(answer, me.swap) }
        :: d_step { REVISION_MOVED -> copy(answer, etcd) }
        fi;
        d_step { learn_outcome() }
       }
    :: d_step { resume() }
    :: d_step { withdraw() }
    :: d_step { offer_tail() }
    :: d_step { adopt_tail() }
    :: d_step { me.role == ELECTED -> begin_epoch() }

    :: d_step { MAY_HAVE(handover) && MAY_HAND_OVER -> faults_left--; hand_over() }
    :: d_step { MAY_HAVE(crash) -> faults_left--; lose_power() }
    :: d_step { MAY_HAVE(wipe) && !wiped -> faults_left--; lose_disk() }
    :: d_step { MAY_PUT_BACK && me.synced > 1 -> faults_left--; lose_tail(me.synced - 1) }
    :: d_step { MAY_PUT_BACK && me.synced > 2 -> faults_left--; lose_tail(1) }
    od
}

proctype Faults() {
end:
    do
    :: d_step {
        MAY_HAVE(expiry) && leased ->
        printf("etcd: the lease expires\n");
        faults_left--;
        leased = 0
       }
    /* The faults may stop at any time, and the cluster must then heal. */
    :: d_step { check.stuck && faults_left > 0 -> faults_left = 0 }
    od
}

inline give(k, records, in_term) {
    member[k].world = OLD_WORLD;
    member[k].journal = records;
    member[k].synced = LENGTH(records);
    member[k].snapshot = 1;
    member[k].term = in_term
}

inline start_running() {
    etcd.revision = 1;
    etcd.world = OLD_WORLD;
    etcd.term = 1;
    etcd.in_sync = ONLY(bound.members) - 1;
    leased = 1;
    for (i : 0 .. bound.members - 1) {
        give(i, 1, 1);
        member[i].role = FOLLOWING;
        member[0].acknowledged[i] = (i != 0)
    }
    member[0].role = LEADING;
    member[0].revision = 1;
    member[0].in_sync = etcd.in_sync;
    member[0].waits_for = etcd.in_sync;
    member[0].epoch_at = 1;
    member[0].committed = 1;
    stream[1].journal = 1;
    stream[1].snapshot = 1;
    history = 1
}

init {
    atomic {
#ifdef READ_SETTINGS
        c_code { READ_SETTINGS };
#endif
        d_step {
            member[1].id = 1;
            member[2].id = 2;
            reads_left = bound.reads;
            snapshots_left = bound.snapshots;
            faults_left = bound.faults;
            if
            :: bound.start == RUNNING -> start_running()
            :: bound.start == FOUNDING -> give(0, FIRST_WRITE, 0); writes_made = 1
            :: bound.start == RECORD_LOST ->
                give(0, 26 /* 1a */, 1);
                give(1, 1, 1);
                writes_made = 1;
                acknowledged_writes = 1
            fi
        }
        run Observer();
        run Etcd();
        run Faults();
        run Daemon(0);
        run Daemon(1);
        if
        :: bound.members == 3 -> run Daemon(2)
        :: else
        fi
    }
}
