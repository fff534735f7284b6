"""The crop of a reel and of its key frames, from the gaze in their shots."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.export.lookout import SAMPLES_PER_SECOND, Watched, watch
from skimreel.maps.networks import Networks
from skimreel.media.borders import bars_in, between
from skimreel.media.reel.rendering import Rendering
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Video
from skimreel.progress import Progress
from skimreel.records import Analysis, Span
from skimreel.summary.reframing import crop_path, eased

_AROUND_KEY_FRAME_SECONDS = 0.5
_SAME_BARS = 0.02


@dataclass(frozen=True)
class _Take:
    start: float
    times: Floats
    size: tuple[int, int]
    corners: tuple[Floats, Floats]  # x and y at each time


class Framing:
    def __init__(
        self,
        analysis: Analysis,
        video: Video,
        aspect: Fraction,
        networks: Networks,
        progress: Progress,
        *,
        with_keyframes: bool,
    ) -> None:
        self._whole = np.array(Rendering().size_for(video))
        self._aspect = float(aspect)
        spans = list(_within_shots(analysis, with_keyframes))
        watched = list(watch(video, spans, networks, progress))
        shown = [each for each in watched if _is_in_reel(each.span.start, analysis)]
        lit = (np.max([each.lit[axis] for each in shown or watched], axis=0) for axis in (0, 1))
        bars = bars_in(lit, video.aspect)
        self.size = self._crop_size(bars)
        own_bars = [_wider(bars, bars_in(each.lit, video.aspect)) for each in watched]
        self._takes = [self._take(*run) for run in _unbroken_runs(watched, own_bars, analysis)]

    def size_at(self, height: int | None) -> tuple[int, int]:
        """From the aspect itself, since scaling would enlarge the rounding of the crop's size."""
        return (max(round(height * self._aspect / 2), 1) * 2, height) if height else self.size

    def box_at(self, seconds: float) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, in displayed pixels."""
        place = bisect(self._takes, seconds + TIMESTAMP_TOLERANCE_SECONDS, key=lambda t: t.start)
        take = self._takes[max(place - 1, 0)]
        left, top = (round(eased(path, take.times, seconds)) for path in take.corners)
        return left, top, left + take.size[0], top + take.size[1]

    def crop(self, planes: list[Pixels], seconds: float) -> list[Pixels]:
        """Of luma and two chroma planes of half its size."""
        left, top, right, bottom = self.box_at(seconds)
        half = np.s_[top // 2 : bottom // 2, left // 2 : right // 2]
        return [planes[0][top:bottom, left:right], planes[1][half], planes[2][half]]

    def _crop_size(self, bars: Floats) -> tuple[int, int]:
        width, height = self._whole * (1 - bars.sum(axis=1))
        height = max(int(min(height, width / self._aspect) + 0.5) // 2 * 2, 2)
        return max(min(round(height * self._aspect / 2), int(width / 2)) * 2, 2), height

    def _take(self, run: list[Watched], bars: Floats) -> _Take:
        size, corners = self._crop_size(bars), []
        gaze = (np.concatenate([each.profiles[axis] for each in run]) for axis in (0, 1))
        for whole, pair, side, profiles in zip(self._whole, bars, size, gaze, strict=True):
            room = max(whole * (1 - pair.sum()), side)
            inside = profiles[:, between(pair, profiles.shape[1])] + 1e-9
            path = crop_path(inside, 1 / SAMPLES_PER_SECOND, side / room)
            corners.append(np.round(whole * pair[0] + path * room).clip(0, whole - side))
        times = np.concatenate([each.times for each in run])
        return _Take(run[0].span.start, times, size, (corners[0], corners[1]))


def _wider(first: Floats, second: Floats) -> Floats:
    """For each axis, the pair of bars that leaves less."""
    return np.where((first.sum(axis=1) > second.sum(axis=1))[:, None], first, second)


def _is_in_reel(seconds: float, analysis: Analysis) -> bool:
    return any(span.start <= seconds < span.end for span in analysis.summary)


def _within_shots(analysis: Analysis, with_keyframes: bool) -> Iterator[Span]:
    """What the reel shows and, apart from that, the moments around the other key frames."""
    duration, reach = analysis.source.duration, _AROUND_KEY_FRAME_SECONDS
    reel = [(span.start, span.end) for span in analysis.summary]
    others = [
        (max(frame.time - reach, 0), min(frame.time + reach, duration))
        for frame in analysis.keyframes * with_keyframes
        if not _is_in_reel(frame.time, analysis)
    ]
    cuts = [shot.start for shot in analysis.shots]
    bounds = [seconds for seconds in chain(*others) if not _is_in_reel(seconds, analysis)]
    for start, end in pairwise(sorted({*cuts, *chain(*reel), *bounds})):
        if any(first <= start and end <= last for first, last in (*reel, *others)):
            yield Span(start=start, end=end)


def _unbroken_runs(
    watched: list[Watched], bars: list[Floats], analysis: Analysis
) -> list[tuple[list[Watched], Floats]]:
    """Shots that dissolve into each other share one path, unless their bars differ."""
    runs = [(watched[:1], bars[0])]
    for (last, this), own in zip(pairwise(watched), bars[1:], strict=True):
        run, usual = runs[-1]
        is_shown = all(_is_in_reel(each.span.start, analysis) for each in (last, this))
        dissolves = last.span.end == this.span.start and this.span.start in analysis.dissolves
        if is_shown and dissolves and np.abs(own - usual).max() < _SAME_BARS:
            run.append(this)
        else:
            runs.append(([this], own))
    return runs
