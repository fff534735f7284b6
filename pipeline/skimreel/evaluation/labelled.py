"""A video with people's judgements of what matters in it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError
from skimreel.evaluation.names import NamedFiles
from skimreel.evaluation.options import EvaluationSettings, FilmTiming
from skimreel.folders import VIDEO_SUFFIXES, files_below
from skimreel.records import CURVE_RATE, Layer, Span
from skimreel.times import clock

_MOST_MISMATCH_SECONDS = 1


@dataclass(frozen=True)
class Labelled:
    name: str
    path: Path | None  # None if the video was not found
    ratings: dict[Layer, Floats]  # from 0 to 1, by rater and step
    rate: float  # steps in a second
    title: str | None = None
    category: str | None = None
    timing: FilmTiming | None = None  # None: the steps are spread over the whole video
    spans: tuple[Span, ...] = ()

    def times(self, layer: Layer, duration: float) -> Floats:
        """The middle of each step, in the video. Refuses a video of the wrong length."""
        count, timing = self.ratings[layer].shape[1], self.timing
        if not timing:
            return (np.arange(count) + 0.5) / count * duration
        step, start = 1 / self.rate / timing.speed, timing.offset or 0
        spare = duration - start - count * step
        if (-spare if timing.offset is not None else abs(spare)) > _MOST_MISMATCH_SECONDS:
            raise SkimreelError(
                f"{self.path}: its length is {clock(duration, decimals=1)}, but the labels run from"
                f" {clock(start, decimals=1)} to {clock(start + count * step, decimals=1)};"
                f" set the offset and speed under [films.{self.name}] in the settings"
            )
        return start + (np.arange(count) + 0.5) * step


def found(videos: list[Labelled]) -> list[tuple[Labelled, Path]]:
    """Those whose files were found."""
    present = [(video, video.path) for video in videos if video.path]
    if not present:
        names = ", ".join(video.name for video in videos[:3])
        raise SkimreelError(f"no video was found for {names} or the rest; --videos names a folder")
    return present


def sampled(curve: Floats | list[float], times: Floats, rate: float = CURVE_RATE) -> Floats:
    return np.asarray(curve)[(times * rate).astype(int).clip(0, len(curve) - 1)]


def videos_below(root: Path, settings: EvaluationSettings) -> NamedFiles:
    """SumMe has each video in two formats, so within one folder the first of a name serves."""
    paths = [] if settings.scores else list(files_below(settings.videos or root, VIDEO_SUFFIXES))
    return NamedFiles.by_stem({path.with_suffix(""): path for path in reversed(paths)}.values())
