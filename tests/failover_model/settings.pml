/* What one search is given. verifier.py sets these when the search starts, by their names. */

/* A switch for each rule. README.md states them. */
typedef Rules {
    byte compare_and_swap = 1;
    byte repeat_swap = 1;
    byte believe_record = 1;
    byte new_disk_new_id = 1;

    byte wait_for_all = 1;
    byte leader_syncs = 1;
    byte follower_syncs = 1;
    byte enough_copies = 1;
    byte only_leader_writes = 1;
    byte never_refuse_journaled = 1;
    byte show_committed = 1;
    byte confirm_reads = 1;
    byte snapshot_committed = 1;

    byte add_caught_up = 1;
    byte add_after_epoch = 1;
    byte wait_before_adding = 1;
    byte wait_until_removed = 1;
    byte forget_removed = 1;
    byte keep_enough = 1;

    byte only_in_sync = 1;
    byte wait_for_lease = 1;
    byte new_term = 1;
    byte ignore_late_win = 1;
    byte epoch_first = 1;
    byte drain = 1;
    byte compare_first = 1;

    byte refuse_lower_terms = 1;
    byte sync_term = 1;
    byte cut_tail = 1;
    byte cut_by_epoch = 1;
    byte seed = 1;

    byte same_world = 1;
    byte found_once = 1;
    byte world_from_record = 1;

    /* These are safe, but no property needs them. */
    byte promise_first = 0;
    byte withdraw_late = 0;
    byte adopt_longest = 0
}

/* The properties. A search fails if one that is switched on is broken. */
typedef Checks {
    byte lost_write = 1;
    byte disagreement = 1;
    byte taken_back = 1;
    byte stale_read = 1;
    byte too_few_copies = 1;
    byte in_sync_lacks = 1;
    byte refused_write_commits = 1;
    byte world_replaced = 1;
    byte live_leader_deposed = 1;
    byte handover_drops_request = 1;
    byte stuck = 1
}

/* Things that must be able to happen. A search stops at one that is switched on. */
typedef Goals {
    byte write_commits;
    byte read_is_answered;
    byte writes_span_failover;
    byte two_leaders_at_once;
    byte tail_is_cut;
    byte deposed_leader_rejoins;
    byte newcomer_leads;
    byte stray_swap_lands;
    byte old_world_is_served;
    byte new_world_is_served;
    byte tail_is_adopted
}

#define RUNNING 0     /* member 0 leads term 1, and all are in sync */
#define FOUNDING 1    /* there is no record; member 0 has a world, and the rest are empty */
#define RECORD_LOST 2 /* there is no record; member 0 has a write that 1 lacks, and 2 is empty */

typedef Bounds {
    byte start = RUNNING;
    byte members = 3;
    byte min_copies = 2;
    byte terms = 6; /* at most 6; a cluster that runs out of them is found stuck */
    byte writes = 1;
    byte reads = 0;
    byte snapshots = 0;
    byte faults = 1; /* in all, of the kinds below that are switched on */
    byte expiry = 1;
    byte removal = 1;
    byte crash = 1;
    byte wipe = 1;
    byte handover = 1;
    byte put_back = 0 /* only then does a member that has restarted doubt its directory */
}

hidden Rules rule;
hidden Checks check;
hidden Goals goal;
hidden Bounds bound;
