"""Decoding pictures, in order of display, each with its time."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Any, cast

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from skimreel.errors import SkimreelError
from skimreel.limits import MAX_PICTURE_PIXELS
from skimreel.machine import usable_cores
from skimreel.media.demux import Demuxer
from skimreel.media.order import Rising
from skimreel.media.video import Picture, Video

_MOST_THREADS = 16  # FFmpeg gains nothing from more
_THREADS_PER_CORE = 6
_MOST_PIXELS_IN_FLIGHT = 12 * 1920 * 1088
_MOST_HELD_BYTES = 2**26
_REORDERING_SECONDS = 0.5


class PictureDecoder:
    """Turns packets into pictures whose times rise, and steps over what is broken."""

    def __init__(
        self, demuxer: Demuxer, *, draft: bool = False, threads: int = 0, is_extra: bool = False
    ) -> None:
        """A stream has one decoder of its own. An extra one works beside it."""
        self._demuxer = demuxer
        own = demuxer.picture_stream.codec_context
        self._codec = _codec_like(own) if is_extra else own
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = min(threads or usable_cores() + 1, _MOST_THREADS)
        # Without "unaligned", FFmpeg leaves out a crop on the left.
        self._codec.options = {"max_pixels": str(MAX_PICTURE_PIXELS), "flags": "+unaligned"}
        if draft:
            self._codec.options["skip_loop_filter"] = "all"
        self._period = float(1 / demuxer.video.frame_rate)
        self._rising = Rising[Picture]()
        self._fed_seconds = 0.0

    def decode(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        """The pictures that a packet completes; None ends the stream."""
        if packet and not self._rising.waiting:
            self._fed_seconds = self._demuxer.packet_seconds(packet) or 0
        try:
            frames = self._codec.decode(packet)
        except (av.FFmpegError, OSError):
            self._demuxer.is_damaged = True
            frames = []
        for frame in frames:
            yield from self._rising.add(Picture(self._seconds(frame), frame))
            if frame.is_corrupt or self._rising.has_stepped_back:
                self._demuxer.is_damaged = True
        if packet is None:
            yield from self._rising.add(None)

    def skip_unreferenced(self, skip: bool) -> None:
        self._codec.skip_frame = "NONREF" if skip else "DEFAULT"

    def reset(self) -> None:
        self._codec.flush_buffers()
        self._rising.waiting = None

    def _seconds(self, frame: VideoFrame) -> float:
        timestamp = frame.pts if self._demuxer.has_display_times else frame.dts
        if timestamp is not None:
            return self._demuxer.seconds(self._demuxer.video.stream_index, timestamp)
        waiting = self._rising.waiting
        return waiting.seconds + self._period if waiting else self._fed_seconds


def many_threads(video: Video) -> int:
    """For a decoder that has the cores to itself: many frames in flight keep them busy."""
    cores, affordable = usable_cores(), _MOST_PIXELS_IN_FLIGHT // math.prod(video.stored_size)
    return min(_THREADS_PER_CORE * cores, max(affordable, cores))


def _codec_like(model: VideoCodecContext) -> VideoCodecContext:
    codec = cast(VideoCodecContext, av.CodecContext.create(model.codec))
    for name in ("extradata", "colorspace", "color_range", "color_primaries", "color_trc"):
        setattr(codec, name, getattr(model, name))
    return codec


def first_picture(video: Video) -> Picture:
    with Demuxer(video) as demuxer:
        decoder = PictureDecoder(demuxer, threads=1)
        packets = (packet for packet in demuxer if packet.stream_index == video.stream_index)
        for packet in chain(packets, [None]):
            for picture in decoder.decode(packet):
                return picture
    raise SkimreelError(f"{video.path}: none of its pictures can be decoded")


class PictureReader:
    """Gives the pictures of spans, asked for in order, and decodes little besides."""

    def __init__(self, demuxer: Demuxer, *, draft: bool = False, threads: int = 0) -> None:
        self._demuxer = demuxer
        self._decoder = PictureDecoder(demuxer, draft=draft, threads=threads)
        index = demuxer.video.stream_index
        self._packets = (packet for packet in demuxer if packet.stream_index == index)
        self._held: deque[av.Packet[Any]] = deque()
        self._ready: deque[Picture] = deque()
        self._showing: Picture | None = None
        self._unseen_before = -float("inf")
        self._has_ended = False

    def at(self, seconds: float) -> Picture:
        """The picture on screen at a time, or the nearest one that decodes."""
        while self._skip_packets(seconds):
            while self._held:
                self._ready.extend(self._decode(self._held.popleft()))
                self._pass(seconds)
        while (picture := self._peek()) and picture.seconds <= seconds:
            self._pass(seconds)
        return self._showing or picture or first_picture(self._demuxer.video)

    def between(self, start: float, end: float) -> Iterator[Picture]:
        """The picture on screen at the start, then those that follow it before the end."""
        yield (first := self.at(start))
        while (picture := self._peek()) and picture.seconds < end:
            self._showing = self._ready.popleft()
            if picture is not first:
                yield picture

    def _pass(self, seconds: float) -> None:
        while self._ready and self._ready[0].seconds <= seconds:
            self._showing = self._ready.popleft()

    def _peek(self) -> Picture | None:
        while not self._ready and not self._has_ended:
            packet = self._held.popleft() if self._held else next(self._packets, None)
            self._has_ended = packet is None
            self._ready.extend(self._decode(packet))
        return self._ready[0] if self._ready else None

    def _decode(self, packet: "av.Packet[Any] | None") -> Iterator[Picture]:
        seconds = None if packet is None else self._demuxer.packet_seconds(packet)
        self._decoder.skip_unreferenced(seconds is not None and seconds < self._unseen_before)
        return self._decoder.decode(packet)

    def _skip_packets(self, seconds: float) -> bool:
        """Read up to a time, holding the packets from the last key frame on.

        Returns True if it stopped early, because too much was held.
        """
        if not self._demuxer.has_display_times:
            seconds -= _REORDERING_SECONDS
        self._demuxer.seek_towards(seconds)
        held_bytes = 0
        for packet in self._packets:
            time = self._demuxer.packet_seconds(packet)
            if time is not None and time <= seconds:
                if self._demuxer.has_display_times:
                    self._unseen_before = max(self._unseen_before, time)
                if packet.is_keyframe:
                    self._decoder.reset()
                    self._held.clear()
                    self._ready.clear()
                    held_bytes = 0
            self._held.append(packet)
            held_bytes += packet.size
            if time is not None and time > seconds:
                break
            if held_bytes > _MOST_HELD_BYTES:
                return True
        return False
