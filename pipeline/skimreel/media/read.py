"""One pass over a video, which gives small clips and sound on one clock."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.media.convert import Converter
from skimreel.media.damage import Losses
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureDecoder
from skimreel.media.probe import check_length
from skimreel.media.sound import Sound, SoundDecoder, SoundFormat, lay_out
from skimreel.media.subtitles import embedded_lines
from skimreel.media.video import Picture, Video
from skimreel.model import SAMPLE_RATE, ClipFormat
from skimreel.records import Line

THUMBNAIL_SIZE = (64, 36)

_THUMBNAILS_AT_ONCE = 256
_SOUND_BLOCK_SECONDS = 8
_TOLERANCE_SECONDS = 0.002  # Matroska rounds to milliseconds


@dataclass(frozen=True)
class Clip:
    """Evenly spaced frames. Clips follow each other without a gap or an overlap."""

    frames: Pixels
    middle: Pixels  # the middle frame, larger


@dataclass(frozen=True)
class Thumbnails:
    """Every decoded frame, tiny, for finding cuts."""

    seconds: Floats
    frames: Pixels


@dataclass(frozen=True)
class SoundBlock:
    first_second: int
    samples: Floats  # a row for each second; seconds that are in no block are silent


@dataclass(frozen=True)
class Ending:
    duration: float
    damage: list[str]
    subtitles: list[Line]
    key_frame_seconds: list[float]


Item = Clip | Thumbnails | SoundBlock | Ending


def read(video: Video, clip_format: ClipFormat) -> Generator[Item, None, None]:
    """Everything that analysis needs, in the order of the file. An Ending comes last."""
    with Demuxer(video, with_subtitles=True) as demuxer:
        pictures = PictureDecoder(demuxer, draft=True)
        sampler, blocks = _Sampler(video, clip_format), _Blocks()
        stream, target = demuxer.sound_stream, SoundFormat(SAMPLE_RATE, 1)
        sound = SoundDecoder(stream, video.origin_seconds, target) if stream else None
        losses = Losses(video)
        lines: list[Line] = []
        key_frames = []
        for packet in chain(demuxer, [None]):
            seconds = demuxer.packet_seconds(packet) if packet else None
            if not packet or packet.stream_index == video.stream_index:
                if packet and packet.is_keyframe:
                    key_frames.append(seconds or 0)
                for picture in pictures.decode(packet):
                    losses.picture.note(picture.seconds, picture.seconds)
                    yield from sampler.add(picture)
            elif packet.stream_index == video.subtitle_stream_index:
                lines += embedded_lines(packet, seconds)
            elif sound:
                for run in sound.decode(packet):
                    losses.sound.note(run.start_sample / SAMPLE_RATE, run.end_sample / SAMPLE_RATE)
                    yield from blocks.add([run])
        yield from sampler.finish()
        if sound:
            yield from blocks.add(sound.decode(None), is_last=True)

        damage = losses.describe(sampler.duration)
        if demuxer.is_damaged:
            damage.append("some of its pictures are damaged")
        # Broadcast recordings begin and end in the middle of a packet.
        if sound and sound.failed_packets > 2:
            damage.append("some of its sound is damaged")
        yield Ending(sampler.duration, damage, lines, key_frames)


class _Sampler:
    """Takes the picture that is on screen at each tick of the clips' clock."""

    def __init__(self, video: Video, clip_format: ClipFormat) -> None:
        self.duration = self._period = float(1 / video.frame_rate)
        self._video = video
        self._format = clip_format
        self._to_thumbnail = Converter(video, THUMBNAIL_SIZE, scaler="neighbor")
        self._to_frame = Converter(video, clip_format.size, scaler="area")
        self._to_middle = Converter(video, clip_format.middle_size, scaler="area")
        self._showing: Picture | None = None
        self._ticks = 0
        self._frames: list[Pixels] = []
        self._middle = np.zeros((*clip_format.middle_size[::-1], 3), np.uint8)
        self._thumbnails: list[tuple[float, Pixels]] = []

    def add(self, picture: Picture) -> Iterator[Item]:
        check_length(self._video, picture.seconds)
        rate = self._format.frame_rate
        yield from self._show_until(math.ceil((picture.seconds - _TOLERANCE_SECONDS) * rate))
        self._showing = picture
        self._thumbnails.append((picture.seconds, self._to_thumbnail.pixels(picture.frame)))
        if len(self._thumbnails) == _THUMBNAILS_AT_ONCE:
            yield self._take_thumbnails()

    def finish(self) -> Iterator[Item]:
        if self._showing:
            frame = self._showing.frame
            length = float((frame.duration or 0) * (frame.time_base or 0))
            is_held = 1.5 * self._period < length < 3600
            self.duration = max(self._showing.seconds, 0) + (length if is_held else self._period)
        clips = math.ceil(self.duration / self._format.seconds - 1e-6)
        yield from self._show_until(clips * self._format.frames)
        if self._thumbnails:
            yield self._take_thumbnails()

    def _show_until(self, tick: int) -> Iterator[Clip]:
        if not self._showing or tick <= self._ticks:
            return
        frame, middle = self._to_frame.pixels(self._showing.frame), None
        for _ in range(self._ticks, tick):
            if len(self._frames) == self._format.frames // 2:
                middle = self._to_middle.pixels(self._showing.frame) if middle is None else middle
                self._middle = middle
            self._frames.append(frame)
            if len(self._frames) == self._format.frames:
                yield Clip(np.stack(self._frames), self._middle)
                self._frames = []
        self._ticks = tick

    def _take_thumbnails(self) -> Thumbnails:
        seconds, frames = zip(*self._thumbnails, strict=True)
        self._thumbnails = []
        return Thumbnails(np.array(seconds), np.stack(frames))


class _Blocks:
    """Cuts sound into blocks of whole seconds."""

    def __init__(self) -> None:
        self._sounds: deque[Sound] = deque()
        self._next_second = 0

    def add(self, sounds: list[Sound], *, is_last: bool = False) -> Iterator[SoundBlock]:
        self._sounds.extend(sounds)
        while self._sounds:
            first = max(self._next_second, self._sounds[0].start_sample // SAMPLE_RATE)
            start, count = first * SAMPLE_RATE, _SOUND_BLOCK_SECONDS * SAMPLE_RATE
            if self._sounds[-1].end_sample < start + count and not is_last:
                return
            yield SoundBlock(first, lay_out(self._sounds, start, count, 1).reshape(-1, SAMPLE_RATE))
            self._next_second = first + _SOUND_BLOCK_SECONDS
