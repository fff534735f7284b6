"""From pictures at any times to evenly spaced clips, and to thumbnails."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.media.convert import Converter
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureReader
from skimreel.media.probe import check_length, played_seconds
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Picture, Video
from skimreel.model import ClipFormat

_THUMBNAIL_SIZE = (64, 36)
_THUMBNAILS_AT_ONCE = 256
_LONGEST_HELD_SECONDS = 3600


@dataclass(frozen=True)
class Clip:
    """Evenly spaced frames. Clips follow each other without a gap or an overlap."""

    frames: Pixels
    middles: list[Pixels]  # the middle frame, at each of the larger sizes


@dataclass(frozen=True)
class Thumbnails:
    """Every decoded frame, tiny, for finding cuts."""

    seconds: Floats
    frames: Pixels

    @classmethod
    def of(cls, timed: Iterable[tuple[float, Pixels]]) -> "Thumbnails":
        seconds, frames = zip(*timed, strict=True)
        return cls(np.array(seconds), np.stack(frames))


class Sampler:
    """Takes the picture that is on screen at each tick of the clips' clock."""

    def __init__(
        self, video: Video, clip_format: ClipFormat, middle_sizes: list[tuple[int, int]]
    ) -> None:
        self.duration = self._period = float(1 / video.frame_rate)
        self._video = video
        self._format = clip_format
        self._to_thumbnail = _thumbnail_converter(video)
        self._to_frame = Converter(video, clip_format.size, scaler="area")
        self._to_middles = [Converter(video, size, scaler="area") for size in middle_sizes]
        self._showing: Picture | None = None
        self._look = b""  # the thumbnail of the picture on screen
        self._scaled: dict[Converter, tuple[bytes, Pixels]] = {}
        self._ticks = 0
        self._frames: list[Pixels] = []
        self._thumbnails: list[tuple[float, Pixels]] = []

    def add(self, picture: Picture) -> Iterator[Clip | Thumbnails]:
        check_length(self._video, picture.seconds)
        rate = self._format.frame_rate
        yield from self._show_until(
            math.ceil((picture.seconds - TIMESTAMP_TOLERANCE_SECONDS) * rate)
        )
        thumbnail = self._to_thumbnail.pixels(picture.frame)
        self._showing, self._look = picture, thumbnail.tobytes()
        self._thumbnails.append((picture.seconds, thumbnail))
        if len(self._thumbnails) == _THUMBNAILS_AT_ONCE:
            yield Thumbnails.of(self._thumbnails)
            self._thumbnails = []

    def finish(self, last_frame_seconds: float, sound_end: float) -> Iterator[Clip | Thumbnails]:
        """The time of the last frame matters only if that frame was not decoded."""
        if self._showing:
            frame = self._showing.frame
            length = float((frame.duration or 0) * (frame.time_base or 0))
            is_held = 1.5 * self._period < length < _LONGEST_HELD_SECONDS
            shown_until = self._showing.seconds + (length if is_held else self._period)
            self.duration = max(shown_until, last_frame_seconds + self._period)
        self.duration = played_seconds(self.duration, sound_end)
        check_length(self._video, self.duration - 1)
        clips = math.ceil(self.duration / self._format.seconds - 1e-6)
        yield from self._show_until(clips * self._format.frames)
        if self._thumbnails:
            yield Thumbnails.of(self._thumbnails)

    def _show_until(self, tick: int) -> Iterator[Clip]:
        while self._showing and self._ticks < tick:
            if len(self._frames) == self._format.frames // 2:
                self._middles = [self._scale(each, self._showing) for each in self._to_middles]
            self._frames.append(self._scale(self._to_frame, self._showing))
            self._ticks += 1
            if len(self._frames) == self._format.frames:
                yield Clip(np.stack(self._frames), self._middles)
                self._frames = []

    def _scale(self, converter: Converter, picture: Picture) -> Pixels:
        """Scaling reads the whole picture, so it waits for the thumbnail to change."""
        if converter not in self._scaled or self._scaled[converter][0] != self._look:
            self._scaled[converter] = self._look, converter.pixels(picture.frame)
        return self._scaled[converter][1]


def read_thumbnails(video: Video, windows: Iterable[tuple[float, float]]) -> Iterator[Thumbnails]:
    """Of every frame from each window's first time to its last. The windows must be in order."""
    converter = _thumbnail_converter(video)
    with Demuxer(video) as demuxer:
        reader = PictureReader(demuxer, draft=True)
        for first, last in windows:
            pictures = reader.between(
                first + TIMESTAMP_TOLERANCE_SECONDS, last + TIMESTAMP_TOLERANCE_SECONDS
            )
            yield Thumbnails.of((each.seconds, converter.pixels(each.frame)) for each in pictures)


def _thumbnail_converter(video: Video) -> Converter:
    return Converter(video, _THUMBNAIL_SIZE, scaler="neighbor")
