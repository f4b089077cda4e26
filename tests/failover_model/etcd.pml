/* etcd, which applies swaps whenever they reach it, and lets leases expire. */

#define CAN_LAND(s) (s.revision == etcd.revision + 1)

/* Without rule.compare_and_swap, a leader's change to the set lands on any revision. */
#define UNCONDITIONAL(k) \
    (!rule.compare_and_swap && member[k].role == LEADING && member[k].swap.revision != 0)
#define ON_ITS_WAY(k) (!member[k].landed && (CAN_LAND(member[k].swap) || UNCONDITIONAL(k)))

/* A member that has lost a race is told at once. That saves states and hides nothing, since it can
 * still behave as if it had not heard. */
inline tell_losers() {
    for (i : 0 .. bound.members - 1) {
        if
        :: member[i].role != LEADING && member[i].id != etcd.leader && !member[i].landed &&
           !CAN_LAND(member[i].swap) -> clear(member[i].swap)
        :: else
        fi
    }
    skip
}

inline land(proposal) {
    printf("etcd: term %d, leader %d, in sync %x\n",
           proposal.term, proposal.leader, proposal.in_sync);
    if
    :: proposal.term != etcd.term -> REQUIRE(live_leader_deposed, !leased); leased = 1
    :: else
    fi;
    n = etcd.revision + 1;
    REQUIRE(stuck, n < 30); /* the set changes for ever */
    assert(n < 31);
    copy(etcd, proposal);
    etcd.revision = n;
    clear(stray);
    tell_losers()
}

/* A process renews its lease from when it seeks a term until it stops leading. */
#define RENEWS(k) (member[k].id == etcd.leader && \
    (member[k].role >= ELECTED -> member[k].term : member[k].swap.term) == etcd.term)

proctype Etcd() {
end:
    do
    :: atomic {
        if
        :: ON_ITS_WAY(0) -> pick = 0
        :: ON_ITS_WAY(1) -> pick = 1
        :: ON_ITS_WAY(2) -> pick = 2
        fi;
        d_step { member[pick].landed = 1; land(member[pick].swap) }
       }
    :: d_step {
        CAN_LAND(stray) ->
        printf("a stray swap arrives\n");
        land(stray);
        REACH(stray_swap_lands, true)
       }
    :: d_step { CAN_LAND(stray) -> clear(stray) /* it never arrives */ }
    :: d_step {
        leased && !RENEWS(0) && !RENEWS(1) && !RENEWS(2) ->
        printf("etcd: the lease runs out\n");
        leased = 0
       }
    od
}
