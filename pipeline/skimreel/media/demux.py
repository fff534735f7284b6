"""A video's packets, with timestamps that can be trusted."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any, Self, cast

import av
from av.audio.stream import AudioStream
from av.format import Flags
from av.stream import Discard, Stream
from av.video.stream import VideoStream

from skimreel.media import h264
from skimreel.media.clock import Clock, without_strays
from skimreel.media.container import open_container
from skimreel.media.nal import Restater
from skimreel.media.scout import Scout, scout_for
from skimreel.media.video import Video

_INDEXED_FORMATS = {"mov", "matroska"}
_DECODING_TIME_FORMATS = {"avi", "asf"}
_SHORTEST_SEEK_SECONDS = 5
_MOST_ERRORS_IN_A_ROW = 50


class Demuxer(ExitStack):
    """Reads forward through the picture stream and the chosen sound stream."""

    def __init__(self, video: Video, *, with_subtitles: bool = False) -> None:
        super().__init__()
        self.video = video
        self.is_damaged = False
        self._container = self.enter_context(
            open_container(video.path, on_gpu=video.decodes_on_gpu)
        )
        streams = self._container.streams
        self.picture_stream = cast(VideoStream, streams[video.stream_index])
        self.sound_stream = (
            cast(AudioStream, streams[video.audio.stream_index]) if video.audio else None
        )
        self._streams: list[Stream] = [self.picture_stream, *filter(None, [self.sound_stream])]
        if with_subtitles and video.subtitle_stream_index is not None:
            self._streams.append(streams[video.subtitle_stream_index])
        self._ticks = {stream.index: float(stream.time_base or 0) for stream in self._streams}
        for stream in streams:
            if stream.index not in self._ticks:
                stream.discard = Discard.all

        format_name = self._container.format.name.split(",")[0]
        flags = {flag for flag in Flags if self._container.format.flags & cast(int, flag.value)}
        self._is_bare = Flags.no_timestamps in flags
        self._is_indexed = format_name in _INDEXED_FORMATS
        self.has_display_times = not (self._is_bare or format_name in _DECODING_TIME_FORMATS)
        self._clock = Clock(closes_gaps=Flags.ts_discont in flags)
        self.h264_header: h264.Header | None = None
        codec = self.picture_stream.codec_context
        if codec.name == "h264":
            with suppress(IndexError, ValueError):
                self.h264_header = h264.Header.parse(codec.extradata or b"")
        self.restater = Restater(codec.name, codec.extradata or b"")
        self._scout: Scout | None = None
        self.callback(setattr, self, "_scout", None)
        self._position = 0.0
        self._packets = self._read()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> "av.Packet[Any]":
        return next(self._packets)

    def seconds(self, stream_index: int, timestamp: int) -> float:
        """A timestamp's distance from the first picture shown."""
        return timestamp * self._ticks[stream_index] - self.video.origin_seconds

    def packet_seconds(self, packet: "av.Packet[Any]") -> float | None:
        timestamp = packet.pts if self.has_display_times and packet.pts is not None else packet.dts
        return None if timestamp is None else self.seconds(packet.stream_index, timestamp)

    def seek_towards(self, seconds: float) -> None:
        """Jump to a key frame at or before a time, if the file's index knows one that is ahead.

        Other files are read on without decoding: seeks in them overshoot, and would lose count
        of the timestamp jumps.
        """
        may_seek = self._is_indexed and self.video.is_seekable
        if not may_seek or seconds < self._position + _SHORTEST_SEEK_SECONDS:
            return
        index = self.video.stream_index
        with suppress(av.FFmpegError, OSError, ArithmeticError, IndexError, StopIteration):
            target = int((seconds + self.video.origin_seconds) / self._ticks[index])
            self._scout = self._scout or scout_for(self.video)
            landing = self._scout.landing(target)
            landed = self.packet_seconds(landing)
            if (
                self._is_entry_point(landing)
                and landed is not None
                and self._position < landed <= seconds
            ):
                self._container.seek(target, stream=self.picture_stream)
                self._packets = self._read()

    def _read(self) -> "Iterator[av.Packet[Any]]":
        packets, may_jump = self._stored(), not (self._is_bare or self._is_indexed)
        if may_jump:
            packets = without_strays(packets, lambda: setattr(self, "is_damaged", True))
        for count, packet in enumerate(packets):
            if self._is_bare:
                packet.dts = round(count / (self.video.frame_rate * packet.time_base))
            elif may_jump and packet.stream.type != "subtitle":
                self._close_jump(packet)
            if packet.stream_index == self.video.stream_index:
                packet.is_keyframe = self._is_entry_point(packet)
                self._position = self.packet_seconds(packet) or self._position
                packet = self.restater.restated(packet) if packet.is_keyframe else packet
            yield packet

    def _stored(self) -> "Iterator[av.Packet[Any]]":
        errors_in_a_row = 0
        while errors_in_a_row < _MOST_ERRORS_IN_A_ROW:
            try:
                for packet in self._container.demux(self._streams):
                    if packet.size:
                        errors_in_a_row = 0
                        yield packet
                return
            except IndexError:
                return  # how PyAV 18 ends a file in which a new stream has turned up
            except (av.FFmpegError, OSError):
                self.is_damaged = True
                errors_in_a_row += 1

    def _is_entry_point(self, packet: "av.Packet[Any]") -> bool:
        """With intra refresh, H.264 flags as key frames some that give no picture on their own."""
        header = self.h264_header
        return packet.is_keyframe and not (header and header.is_predicted(bytes(packet)))

    def _close_jump(self, packet: "av.Packet[Any]") -> None:
        tick = self._ticks[packet.stream_index]
        if packet.dts is None or not tick:
            return
        duration = min((packet.duration or 0) * tick, 0.25)
        shift = round(self._clock.shift(packet.stream_index, packet.dts * tick, duration) / tick)
        packet.dts += shift
        if packet.pts is not None:
            packet.pts += shift
