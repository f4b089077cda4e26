"""Searches of the recorded world. Each ends before the start of the server that answers it."""


def searches(position):
    """By name. `position` is one from shortly before the world's last change."""
    until = str(position["sequence"])
    limit = {"name": "hp", "type": "Int32", "data": [43, 0, 0, 0]}
    return {
        "journal": {"kind": "Journal", "until": str(position["sequence"] - 1)},
        "journal-token": {"kind": "Journal", "token_name": "warden", "until": until},
        "history": {"entity": "hero", "since": "calm", "until": until},
        "history-cascades": {"entity": "keeper", "until": until, "tail": 20},
        "history-field": {"entity": "hero", "component": "Health.hp", "limit": 3},
        "history-steps": {"entity": "hero", "until": "save", "every_us": 3600 * 10**6},
        "history-refused": {"entity": "nobody"},
        "diff": {"kind": "Diff", "since": until, "until": "calm"},
        "find": {
            "kind": "Find",
            **{"all_of": ["Link"], "none_of": ["Enemy"], "parameters": [limit]},
            "condition": "Link.to->Health.hp < $hp",
        },
        "find-nothing": {"kind": "Find", "condition": "Health.hp == -12345"},
        "feed": {"kind": "Journal", "client": "ecsctl", "follow": True, "resume": position},
    }
