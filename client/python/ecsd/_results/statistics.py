"""The server's statistics, under the keys that `ecsctl stats --json` gives them."""

from __future__ import annotations

from typing import Any

from .._protocol.times import to_datetime
from .._protocol.wire import as_dict, enum_names, text, wire

_PERCENTILES = ("p50", "p90", "p99", "p999", "max")


def read_statistics(table: Any, descriptions: list[Any]) -> dict[str, Any]:
    """`descriptions` are those of the same moment, and name the tables' components."""
    stats = as_dict(table)
    for name in "latency", "watch_rounds":
        # An older server does not time its rounds.
        times = stats.pop(name) or {}
        stats[name + "_ns"] = {key: times.get(key + "_ns", 0) for key in _PERCENTILES}
    names = {each.Ref().Id(): text(each.Name()) for each in descriptions}
    for each in stats["tables"]:
        each["components"] = [names.get(number, "?") for number in each.pop("component_ids")]
    if history := stats["history"]:
        history["sync"] = history["sync"] or None
        history["advice"] = history["advice"] or ""
        history["oldest_time"] = to_datetime(history.pop("oldest_time_us"))
        for mark in history["marks"]:
            mark["time"] = to_datetime(mark.pop("time_us"))
    if replication := stats["replication"]:
        if replication["role"] == wire.Role.Replica:
            replication.update(role="replica", problem=replication["problem"] or "")
        else:
            stats["replication"] = {"role": "leader", "replicas": replication["replicas"]}
    if cluster := stats["cluster"]:
        for each in cluster, *cluster["members"]:
            each["role"] = enum_names(wire.MemberRole).get(each["role"], "Waiting").lower()
        cluster.update(leader=cluster["leader"] or "", problem=cluster["problem"] or "")
    return stats
