"""Reads the nodes of a stored update, and a cascade, as docs/reference/formats.md has them."""

import io
import struct

DESPAWN, UPDATE, UPDATE_MATCHES, CASCADE = 12, 13, 14, 15
CONSTANT, WITHIN, ELEMENTS, COMPARE, ONE_OF = 0, 3, 5, 23, 24
LOOKS_AT_ENTITY = range(2, 6)
TEXT = 5


class _Reader(io.BytesIO):
    def number(self, layout="I"):
        return struct.unpack("<" + layout, self.read(struct.calcsize(layout)))[0]

    def skip_list(self, item_bytes=1):
        self.read(self.number() * item_bytes)

    def skip_entities(self):
        has_runs = self.number("B")
        self.skip_list(12 if has_runs else 8)

    def nodes(self):
        return [self._node() for _ in range(self.number())]

    def _node(self):
        op, kind, _, _ = self.read(4)
        source = self.read(10)[0] if op in LOOKS_AT_ENTITY else None
        self.read(op in (WITHIN, COMPARE))
        if (op, kind) == (CONSTANT, TEXT):
            self.skip_list()
        elif op in (CONSTANT, WITHIN, ELEMENTS):
            self.read(16)
        elif op == ONE_OF:
            self.skip_list(16)
            for _ in range(self.number()):
                self.skip_list()
        return op, kind, source


def kinds_of(operations):
    """The kind of the first. If it is a despawn that has a cascade, those of the next two too."""
    reader = _Reader(operations)
    kinds = [reader.number("B")]
    if kinds == [DESPAWN]:
        reader.skip_entities()
        _cause = reader.read(1)
        if reader.read(1) == bytes([CASCADE]):
            reader.skip_entities()
            kinds += [CASCADE, reader.number("B")]
    return kinds


def nodes_of(operation):
    """The operator, type and source of each node. Any other kind of operation has none."""
    reader, nodes = _Reader(operation[1:]), []
    if operation[0] == UPDATE:
        reader.skip_entities()
    elif operation[0] == UPDATE_MATCHES:
        reader.skip_list(4)
        reader.skip_list(4)
        if reader.number("B"):
            nodes = reader.nodes()
            reader.skip_list()
        reader.number("Q")
    else:
        return []
    return nodes + reader.nodes()
