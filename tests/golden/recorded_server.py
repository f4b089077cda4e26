"""Stands in for the server of a recording, as far as its recorded answers go."""

import contextlib
import itertools
import socket
import struct
import threading

import wire


def with_first_field(frame, layout, value):
    """Overwrites a Reply's `number`, or a WatchUpdate's `id`."""

    def number(layout, offset):
        return struct.unpack_from(layout, frame, offset)[0]

    def field(table, index):
        return table + number("<H", table - number("<i", table) + 4 + 2 * index)

    body = field(4 + number("<I", 4), 1)
    patched = bytearray(frame)
    struct.pack_into(layout, patched, field(body + number("<I", body), 0), value)
    return patched


def topic(kind, body):
    return " ".join(each["action_type"] for each in body.get("commands", [])) or kind


class RecordedServer:
    """Serves each connection in a thread. A request gets the first answer to the same commands.

    `answers` has those frames, by "Hello", "Request" for a ping, or the commands' names.
    """

    def __init__(self, recording):
        self._schema = recording / "protocol.fbs"
        self.answers = {}
        for _, client, server in wire.read_turns(recording / "wire/live.jsonl"):
            (sent,) = wire.messages(self._schema, client)
            self.answers.setdefault(topic(*sent), list(wire.split(server)))
            if topic(*sent) == "Watch":
                break
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                threading.Thread(target=self._converse, args=[connection], daemon=True).start()

    def _converse(self, connection):
        with contextlib.suppress(OSError), connection, connection.makefile("rb") as file:
            while frame := wire.read_frame(file):
                connection.sendall(self._answer(*wire.decode(self._schema, frame)))

    def _answer(self, kind, body):
        frames = self.answers.get(topic(kind, body), [])
        if kind != "Request":
            return b"".join(frames)
        if topic(kind, body) == "Unwatch":
            reply = {"number": body["number"], "results": [{"count": 1}]}
            return wire.encode(self._schema, "Reply", reply)
        if not frames:
            message = f"the recording has no answer to {topic(kind, body)}"
            return wire.encode(self._schema, "Error", {"code": "Malformed", "message": message})
        reply, *rest = frames
        if topic(kind, body) == "Describe" and "names" in body["commands"][0]["action"]:
            reply = self._narrowed(reply, body["commands"][0]["action"]["names"])
        if topic(kind, body) == "Watch":
            rest = [with_first_field(f, "<I", body["commands"][0]["action"]["id"]) for f in rest]
        return b"".join([with_first_field(reply, "<Q", body["number"]), *rest])

    def _narrowed(self, frame, names):
        """The reply to a Describe of only these."""
        data, offsets = bytes(names.get("data", [])), names.get("offsets", [])
        wanted = [data[start:end].decode() for start, end in itertools.pairwise(offsets)]
        if not wanted:
            return frame
        kind, reply = wire.decode(self._schema, frame)
        (part,) = reply["results"]
        known = {c[key]: c for c in part["output"]["components"] for key in ("name", "short_name")}
        part |= {"count": len(wanted), "output": {"components": [known[name] for name in wanted]}}
        return wire.encode(self._schema, kind, reply)
