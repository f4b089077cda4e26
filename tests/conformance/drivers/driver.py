"""The conformance suite's driver for the Python client."""

import json
import sys

import ecsd

WAIT = 20
LONGS = ("id", "debt")


def handle(text, spawned=()):
    if text is None:
        return None
    return spawned[int(text[1:])] if text.startswith("#") else ecsd.Handle.of(text)


def parameters(given):
    def convert(value):
        match value:
            case {"ulong": digits}:
                return int(digits)
            case {"handle": text}:
                return handle(text)
            case {"handles": texts}:
                return [handle(text) for text in texts]
        return value

    return {name: convert(value) for name, value in given.get("params", {}).items()}


def filter_of(call):
    given = call.get("filter", {})
    return ecsd.Filter(
        *given.get("with", []),
        without=given.get("without", []),
        where=given.get("where"),
        params=parameters(given),
    )


def selection_of(call):
    return {"optional": call.get("optional", []), "names": call.get("with_names", False)}


def pick(call, *keys):
    return {key: call[key] for key in keys if key in call}


def row_of(entity, *, with_name=False):
    return {"entity": entity.handle, **({"name": entity.name or ""} if with_name else {}), **entity}


def skipped_of(result):
    return [{"index": int(each["index"]), "reason": str(each["reason"])} for each in result.skipped]


def applied(result):
    return {"count": result.count, "skipped": skipped_of(result)}


def line_of(line):
    return {"level": line.level, "source": line.source, "text": line.text}


class Commands:
    """The calls that a world and a batch share. Each gives its result, and how to show that."""

    def __init__(self, to):
        self.to = to
        self.results = []

    def start(self, call):
        result, answer = getattr(self, call["call"])(call)
        self.results.append(result)
        return result, answer

    def target(self, call):
        if "filter" in call:
            return filter_of(call)
        listed = call.get("names") or [handle(text, self.results) for text in call["handles"]]
        return listed[0] if len(listed) == 1 else listed

    def value(self, component, value):
        match component:
            case "Account":
                return value | {field: int(value[field]) for field in LONGS}
            case "Inside":
                return {"parent": handle(value["parent"], self.results)}
        return value

    def values(self, call):
        return {name: self.value(name, value) for name, value in call["values"].items()}

    def columns(self, call):
        def column(name, given):
            values = [self.value(name, value) for value in given]
            if isinstance(values[0], dict):
                return {field: [value[field] for value in values] for field in values[0]}
            return values

        return {name: column(name, given) for name, given in call["columns"].items()}

    def spawn(self, call):
        entity = self.to.spawn(self.values(call), **pick(call, "name", "template", "ttl"))
        return entity, lambda entity: {"entity": entity}

    def spawn_many(self, call):
        handles = self.to.spawn_many(call["count"], self.columns(call))
        return handles, lambda handles: {"entities": [ecsd.Handle.of(each) for each in handles]}

    def spawn_line(self, call):
        xs = list(range(call["count"]))
        handles = self.to.spawn_many(len(xs), Position={"x": xs}, Velocity={"x": 1, "y": 2})
        return handles, lambda handles: {"count": len(handles)}

    def move(self, _):
        rows = self.to.query("Position", "Velocity")
        for axis in "xy":
            rows["Position"][axis] += rows["Velocity"][axis]
        return self.to.set(rows.handles, Position=rows["Position"]), applied

    def set(self, call):
        return self.to.set(self.target(call), self.values(call), **pick(call, "skip")), applied

    def set_each(self, call):
        return self.to.set(self.target(call), self.columns(call)), applied

    def set_hp(self, call):
        return self.to.set(self.target(call), Health={"hp": call["hp"]}), applied

    def remove(self, call):
        return self.to.remove(self.target(call), *call["components"]), applied

    def rename(self, call):
        return self.to.rename(self.target(call), call["name"]), applied

    def despawn(self, call):
        return self.to.despawn(self.target(call), **pick(call, "skip")), applied

    def update(self, call):
        target, params = self.target(call), parameters(call)
        return self.to.update(target, call["assignments"], params=params), applied

    def get(self, call):
        target, components = self.target(call), call.get("components", [])
        with_name = call.get("with_names", False)
        if not isinstance(target, list) and not pick(call, "optional", "skip"):
            entity = self.to.get(target, *components)
            return entity, lambda entity: {"rows": [row_of(entity, with_name=with_name)]}
        rows = self.to.get_many(target, *components, **selection_of(call), **pick(call, "skip"))
        return rows, lambda rows: {
            "rows": [row_of(entity, with_name=with_name) for entity in rows],
            "skipped": skipped_of(rows),
        }

    def query(self, call):
        options = selection_of(call) | pick(call, "order_by", "offset", "limit")
        rows = self.to.query(filter_of(call), *call.get("components", []), **options)
        return rows, lambda rows: {"rows": [row_of(e, with_name=options["names"]) for e in rows]}

    def count(self, call):
        return self.to.count(filter_of(call)), lambda count: {"count": count}

    def aggregate(self, call):
        groups = self.to.aggregate(filter_of(call), *call["aggregates"], **pick(call, "by"))
        return groups, lambda groups: {"groups": list(groups)}

    def edit(self, call, *keys, **options):
        method = getattr(self.to, call["call"])
        return method(self.target(call), call["component"], *[call[key] for key in keys], **options)

    def push(self, call):
        return self.edit(call, "elements", **pick(call, "keep")), applied

    def pop(self, call):
        return self.edit(call, **pick(call, "count", "newest")), lambda got: {"elements": got}

    def trim(self, call):
        return self.edit(call, "length"), applied

    def insert(self, call):
        return self.edit(call, "index", "element"), applied

    set_at = insert

    def erase_at(self, call):
        return self.edit(call, "index"), applied

    def erase_value(self, call):
        return self.edit(call, "element"), applied

    def expect(self, call):
        target, params = self.target(call), parameters(call)
        return self.to.expect(target, where=call["where"], params=params), lambda _: {}

    def expect_values(self, call):
        return self.to.expect_values(self.target(call), self.values(call)), lambda _: {}

    def expect_count(self, call):
        bounds = pick(call, "at_least", "at_most")
        return self.to.expect_count(filter_of(call), **bounds), lambda _: {}

    def write_log(self, call):
        return self.to.write_log(call["text"], call["level"]), lambda _: {}


