"""Decoding as few pictures as an analysis can do with."""

from collections.abc import Iterator
from typing import Any

import av

from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureDecoder
from skimreel.media.video import Picture

_LONGEST_SKIP_SECONDS = 0.21
_CUT_GROWTH = 1.8  # over the frame before
_CUT_SIZE = 0.25  # of a key frame

CLOSEST_KEY_FRAMES_SECONDS = 0.45
_SPARSEST_KEY_FRAMES_SECONDS = 12
_MOST_HELD_BYTES = 2**27


class Skimmer:
    """Leaves out the B-frames that no other frame needs, unless that makes a long gap.

    It keeps those before a likely cut, since finding the cut later would mean decoding them
    again, from their key frame on.
    """

    def __init__(self, demuxer: Demuxer, decoder: PictureDecoder) -> None:
        self._demuxer, self._decoder = demuxer, decoder
        self._latest_seconds, self._latest_bytes, self._key_bytes = 0.0, 0, 0
        self._may_skip = False

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        """None gives the pictures that are left, and gets ready for a key frame."""
        seconds = self._demuxer.packet_seconds(packet) if packet else None
        is_between = seconds is not None and seconds < self._latest_seconds
        if packet and seconds is not None and not is_between:
            is_large = packet.size > max(
                _CUT_GROWTH * self._latest_bytes, _CUT_SIZE * self._key_bytes
            )
            is_near = seconds - self._latest_seconds < _LONGEST_SKIP_SECONDS
            self._may_skip = is_near and not (is_large or packet.is_keyframe)
            self._latest_seconds, self._latest_bytes = seconds, packet.size
            self._key_bytes = packet.size if packet.is_keyframe else self._key_bytes
        self._decoder.skip_unreferenced(is_between and self._may_skip)
        yield from self._decoder.decode(packet)
        if packet is None:
            self._decoder.reset()


class KeyFrameSkimmer(Skimmer):
    """Decodes key frames only, and the rest of a group only if it turns out to be very long."""

    def __init__(self, demuxer: Demuxer, decoder: PictureDecoder) -> None:
        super().__init__(demuxer, decoder)
        self._group: list[av.Packet[Any]] | None = None  # None while all is being decoded
        self._group_bytes = 0
        self._group_seconds = self._shown_seconds = -float("inf")

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        seconds = self._demuxer.packet_seconds(packet) if packet else None
        if packet and packet.is_keyframe and seconds is not None and seconds >= -0.1:
            if self._group is None:
                yield from super().decode(None)
            self._group, self._group_bytes, self._group_seconds = [packet], 0, seconds
            if seconds >= self._shown_seconds + CLOSEST_KEY_FRAMES_SECONDS:
                self._shown_seconds = seconds
                yield from super().decode(packet)
                yield from super().decode(None)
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
