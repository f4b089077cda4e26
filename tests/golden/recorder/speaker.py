"""A client that writes requests as JSON, and keeps the bytes of each turn."""

import struct

import wire

CLIENT_ID = {"high": 0x60_1D, "low": 1}


def union(field, kind, **fields):
    return {f"{field}_type": kind, field: fields}


def command(kind, target=None, /, **fields):
    return union("action", kind, **(target or {}), **fields)


def given(command, **parameters):
    return command | {"parameters": [{"name": name, **each} for name, each in parameters.items()]}


def strings(*texts):
    encoded = [text.encode() for text in texts]
    offsets = [sum(map(len, encoded[:i])) for i in range(len(texts) + 1)]
    return {"data": list(b"".join(encoded)), "offsets": offsets}


def named(*names):
    return union("target", "Strings", **strings(*names))


def packed(layout, *values):
    return list(struct.pack("<" + layout, *values))


class Speaker:
    def __init__(self, schema, address, first_number=1):
        self.turns = []
        self.number = first_number - 1
        self._schema = schema
        self._link = wire.Link(schema, address)
        self._components = {}

    def close(self):
        self._link.close()

    def say(self, about, *messages, hears=1):
        sent = b"".join(wire.encode(self._schema, *message) for message in messages)
        frames, received = self._link.exchange(sent, hears)
        self.turns.append((about, sent, frames))
        return [body for _, body in received]

    def hello(self, **fields):
        message = "Hello", {"version": 1, "name": "golden", **fields}
        return self.say("hello", message, hears=1 + ("search" in fields.get("past", {})))[0]

    def request(self, *commands, **fields):
        self.number += 1
        return "Request", {"number": self.number, "commands": commands, **fields}

    def ask(self, about, *commands, hears=1, refused=None, **fields):
        reply = self.say(about, self.request(*commands, **fields), hears=hears)[0]
        assert reply.get("error", {}).get("code") == refused, (about, reply)
        return reply

    def describe_all(self):
        parts = self.ask("describe all", command("Describe"))["results"]
        described = [each for part in parts for each in part["output"]["components"]]
        self._components = {each["short_name"]: each for each in described}

    def ref(self, name):
        return self._components[name]["ref"]

    def refs(self, *names):
        return list(map(self.ref, names))

    def description(self, name):
        """As a client would send it."""
        return {k: v for k, v in self._components[name].items() if k not in ("ref", "short_name")}

    def column(self, name, layout="", *values, **fields):
        return {"component": self.ref(name), "data": packed(layout, *values), **fields}
