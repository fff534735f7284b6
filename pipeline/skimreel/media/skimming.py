"""Decoding as few pictures as an analysis can do with."""

import math
from collections.abc import Iterator
from typing import Any

import av

from skimreel.machine import usable_cores
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureDecoder
from skimreel.media.video import Picture

_LONGEST_SKIP_SECONDS = 0.21

CLOSEST_KEY_FRAMES_SECONDS = 0.45
_SPARSEST_KEY_FRAMES_SECONDS = 12
_MOST_HELD_BYTES = 2**27
_THREADS_PER_CORE = 6
_MOST_PIXELS_IN_FLIGHT = 12 * 1920 * 1088


class Skimmer:
    """Leaves out the B-frames that no other frame needs, unless that makes a long gap."""

    def __init__(self, demuxer: Demuxer) -> None:
        self._demuxer = demuxer
        # Many frames in flight keep the cores busy while this thread scales and hears.
        affordable = _MOST_PIXELS_IN_FLIGHT // math.prod(demuxer.video.stored_size)
        threads = min(_THREADS_PER_CORE * usable_cores(), max(affordable, usable_cores()))
        self._decoder = PictureDecoder(demuxer, draft=True, threads=threads)
        self._latest_seconds = self._stride_seconds = 0.0

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        seconds = self._demuxer.packet_seconds(packet) if packet else None
        is_between = seconds is not None and seconds < self._latest_seconds
        if seconds is not None and not is_between:
            self._stride_seconds, self._latest_seconds = seconds - self._latest_seconds, seconds
        self._decoder.skip_unreferenced(is_between and self._stride_seconds < _LONGEST_SKIP_SECONDS)
        return self._decoder.decode(packet)


class KeyFrameSkimmer(Skimmer):
    """Decodes key frames only, and the rest of a group only if it turns out to be very long."""

    def __init__(self, demuxer: Demuxer) -> None:
        super().__init__(demuxer)
        self._group: list[av.Packet[Any]] | None = None  # None while all is being decoded
        self._group_bytes = 0
        self._group_seconds = self._shown_seconds = -float("inf")

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        seconds = self._demuxer.packet_seconds(packet) if packet else None
        if packet and packet.is_keyframe and seconds is not None and seconds >= -0.1:
            if self._group is None:
                yield from self._drained()
            self._group, self._group_bytes, self._group_seconds = [packet], 0, seconds
            if seconds >= self._shown_seconds + CLOSEST_KEY_FRAMES_SECONDS:
                self._shown_seconds = seconds
                yield from super().decode(packet)
                yield from self._drained()
        elif self._group is None:
            yield from super().decode(packet)
        elif packet:
            self._group.append(packet)
            self._group_bytes += packet.size
            is_long = (seconds or 0) > self._group_seconds + _SPARSEST_KEY_FRAMES_SECONDS
            if is_long or self._group_bytes > _MOST_HELD_BYTES:
                group, self._group = self._group, None
                for held in group:
                    yield from super().decode(held)

    def _drained(self) -> Iterator[Picture]:
        yield from self._decoder.decode(None)
        self._decoder.reset()
