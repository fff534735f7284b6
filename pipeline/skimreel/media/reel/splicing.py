"""Copying the source's own H.264 into the reel, wherever that is exact.

A copy starts at an IDR picture, which needs nothing before it. It may stop wherever the
packets so far leave no hole in the order of display. The rest of a piece is encoded, under
parameter sets with an id of their own.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, pairwise
from typing import Any, NamedTuple

import av

from skimreel.media import h264
from skimreel.media.convert import converted_colour
from skimreel.media.demux import Demuxer
from skimreel.media.reel.pieces import TIME_BASE, Edge, Piece, forward_runs
from skimreel.media.video import Orientation, Video

_PROGRESSIVE_FIELD_ORDERS = (0, 1)  # unknown, progressive
_FULL_RANGE = 2
_PARAMETER_SET_IDS = 31
_ENCODER_REORDERING = 2  # frames, with x264's pyramid of B-frames
_MOST_REORDERING = 16
_QUICK_SEARCH = "b-adapt=0:weightp=0:me=dia:subme=1:partitions=i8x8,i4x4"  # edges are short
_ROUNDING_SECONDS = 1e-4


class _Unit(NamedTuple):
    seconds: float
    is_idr: bool


@dataclass(frozen=True)
class Copy:
    """A run of the source's packets."""

    seconds: list[float]  # of each packet, in the order of decoding
    next_seconds: float | None  # of the piece's first picture after them

    @property
    def reordering(self) -> int:
        ranks = sorted(range(len(self.seconds)), key=self.seconds.__getitem__)
        return max(place - rank for rank, place in enumerate(ranks))


@dataclass(frozen=True)
class Splicing:
    header: h264.Header
    copies: dict[Piece, Copy]

    @property
    def encoder_options(self) -> dict[str, str]:
        taken = set(chain(*self.header.ids()))
        own_id = min(set(range(_PARAMETER_SET_IDS)) - taken)
        # Two IDR pictures in a row must differ in a number that neither encoder knows of the
        # other. So x264 may not place one by itself, where it might be the last of an edge.
        return {
            "crf": "21",
            "profile": h264.PROFILE_NAMES[self.header.profile],
            "x264-params": f"sps-id={own_id}:scenecut=0:keyint=infinite:{_QUICK_SEARCH}",
        }

    def edges(self, piece: Piece) -> list[Edge]:
        """The parts of a piece that must be encoded."""
        whole = piece.whole
        if not (copy := self.copies.get(piece)):
            return [whole]
        edges = []
        if (first := copy.seconds[0]) > whole.start:
            edges.append(whole._replace(end=first, end_ticks=piece.reel_ticks(first)))
        if after := copy.next_seconds:
            edges.append(whole._replace(start=after, start_ticks=piece.reel_ticks(after)))
        return edges

    def packets(
        self, video: Video, encoded: "Iterator[av.Packet[Any]]", encoder_header: h264.Header
    ) -> "Iterator[av.Packet[Any]]":
        """The copied and the encoded packets, as one stream."""
        reordering = max(_ENCODER_REORDERING, *(copy.reordering for copy in self.copies.values()))
        period = round(1 / video.frame_rate / TIME_BASE)
        waiting = [n * period for n in range(-reordering, 0)]
        for packet in self._in_order(video, encoded, encoder_header):
            assert packet.pts is not None
            packet.dts = heapq.heappushpop(waiting, packet.pts)
            yield packet

    def _in_order(
        self, video: Video, encoded: "Iterator[av.Packet[Any]]", encoder_header: h264.Header
    ) -> "Iterator[av.Packet[Any]]":
        own = (
            _repacked(each, encoder_header, each.pts or 0, each.duration or 0) for each in encoded
        )
        # No picture of one part is shown between two of another, so times tell the parts apart.
        return heapq.merge(own, self._copied(video), key=lambda packet: packet.pts or 0)

    def _copied(self, video: Video) -> "Iterator[av.Packet[Any]]":
        for run in forward_runs(self.copies):
            with Demuxer(video) as demuxer:
                for piece in run:
                    copy = self.copies[piece]
                    end = (
                        piece.reel_ticks(copy.next_seconds)
                        if copy.next_seconds
                        else piece.whole.end_ticks
                    )
                    ticks = [piece.reel_ticks(seconds) for seconds in copy.seconds]
                    ends = dict(pairwise([*sorted(ticks), end]))
                    packets = _packets_from(demuxer, copy.seconds[0])
                    for pts, packet in zip(ticks, packets, strict=False):
                        yield _repacked(packet, self.header, pts, ends[pts] - pts)