class Driver:
    def __init__(self):
        self.world = None
        self.watches = {}
        self.log = None

    def answer(self, call):
        if hasattr(Commands, call["call"]):
            result, answer = Commands(self.world).start(call)
            return answer(result)
        return getattr(self, call["call"])(call) or {}

    def connect(self, call):
        for last in (self.log, self.world):
            if last is not None:
                last.close()
        self.world = ecsd.connect(**pick(call, "address", "name", "token", "tls_ca"))
        return {"read_only": self.world.read_only, "leader": self.world.leader}

    def position(self, _):
        return {"position": str(self.world.position)}

    def wait_for(self, call):
        self.world.wait_for(call["position"])

    def describe(self, _):
        return {"components": {each.name: each.kind for each in self.world.components()}}

    def batch(self, call):
        with self.world.batch(**pick(call, "note")) as batch:
            commands = Commands(batch)
            started = [commands.start(each) for each in call["calls"]]

        def finish(pending, answer):
            try:
                is_spawn = isinstance(pending, ecsd.Handle)
                return answer(batch.resolve(pending) if is_spawn else pending.result())
            except ecsd.ResultLostError:
                return {"lost": True}

        return {"results": [finish(*each) for each in started]}

    def pipeline(self, call):
        return {"results": [self.answer(each) for each in call["calls"]]}

    def watch(self, call):
        options = pick(call, "optional", "order_by", "limit", "resume")
        self.watches[call["id"]] = self.world.watch(filter_of(call), *call["components"], **options)

    def poll(self, call):
        update = self.watches[call["id"]].poll(WAIT)
        ranking = () if update.ranking is None else update.ranking
        return {
            "reset": update.reset,
            "position": str(update.position),
            "removed": [
                {"entity": entity.handle, "why": why}
                for why in ("despawned", "expired", "unmatched")
                for entity in getattr(update, why)
            ],
            "added": [row_of(entity) for entity in update.added],
            "changed": [row_of(entity) for rows in update.changed for entity in rows],
            "ranking": [ecsd.Handle.of(each) for each in ranking],
        }

    def set_params(self, call):
        self.watches[call["id"]].set_params(parameters(call))

    def read_log(self, call):
        return {"lines": [line_of(e) for e in self.world.read_log(**pick(call, "tail", "level"))]}

    def follow_log(self, call):
        self.log = self.world.follow_log(level=call["level"], tail=0)

    def next_log_line(self, _):
        return line_of(self.log.poll(WAIT))


def plain(value):
    if isinstance(value, ecsd.Handle):
        return str(value)
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list) else value


def main():
    driver = Driver()
    for line in sys.stdin.buffer:
        try:
            answer = driver.answer(json.loads(line))
        except ecsd.Error as error:
            answer = {"error": error.code, "message": str(error), "command": error.command}
            answer["leader"] = error.leader
        print(json.dumps(plain(answer)), flush=True)


if __name__ == "__main__":
    main()
