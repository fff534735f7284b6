"""From pictures at any times to evenly spaced clips, and to batches of thumbnails."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Pixels
from skimreel.media.probe import check_length, played_seconds
from skimreel.media.skim.shrinking import Look, Thumbnails, first_tick
from skimreel.media.video import Video
from skimreel.model import ClipFormat

_THUMBNAILS_AT_ONCE = 256
_LONGEST_HELD_SECONDS = 3600


@dataclass(frozen=True)
class Clip:
    """Evenly spaced frames. Clips follow each other without a gap or an overlap."""

    frames: Pixels
    middles: list[Pixels]  # the middle frame, at each of the larger sizes


class Sampler:
    """Takes the picture that is on screen at each tick of the clips' clock."""

    def __init__(self, video: Video, clip_format: ClipFormat) -> None:
        self.duration = self._period = float(1 / video.frame_rate)
        self._video = video
        self._format = clip_format
        self._showing: Look | None = None
        self._middles: list[Pixels] = []
        self._ticks = 0
        self._frames: list[Pixels] = []
        self._thumbnails: list[tuple[float, Pixels]] = []

    def add(self, look: Look) -> Iterator[Clip | Thumbnails]:
        check_length(self._video, look.seconds)
        yield from self._show_until(first_tick(look.seconds, self._format))
        self._showing = look
        self._thumbnails.append((look.seconds, look.thumbnail))
        if len(self._thumbnails) == _THUMBNAILS_AT_ONCE:
            yield Thumbnails.of(self._thumbnails)
            self._thumbnails = []

    def finish(self, last_frame_seconds: float, sound_end: float) -> Iterator[Clip | Thumbnails]:
        """The time of the last frame matters only if that frame was not decoded."""
        if last := self._showing:
            is_held = 1.5 * self._period < last.length < _LONGEST_HELD_SECONDS
            shown_until = last.seconds + (last.length if is_held else self._period)
            self.duration = max(shown_until, last_frame_seconds + self._period)
        self.duration = played_seconds(self.duration, sound_end)
        check_length(self._video, self.duration - 1)
        clips = math.ceil(self.duration / self._format.seconds - 1e-6)
        yield from self._show_until(clips * self._format.frames)
        if self._thumbnails:
            yield Thumbnails.of(self._thumbnails)

    def _show_until(self, tick: int) -> Iterator[Clip]:
        while self._showing and self._ticks < tick:
            assert self._showing.frame is not None
            if len(self._frames) == self._format.frames // 2:
                self._middles = self._showing.middles
            self._frames.append(self._showing.frame)
            self._ticks += 1
            if len(self._frames) == self._format.frames:
                yield Clip(np.stack(self._frames), self._middles)
                self._frames = []