def plan_splicing(video: Video, pieces: list[Piece]) -> Splicing | None:
    """None if the whole reel must be encoded."""
    copies = {}
    for run in forward_runs(pieces):
        with Demuxer(video) as demuxer:
            if not (header := _copyable_header(demuxer)):
                return None
            scanner = _Scanner(demuxer, header)
            for piece in run:
                units = scanner.units_of(piece)
                start, end = piece.whole[:2]
                if units is None or not any(start < unit.seconds < end for unit in units):
                    return None
                is_held = not any(end - piece.step < unit.seconds < end for unit in units)
                if piece is pieces[-1] and is_held:
                    continue
                if copy := _longest_copy(units, start, end):
                    copies[piece] = copy
    return Splicing(header, copies) if header and copies else None


def _copyable_header(demuxer: Demuxer) -> h264.Header | None:
    video, codec = demuxer.video, demuxer.picture_stream.codec_context
    is_plain = (
        codec.pix_fmt == "yuv420p"
        and codec.color_range != _FULL_RANGE
        and codec.field_order in _PROGRESSIVE_FIELD_ORDERS
        and demuxer.has_display_times
        and video.orientation == Orientation()
        and video.displayed_size == video.stored_size
        and converted_colour(video) == video.colour
    )
    if not (header := demuxer.h264_header):
        return None
    sequence_ids, picture_ids = header.ids()
    is_simple = (
        len(sequence_ids) == 1
        and len(set(picture_ids)) == len(picture_ids) < _PARAMETER_SET_IDS - 1
    )
    return header if is_plain and is_simple and header.profile in h264.PROFILE_NAMES else None


class _Scanner:
    def __init__(self, demuxer: Demuxer, header: h264.Header) -> None:
        self._demuxer = demuxer
        self._header = header
        self._read_ahead: list[_Unit] = []

    def units_of(self, piece: Piece) -> list[_Unit] | None:
        """The packets around a piece, or None if one is not a picture under the header's sets."""
        start, end = piece.whole[:2]
        self._demuxer.seek_towards(start)
        units, beyond = self._read_ahead, 0
        for packet in self._demuxer:
            if packet.stream_index != self._demuxer.video.stream_index:
                continue
            seconds = self._demuxer.packet_seconds(packet)
            if seconds is None or packet.pts is None or packet.is_corrupt:
                return None
            kinds = set()
            for unit in (
                self._header.units(bytes(packet))
                if packet.is_keyframe or seconds > start - 1
                else ()
            ):
                kinds.add(h264.kind(unit))
                is_set = h264.kind(unit) in (h264.SEQUENCE_SET, h264.PICTURE_SET)
                if (
                    is_set
                    and bytes(unit).rstrip(b"\0")
                    not in self._header.sequence_sets + self._header.picture_sets
                ):
                    return None
            if (is_idr := h264.IDR_SLICE in kinds) and seconds <= start:
                units.clear()
            units.append(_Unit(seconds, is_idr))
            if (beyond := beyond + (seconds >= end)) > _MOST_REORDERING:
                break
        self._read_ahead = units[-4 * _MOST_REORDERING :]
        return units


def _longest_copy(units: list[_Unit], start: float, end: float) -> Copy | None:
    opening = max((unit.seconds for unit in units if unit.seconds <= start), default=-1)
    shown = sorted(unit.seconds for unit in units if opening <= unit.seconds < end)
    ranks = {seconds: rank for rank, seconds in enumerate(shown)}
    if len(ranks) < len(shown):
        return None
    # An encoded edge of a single picture would be an IDR picture right before another.
    starts = (n for n, unit in enumerate(units) if unit.is_idr and ranks.get(unit.seconds, 1) != 1)
    if (first := next(starts, None)) is None:
        return None
    base = latest = ranks[units[first].seconds]
    count = 0
    for taken, unit in enumerate(units[first:], 1):
        if ranks.get(unit.seconds, -1) < base:
            break
        latest = max(latest, ranks[unit.seconds])
        if latest == base + taken - 1 and latest != len(shown) - 2 and not unit.is_idr:
            count = taken
    if not count:
        return None
    following = shown[base + count :]
    return Copy(
        [unit.seconds for unit in units[first : first + count]], following[0] if following else None
    )


def _packets_from(demuxer: Demuxer, seconds: float) -> "Iterator[av.Packet[Any]]":
    demuxer.seek_towards(seconds + _ROUNDING_SECONDS)
    packets = (packet for packet in demuxer if packet.stream_index == demuxer.video.stream_index)
    return dropwhile(lambda packet: demuxer.packet_seconds(packet) != seconds, packets)


def _repacked(
    packet: "av.Packet[Any]", header: h264.Header, pts: int, duration: int
) -> "av.Packet[Any]":
    copy = av.Packet(header.repacked(bytes(packet)))
    copy.pts, copy.duration, copy.time_base = pts, duration, TIME_BASE
    copy.is_keyframe = packet.is_keyframe
    return copy
