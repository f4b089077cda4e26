"""Reduces a server's messages to what is promised of them."""

# Wording, times, sizes, and what each start of a server chooses.
_FREE = {
    "Welcome": "server_version limits connection",
    "Error": "message",
    "Moment": "time_us address commands",
    "Restoration": "time_us remarks",
    "Explanation": "steps visited",
}
# Of these, a start of a server chooses all but whether they are there.
_CHOSEN = {"leader", "log_id", "member", "id", "report"}
_REPLICAS_TIMES = "problem lag_us lag_records hash_checks checked_sequence"


def _without(body, keys):
    return {key: value for key, value in body.items() if key not in keys.split()}


def _as_chosen(body):
    return {key: bool(value) if key in _CHOSEN else value for key, value in body.items()}


def _present(value):
    """An absent vector or string means an empty one."""
    if isinstance(value, dict):
        return {key: _present(item) for key, item in value.items() if item not in ([], "")}
    return list(map(_present, value)) if isinstance(value, list) else value


def _cut(data, offsets, count):
    offsets = offsets or [i * len(data) // count for i in range(count + 1)]
    return [bytes(data[offsets[i] : offsets[i + 1]]) for i in range(count)]


def _description(component):
    return _without(component, "ref")


def _cluster(cluster):
    members = list(map(_as_chosen, cluster.get("members", [])))
    return _as_chosen(cluster) | {"problem": "problem" in cluster, "members": members}


def _statistics(stats):
    return {
        "entities": stats["entities"],
        "expiring": stats["expiring"],
        "components": {each["name"]: each["entities"] for each in stats["components"]},
        # When a spatial index is built is not promised.
        "indexes": {
            (each["name"], each["kind"]): each["kind"] == "spatial" or each["entries"]
            for each in stats.get("indexes", [])
        },
        "marks": [_without(mark, "time_us") for mark in stats["history"]["marks"]],
        "newest": stats["history"]["newest_sequence"],
        "disk": (stats["history"].get("free_bytes", 0) > 0, stats["history"].get("refuses_writes")),
        "replication": _as_chosen(_without(stats.get("replication", {}), _REPLICAS_TIMES)),
        "cluster": _cluster(stats.get("cluster", {})),
        "bounds_fit": len(stats["latency"]["counts"]) == len(stats["latency"]["bounds_ns"]) + 1,
    }


def _lines(lines):
    return [_without(line, "number time_us") for line in lines.get("lines", [])]


def _groups(output, count):
    """Each group, as its columns with their values. None is absent."""
    columns = []
    for column in output["columns"]:
        data, offsets = column.get("data", []), column.get("offsets")
        present = column.get("present", [True] * count)
        heading = _without(column, "data offsets present" + " type" * column["text"])
        values = _cut(data, offsets, count) if count else []
        columns.append([(heading, v if p else None) for v, p in zip(values, present, strict=True)])
    return list(zip(*columns, strict=True))


def _events(message):
    """Each column has its description in place of that one's number."""
    events = []
    for event in message.get("events", []):
        detail = _without(event.get("detail", {}), "text changes")
        for key in detail.keys() & {"columns", "before", "after"}:
            detail[key] = [
                column | {"component": message["descriptions"][column["component"]["id"]]}
                for column in detail[key]
            ]
        events.append(event | {"detail": detail})
    return events


def _losses(plan):
    lossy = [change for change in plan.get("changes", []) if change["lossy_entities"]]
    return sorted((_without(change, "text loss entities") for change in lossy), key=str)


# Each gives a list, so that the parts of one result can be joined.
_OUTPUTS = {
    "Descriptions": lambda output: list(map(_description, output.get("components", []))),
    "Statistics": lambda output: [_statistics(output)],
    "LogLines": _lines,
    "BackupFiles": lambda output: [output["sequence"], output["files"][-1]["name"]],
    "Bytes": lambda output: output.get("data", [])[:8],
    "Plan": _losses,
    "Succession": lambda output: [_as_chosen(output)],
}


class Meaning:
    """Follows one conversation. Entities that it spawns are known by the order of their spawns."""

    def __init__(self, *, is_replay):
        self._is_replay = is_replay
        self._spawned = {}

    def of(self, sent, received):
        """Takes the messages of one turn."""
        requests = {body["number"]: body for kind, body in sent if kind == "Request"}
        return [(kind, self._message(kind, _present(body), requests)) for kind, body in received]

    def _message(self, kind, body, requests):
        if "error" in body:
            # A refusal's sequence number is not promised.
            return {"error": _as_chosen(_without(body["error"], _FREE["Error"]))}
        if kind == "Reply":
            return body | {"results": self._results(requests[body["number"]], body)}
        if kind == "WatchUpdate":
            return self._update(body)
        if kind == "LogLines":
            return _lines(body)
        if kind == "Events":
            return _events(body)
        if kind == "Replication":
            # Timing decides which of its records comes first.
            return "data" in body
        if kind == "Welcome":
            body["features"] = {"journal", "replay"} & set(body["features"])
            if "at" in body:
                body["at"] = _without(body["at"], _FREE["Moment"])
            body["position"] = body["position"]["sequence"]
            body["world"] = self._is_replay or body["world"]
        return _as_chosen(_without(body, _FREE.get(kind, "")))

    def _results(self, request, reply):
        results = {}
        for part in reply.get("results", []):
            command = request["commands"][part["command"]]
            kind, output = part["output_type"], part.get("output")
            result = results.setdefault(part["command"], {"count": 0})
            # A plan's changes depend on its wording, and a backup's files on when snapshots begin.
            if command["action_type"] not in ("Migrate", "Backup"):
                result["count"] += part["count"]
            if kind == "Rows" and command["action_type"] == "Spawn" and not reply["recalled"]:
                for handle in output["handles"]:
                    self._spawned.setdefault(self._handle(handle), f"new {len(self._spawned)}")
            if items := output is not None and self._output(kind, output, part["count"]):
                result.setdefault(kind, []).extend(items)
            action = command["action"]
            is_unordered = command["action_type"] == "Query" and not action.get("order_by")
            if is_unordered or action.get("target_type") == "Filter":
                result.get("Rows", []).sort(key=str)
        return results

    def _output(self, kind, output, count):
        if kind == "Groups":
            return _groups(output, count)
        if kind == "Rows":
            return self._rows(output)
        if kind == "Skipped":
            return [skip | {"handle": self._handle(skip["handle"])} for skip in output["targets"]]
        if kind in _OUTPUTS:
            return _OUTPUTS[kind](output)
        return [_without(output, _FREE.get(kind, ""))]

    def _update(self, update):
        rows = [row for part in update.get("parts", []) for row in self._part(part)]
        return update | {
            "descriptions": sorted(map(_description, update.get("descriptions", [])), key=str),
            "parts": sorted(rows, key=str),
            "ranking": list(map(self._handle, update.get("ranking", []))),
        }

    def _part(self, part):
        rows = self._rows(part["rows"], removals=part["event"] == "Changed")
        causes = list(map(self._handle, part.get("cascade_from", []))) or [None] * len(rows)
        shared = _without(part, "rows cascade_from")
        return [
            {**row, "part": shared, "cause": cause, "values": sorted(row["values"], key=str)}
            for row, cause in zip(rows, causes, strict=True)
        ]

    def _rows(self, rows, removals=False):
        handles = rows.get("handles", []) + [
            run["first"] | {"slot": run["first"]["slot"] + i}
            for run in rows.get("handle_runs", [])
            for i in range(run["count"])
        ]
        count = len(handles)
        if not count:
            return []
        names = rows.get("names", {})
        names = _cut(names.get("data", []), names.get("offsets"), count)
        ttls = rows.get("ttls_us", [-1] * count)
        result = [
            {"handle": self._handle(handle), "name": name, "expires": ttl >= 0, "values": []}
            for handle, name, ttl in zip(handles, names, ttls, strict=True)
        ]
        for column in rows.get("columns", []):
            values = _cut(column.get("data", []), column.get("offsets"), count)
            for i, row in enumerate(result):
                if "present" not in column or column["present"][i]:
                    lengths = {k: column[k][i] for k in ("capacities", "sizes") if k in column}
                    row["values"].append((column["component"], values[i], lengths))
                elif removals:
                    row["values"].append((column["component"], None))
        return result

    def _handle(self, handle):
        text = "{slot}v{generation}".format(**handle)
        return self._spawned.get(text, text)
