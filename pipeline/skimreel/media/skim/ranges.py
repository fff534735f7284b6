"""Parting a stream's packets into ranges that decode without each other."""

from typing import Any

import av

from skimreel.media import h264
from skimreel.media.demux import Demuxer

# Their packets and their header say all that a decoder must know, apart from the colour tags.
_CODECS = ("h264", "hevc", "vp8", "vp9")
_FEWEST_PACKETS = 24
_MOST_LEADING = 32


def has_ranges(demuxer: Demuxer) -> bool:
    name = demuxer.picture_stream.codec_context.name
    is_known = name in _CODECS and (name != "h264" or demuxer.h264_header is not None)
    return is_known and demuxer.has_display_times and not demuxer.video.decodes_on_gpu


class Parter:
    """Passes the packets on, with None at the end of each range."""

    def __init__(self, demuxer: Demuxer) -> None:
        self._demuxer = demuxer
        self._has_one_header = True
        self._count = 0
        self._opening: list[av.Packet[Any]] = []  # a key frame, and what follows but is shown first

    def add(self, packet: "av.Packet[Any] | None") -> "list[av.Packet[Any] | None]":
        if packet and self._leads(packet):
            self._opening.append(packet)
            return []
        passed = self._opened()
        self._count += 1
        if packet and packet.is_keyframe and self._may_open(packet):
            self._opening, self._count = [packet], 0
            return passed
        return [*passed, packet]

    def _leads(self, packet: "av.Packet[Any]") -> bool:
        is_open = 0 < len(self._opening) < _MOST_LEADING
        return is_open and (packet.pts or 0) < (self._opening[0].pts or 0)

    def _opened(self) -> "list[av.Packet[Any] | None]":
        opening, self._opening = self._opening, []
        if len(opening) == 1:
            return [None, *opening]
        # Leading pictures need the range before. Only HEVC rules out that later ones need them.
        if opening and self._demuxer.picture_stream.codec_context.name == "hevc":
            return [*opening, None, opening[0]]
        return [*opening]

    def _may_open(self, key: "av.Packet[Any]") -> bool:
        # A new header would reach only one of the decoders.
        self._has_one_header &= not key.has_sidedata("new_extradata")
        header = self._demuxer.h264_header
        is_idr = not header or h264.IDR_SLICE in map(h264.kind, header.units(bytes(key)))
        is_due = self._count > _FEWEST_PACKETS and key.pts is not None
        return is_due and is_idr and self._has_one_header
