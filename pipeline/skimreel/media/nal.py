"""The units that H.264 and HEVC packets are made of, and the parameter sets among them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import av

_START_CODE = b"\0\0\1"


class _Syntax(NamedTuple):
    length_place: int  # in a header of ISO/IEC 14496-15
    kind_shift: int
    kind_mask: int
    set_kinds: tuple[int, ...]


_SYNTAXES = {"h264": _Syntax(4, 0, 0x1F, (7, 8)), "hevc": _Syntax(21, 1, 0x3F, (32, 33, 34))}


def units(data: bytes, length_bytes: int) -> Iterator[memoryview]:
    """With a `length_bytes` of 0, start codes part them."""
    if not length_bytes:
        parts = (unit.rstrip(b"\0") for unit in data.split(_START_CODE)[1:])
        yield from (memoryview(unit) for unit in parts if unit)
        return
    view, place = memoryview(data), 0
    while (start := place + length_bytes) < len(data):
        place = start + int.from_bytes(view[place:start])
        if place > start:
            yield view[start:place]


class Restater:
    """Lets decoding start at any key frame, where new parameter sets are sent only once."""

    def __init__(self, codec: str, header: bytes) -> None:
        self.was_needed = False
        self._syntax, self._header = _SYNTAXES.get(codec), header
        place = self._syntax.length_place if self._syntax else 0
        has_lengths = len(header) > place and header[:3] > _START_CODE
        self._length_bytes = (header[place] & 3) + 1 if has_lengths else 0
        self._newest = b""

    def restated(self, key: "av.Packet[Any]") -> "av.Packet[Any]":
        if not (syntax := self._syntax):
            return key
        data = bytes(key)
        sets = [
            bytes(unit).rstrip(b"\0")
            for unit in units(data, self._length_bytes)
            if unit[0] >> syntax.kind_shift & syntax.kind_mask in syntax.set_kinds
        ]
        if sets and (self._newest or any(each not in self._header for each in sets)):
            self._newest = b"".join(map(self._framed, sets))
        if sets or not self._newest:
            return key
        self.was_needed, whole = True, av.Packet(self._newest + data)
        for name in ("stream", "time_base", "pts", "dts", "duration", "is_keyframe"):
            setattr(whole, name, getattr(key, name))
        return whole

    def _framed(self, unit: bytes) -> bytes:
        size = self._length_bytes
        return (len(unit).to_bytes(size) if size else _START_CODE) + unit
