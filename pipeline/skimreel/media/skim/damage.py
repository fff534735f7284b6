"""Noticing that parts of a file are missing. Demuxers step over them without a word."""

from bisect import bisect

from skimreel.media.video import Video
from skimreel.times import clock

_SHORTFALL_SECONDS = 1.0
_SOUND_GAP_SECONDS = 0.15
_PICTURE_GAP_FRAMES = 5.5  # packets run ahead by a few B-frames


class Gaps:
    """The stretches that a stream skips."""

    def __init__(self, shortest_seconds: float) -> None:
        self.bounds: list[float] = []  # starts and ends in turn
        self._shortest_seconds = shortest_seconds
        self._reached: float | None = None

    def note(self, start: float, end: float) -> None:
        if self._reached is not None and start - self._reached > self._shortest_seconds:
            self.bounds += [self._reached, start]
        self._reached = max(end, self._reached or end)

    @property
    def reached(self) -> float:
        return self._reached or 0


class Losses:
    def __init__(self, video: Video) -> None:
        self._video = video
        self.picture = Gaps(float(_PICTURE_GAP_FRAMES / video.frame_rate))
        self.sound = Gaps(_SOUND_GAP_SECONDS)

    def describe(self, duration: float) -> list[str]:
        losses = []
        # A picture may be held and a microphone may pause, but both at once is a hole.
        for start, end in zip(self.sound.bounds[::2], self.sound.bounds[1::2], strict=True):
            if bisect(self.picture.bounds, (start + end) / 2) % 2:
                losses = [f"a stretch at {clock(start)} is missing or damaged"]
                break
        # Headers count from the first picture or from time zero, and some include the sound.
        reached = max(duration, self.sound.reached) + max(self._video.origin_seconds, 0)
        if (
            reached < (promised := self._video.header_seconds or 0) - _SHORTFALL_SECONDS
            and self._video.is_header_binding
        ):
            losses.append(f"it ends at {clock(duration)}, but its header says {clock(promised)}")
        return losses
