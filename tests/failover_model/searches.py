"""The searches that are run, each as the settings in which it differs from settings.pml."""

from verifier import NAMES

FOUNDING = 1
RECORD_LOST = 2
FAULTS = ["expiry", "removal", "crash", "wipe", "handover", "put_back"]
SPARE_RULES = {"promise_first": True, "withdraw_late": True, "adopt_longest": True}


def faults(count, *kinds):
    return {"faults": count} | {kind: kind in kinds for kind in FAULTS}


def only(wanted):
    """Looks for one broken property or one goal, and for nothing else."""
    return dict.fromkeys(NAMES["check"], False) | {wanted: True}


# Every property must hold in these.
SMALL = {
    "two faults": {"faults": 2},
    "a read and a snapshot": {"reads": 1, "snapshots": 1},
    "two writes and a read": {"writes": 2, "reads": 1, "crash": False},
    "two members": {"members": 2, "faults": 3},
    "one copy": {"members": 2, "min_copies": 1, "faults": 3, "wipe": False},
    "founding": {"start": FOUNDING, "writes": 2},
    "a lost record": {"start": RECORD_LOST, "faults": 2, "wipe": False},
    "a directory put back": faults(2, "put_back", "crash", "removal"),
    "the spare rules": SPARE_RULES,
    "an early withdrawal": {"promise_first": True},
}

LARGE = {
    "two faults, two writes": {"faults": 2, "writes": 2},
    "two faults, a read": {"faults": 2, "reads": 1},
    "two faults, a snapshot": {"faults": 2, "snapshots": 1},
    "three faults, no write": {"faults": 3, "writes": 0},
    "three crashes": faults(3, "crash"),
    "three time-outs or wipes": faults(3, "expiry", "removal", "wipe"),
    "three time-outs, a read": faults(3, "expiry", "removal") | {"reads": 1},
    "four time-outs, no write": faults(4, "expiry", "removal") | {"writes": 0},
    "two members, four faults": {"members": 2, "faults": 4},
    "founding, two faults": {"start": FOUNDING, "faults": 2, "writes": 2},
    "the spare rules, two faults, no write": SPARE_RULES | {"faults": 2, "writes": 0},
}

# For each goal, bounds within which it is reached.
GOALS = {
    "write_commits": faults(0),
    "read_is_answered": faults(0) | {"reads": 1},
    "writes_span_failover": faults(1, "handover") | {"writes": 2},
    "two_leaders_at_once": faults(1, "expiry"),
    "tail_is_cut": faults(1, "expiry"),
    "deposed_leader_rejoins": faults(1, "crash"),
    "newcomer_leads": faults(2, "wipe", "expiry"),
    "stray_swap_lands": faults(2, "crash"),
    "old_world_is_served": faults(0) | {"start": FOUNDING},
    "new_world_is_served": faults(0) | {"start": FOUNDING},
    "tail_is_adopted": faults(1, "expiry") | SPARE_RULES,
}

# For each rule, the property that breaks without it, and bounds within which it does.
WITHOUT = {
    "compare_and_swap": ("disagreement", faults(2, "expiry", "removal") | {"terms": 2}),
    "repeat_swap": ("lost_write", faults(2, "expiry", "removal")),
    "believe_record": ("in_sync_lacks", faults(2, "expiry", "crash")),
    "new_disk_new_id": ("lost_write", faults(1, "wipe")),
    "wait_for_all": ("lost_write", faults(1, "expiry")),
    "leader_syncs": ("lost_write", faults(1, "crash")),
    "follower_syncs": ("lost_write", faults(2, "expiry", "crash")),
    "enough_copies": ("too_few_copies", faults(0) | {"start": FOUNDING}),
    "only_leader_writes": ("lost_write", faults(1, "expiry") | {"writes": 2}),
    "never_refuse_journaled": ("refused_write_commits", faults(1, "expiry")),
    "show_committed": ("taken_back", faults(1, "expiry") | {"reads": 1}),
    "confirm_reads": ("stale_read", faults(1, "expiry") | {"reads": 1}),
    "snapshot_committed": ("taken_back", faults(1, "expiry") | {"snapshots": 1}),
    "add_caught_up": ("lost_write", faults(2, "expiry", "removal")),
    "add_after_epoch": ("lost_write", faults(3, "expiry", "removal")),
    "wait_before_adding": ("lost_write", faults(2, "expiry", "removal")),
    "wait_until_removed": ("lost_write", faults(2, "expiry", "removal")),
    "forget_removed": ("stuck", faults(1, "wipe")),
    "keep_enough": ("stuck", faults(2, "removal", "wipe") | {"members": 2}),
    "only_in_sync": ("lost_write", faults(2, "expiry", "removal")),
    "wait_for_lease": ("live_leader_deposed", faults(0)),
    "new_term": ("lost_write", faults(1, "crash") | {"writes": 2}),
    "ignore_late_win": ("in_sync_lacks", faults(3, "expiry") | {"writes": 0}),
    "epoch_first": ("taken_back", faults(2, "expiry") | {"reads": 1, "writes": 2}),
    "drain": ("handover_drops_request", faults(1, "handover")),
    "compare_first": ("lost_write", faults(1, "put_back")),
    "refuse_lower_terms": ("in_sync_lacks", faults(1, "expiry")),
    "sync_term": ("lost_write", faults(2, "expiry", "crash")),
    "cut_tail": ("disagreement", faults(2, "expiry")),
    "cut_by_epoch": ("lost_write", faults(2, "expiry")),
    "seed": ("stuck", faults(1, "wipe")),
    "same_world": ("world_replaced", faults(0) | {"start": FOUNDING}),
    "found_once": ("lost_write", faults(0) | {"start": RECORD_LOST}),
    "world_from_record": ("stuck", faults(0) | {"start": FOUNDING}),
}


def without(rule):
    broken, bounds = WITHOUT[rule]
    return bounds | only(broken) | {rule: False}
