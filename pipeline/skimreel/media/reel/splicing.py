"""Copying the source's own H.264 into the reel, wherever that is exact.

The rest of each piece is encoded, under parameter sets with an id of their own.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, pairwise
from typing import Any

import av

from skimreel.media import h264
from skimreel.media.demux import Demuxer
from skimreel.media.reel.pieces import TIME_BASE, Edge, Piece, forward_runs
from skimreel.media.video import Video

_ENCODER_REORDERING = 2  # frames, with x264's pyramid of B-frames
_QUICK_SEARCH = "b-adapt=0:weightp=0:me=dia:subme=1:partitions=i8x8,i4x4"
_ROUNDING_SECONDS = 1e-4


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
    is_quick: bool  # the rest may be encoded with less of a search for motion

    @property
    def encoder_options(self) -> dict[str, str]:
        taken = set(chain(*self.header.ids()))
        own_id = min(set(range(h264.SEQUENCE_SET_IDS)) - taken)
        # Two IDR pictures in a row must differ in a number that neither encoder knows of the
        # other. So x264 may not place one by itself, where it might be the last of an edge.
        parameters = f"sps-id={own_id}:scenecut=0:keyint=infinite"
        return {
            "crf": "20.5",
            "profile": h264.PROFILE_NAMES[self.header.profile],
            "x264-params": f"{parameters}:{_QUICK_SEARCH}" if self.is_quick else parameters,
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
