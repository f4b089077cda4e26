"""Reads the records of any file in a data directory, as docs/reference/formats.md has them."""

import ctypes
import io
import struct

HEADER_BYTES = 64
PACKED_SEGMENT = 5
BLOCK = 64
FRESH, LATER = b"\xf5", b"\xf6"
IN_PIECES = 0x80
LITERAL, NEW_ENTRY, SAME, PATCH = range(4)
MAX_BLOCK_BYTES = 1 << 20


class _Packed(io.BytesIO):
    def is_at_end(self):
        return self.tell() == len(self.getbuffer())

    def varint(self):
        byte = self.read(1)[0]
        return byte if byte < 0x80 else byte - 0x80 + (self.varint() << 7)

    def set_bits(self, size):
        bits = int.from_bytes(self.read(size), "little")
        return [place for place in range(8 * size) if bits >> place & 1]

    def payload(self, dictionary):
        payload, kept_from = b"", None
        while not self.is_at_end():
            number, form = divmod(self.varint(), 4)
            kept_from = len(payload) if (number, form) == (0, LITERAL) else kept_from
            payload += self.piece(number, form, dictionary)
        if kept_from is not None:
            dictionary.append(bytearray(payload[kept_from:]))
        return payload

    def piece(self, number, form, dictionary):
        if form == LITERAL:
            return self.read(number)
        if form == NEW_ENTRY:
            dictionary.append(bytearray(self.read(number)))
            return dictionary[-1]
        entry = dictionary[number]
        for word in self.set_bits(-(-len(entry) // 64)) if form == PATCH else []:
            for byte in self.set_bits(1):
                entry[8 * word + byte] = (entry[8 * word + byte] + self.read(1)[0]) % 256
        return entry

    def records(self, dictionary):
        while not self.is_at_end():
            kind, _time, _world_time = self.read(1)[0], self.varint(), self.varint()
            payload = self.read(self.varint())
            if kind & IN_PIECES:
                payload = _Packed(payload).payload(dictionary)
            yield kind & ~IN_PIECES, payload


def _groups(data):
    file, dictionary = _Packed(data[HEADER_BYTES:]), []
    while (marker := file.read(1)) in (FRESH, LATER):
        size, _index, _sequence, _synced = (file.varint() for _ in range(4))
        _checksums = file.read(12)
        dictionary = [] if marker == FRESH else dictionary
        yield from _Packed(file.read(size)).records(dictionary)


def _decompressed(frame):
    room = ctypes.create_string_buffer(MAX_BLOCK_BYTES)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(
        room, ctypes.c_size_t(len(room)), frame, ctypes.c_size_t(len(frame))
    )
    assert size > 0
    return room.raw[:size]


def records(path):
    """The kind and payload of each. Those in a block follow the block itself."""
    data = path.read_bytes()
    return _groups(data) if data[12:13] == bytes([PACKED_SEGMENT]) else framed(data[HEADER_BYTES:])


def framed(data):
    """The same for records with no file header before them."""
    offset = 0
    while any(data[offset : offset + HEADER_BYTES]):
        length, _, kind = struct.unpack_from("<QQI", data, offset + 40)
        offset += HEADER_BYTES
        payload = data[offset : offset + length]
        yield kind, payload
        if kind == BLOCK:
            yield from _Packed(_decompressed(payload)).records([])
        offset += length + -length % 8
