"""Frames to and from JSON. `flatc` does both, so no code of the clients' is involved."""

import base64
import functools
import json
import socket
import struct
import subprocess
import tempfile
from pathlib import Path


@functools.cache
def _convert(schema, flags, content, source, result):
    with tempfile.TemporaryDirectory() as name:
        given = Path(name, "frame" + source)
        given.write_bytes(content)
        files = [given] if source == ".json" else ["--", given]
        command = ["flatc", "--size-prefixed", "--no-warnings", *flags, "-o", name, schema, *files]
        subprocess.run(command, check=True)
        return given.with_suffix(result).read_bytes()


def encode(schema, kind, body):
    message = json.dumps({"body_type": kind, "body": body}).encode()
    return _convert(schema, ("--binary",), message, ".json", ".bin")


def decode(schema, frame):
    """The kind of message, and its fields. Absent numbers have their defaults."""
    flags = "--json", "--strict-json", "--defaults-json", "--raw-binary"
    message = json.loads(_convert(schema, flags, frame, ".bin", ".json"))
    return message["body_type"], message["body"]


def split(stream):
    """The frames in some bytes."""
    while stream:
        size = 4 + struct.unpack_from("<I", stream)[0]
        yield stream[:size]
        stream = stream[size:]


def join(pieces):
    """Makes whole messages of decoded frames."""
    whole = None
    for kind, body in pieces:
        for key in "commands", "results", "descriptions", "parts", "events":
            if whole and key in whole:
                body[key] = whole[key] + body.get(key, [])
        if whole and "reset" in whole:
            body["reset"] = whole["reset"]
        # A feed has no end, so it is read as far as its first events.
        is_caught_up = "position" in body and body.get("events")
        goes_on = kind == "Events" and not body["done"] and not is_caught_up
        whole = body if body.pop("more", goes_on) else None
        if not whole:
            yield kind, body


def messages(schema, stream):
    return list(join(decode(schema, frame) for frame in split(stream)))


def read_frame(file):
    """Empty at the end of the stream."""
    prefix = file.read(4)
    return prefix and prefix + file.read(struct.unpack("<I", prefix)[0])


class Link:
    """A connection to a daemon."""

    def __init__(self, schema, address):
        host, port = address.rsplit(":", 1)
        self._schema = schema
        with socket.create_connection((host, int(port)), timeout=60) as connection:
            self._file = connection.makefile("rwb")

    def close(self):
        self._file.close()

    def exchange(self, sent, count):
        """Sends bytes, and gives the next `count` messages: as bytes, and decoded."""
        self._file.write(sent)
        self._file.flush()
        frames = []

        def arrivals():
            while frame := read_frame(self._file):
                frames.append(frame)
                yield decode(self._schema, frame)

        received = [message for _, message in zip(range(count), join(arrivals()), strict=False)]
        return b"".join(frames), received


def write_turns(path, turns):
    lines = [
        {"about": about, "client": _text(client), "server": _text(server)}
        for about, client, server in turns
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def read_turns(path):
    """What each turn is about, what the client sent, and what the server then sent."""
    return [
        (line["about"], base64.b64decode(line["client"]), base64.b64decode(line["server"]))
        for line in map(json.loads, path.read_text().splitlines())
    ]


def _text(data):
    return base64.b64encode(data).decode()
