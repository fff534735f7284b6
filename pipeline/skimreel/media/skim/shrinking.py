"""Shrinking decoded pictures to the little that analysis keeps of them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.media.convert import AVERAGING, Converter
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureReader, many_threads
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Picture, Video
from skimreel.model import ClipFormat

_THUMBNAIL_SIZE = (64, 36)


@dataclass(frozen=True)
class Look:
    """A picture, at each size that is wanted while it is on screen."""

    seconds: float
    length: float  # by the file's word; 0 if it has none
    thumbnail: Pixels
    frame: Pixels | None
    middles: list[Pixels]


@dataclass(frozen=True)
class Thumbnails:
    """Every decoded frame, tiny, for finding cuts."""

    seconds: Floats
    frames: Pixels

    @classmethod
    def of(cls, timed: Iterable[tuple[float, Pixels]]) -> "Thumbnails":
        seconds, frames = zip(*timed, strict=True)
        return cls(np.array(seconds), np.stack(frames))


def first_tick(seconds: float, clip_format: ClipFormat) -> int:
    """The first tick of the clips' clock at which a picture is on screen."""
    return math.ceil((seconds - TIMESTAMP_TOLERANCE_SECONDS) * clip_format.frame_rate)


class Shrinker:
    def __init__(
        self, video: Video, clip_format: ClipFormat, middle_sizes: list[tuple[int, int]]
    ) -> None:
        self._format = clip_format
        self._to_thumbnail = _thumbnail_converter(video)
        self._to_frame = Converter(video, clip_format.size, scaler=AVERAGING)
        self._to_middles = [Converter(video, size, scaler=AVERAGING) for size in middle_sizes]
        self._showing: Picture | None = None
        self._scaled: dict[Converter, tuple[bytes, Pixels]] = {}

    def add(self, picture: Picture | None) -> Iterator[Look]:
        """The look of the picture before. None ends a run, whose two ends get every size."""
        showing, self._showing = self._showing, picture
        if showing:
            first, count = first_tick(showing.seconds, self._format), self._format.frames
            ticks = count
            if picture and self._scaled:
                ticks = first_tick(picture.seconds, self._format) - first
            yield self._look(showing, ticks > 0, (count // 2 - first) % count < ticks)
        if not picture:
            self._scaled.clear()

    def _look(self, picture: Picture, is_sampled: bool, is_middle: bool) -> Look:
        frame = picture.frame
        thumbnail = self._to_thumbnail.pixels(frame)

        def scaled(converter: Converter) -> Pixels:
            # Scaling reads the whole picture, so it waits for the thumbnail to change.
            if self._scaled.get(converter, [b""])[0] != (key := thumbnail.tobytes()):
                self._scaled[converter] = key, converter.pixels(frame)
            return self._scaled[converter][1]

        return Look(
            picture.seconds,
            (frame.duration or 0) * float(frame.time_base or 0),
            thumbnail,
            scaled(self._to_frame) if is_sampled else None,
            list(map(scaled, self._to_middles)) if is_middle else [],
        )


def read_thumbnails(video: Video, windows: Iterable[tuple[float, float]]) -> Iterator[Thumbnails]:
    """Of every frame from each window's first time to its last. The windows must be in order."""
    converter = _thumbnail_converter(video)
    with Demuxer(video) as demuxer:
        reader = PictureReader(demuxer, draft=True, threads=many_threads(video))
        for first, last in windows:
            pictures = reader.between(
                first + TIMESTAMP_TOLERANCE_SECONDS, last + TIMESTAMP_TOLERANCE_SECONDS
            )
            yield Thumbnails.of((each.seconds, converter.pixels(each.frame)) for each in pictures)


def _thumbnail_converter(video: Video) -> Converter:
    return Converter(video, _THUMBNAIL_SIZE, scaler="neighbor")
