"""The crop of a reel and of its key frames, from the gaze in their shots."""

import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.maps.networks import Networks
from skimreel.media.reel.rendering import Rendering
from skimreel.media.video import TIMESTAMP_TOLERANCE_SECONDS, Video
from skimreel.progress import Progress
from skimreel.records import Analysis, Span
from skimreel.summary.reframing import bar_shares, crop_path, eased, lit_shares
from skimreel.threads import in_background

_SAMPLES_PER_SECOND = 4
_AROUND_KEY_FRAME_SECONDS = 0.5


class _Watched(NamedTuple):
    """One stretch of one shot. Each pair is for the columns, then the rows."""

    start: float
    times: Floats
    profiles: tuple[Floats, ...]
    lit: tuple[Floats, ...]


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
        watched = list(_watch(video, spans, networks, progress))
        lit = (np.max([each.lit[axis] for each in watched], axis=0) for axis in (0, 1))
        bars = np.array([bar_shares(each) for each in lit])
        self.size = self._crop_size(bars)
        self._takes = [
            self._take(each, _wider(bars, np.array(list(map(bar_shares, each.lit)))))
            for each in watched
        ]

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

    def _take(self, watched: _Watched, bars: Floats) -> _Take:
        size, corners = self._crop_size(bars), []
        for whole, (before, after), side, profiles in zip(
            self._whole, bars, size, watched.profiles, strict=True
        ):
            room, cells = max(whole * (1 - before - after), side), profiles.shape[1]
            inside = profiles[:, round(before * cells) : cells - round(after * cells)] + 1e-9
            path = crop_path(inside, 1 / _SAMPLES_PER_SECOND, side / room)
            corners.append(np.round(whole * before + path * room).clip(0, whole - side))
        return _Take(watched.start, watched.times, size, (corners[0], corners[1]))


def _wider(first: Floats, second: Floats) -> Floats:
    """For each axis, the pair of bars that leaves less."""
    return np.where((first.sum(axis=1) > second.sum(axis=1))[:, None], first, second)


def _within_shots(analysis: Analysis, with_keyframes: bool) -> Iterator[Span]:
    """What the reel shows and, apart from that, the moments around the other key frames."""
    duration, reach = analysis.source.duration, _AROUND_KEY_FRAME_SECONDS
    reel = [(span.start, span.end) for span in analysis.summary]
    others = [
        (max(frame.time - reach, 0), min(frame.time + reach, duration))
        for frame in analysis.keyframes * with_keyframes
        if not any(start <= frame.time < end for start, end in reel)
    ]
    cuts = [shot.start for shot in analysis.shots]
    for start, end in pairwise(sorted({*cuts, *chain(*reel, *others)})):
        if any(first <= start and end <= last for first, last in (*reel, *others)):
            yield Span(start=start, end=end)


def _watch(
    video: Video, spans: list[Span], networks: Networks, progress: Progress
) -> Iterator[_Watched]:
    rate = networks.tick_rate
    stride = max(int(rate / _SAMPLES_PER_SECOND), 1)
    ticks = []
    for span in spans:
        first, last = (math.ceil(seconds * rate - 0.01) for seconds in (span.start, span.end))
        ticks.append(range(first, max(last, first + 1), stride))
    total, done = sum(span.seconds for span in spans), 0.0
    windows = (window for window in networks.windows(video, chain(*ticks)))
    with in_background(windows, ahead=8) as read:
        for span, own in zip(spans, ticks, strict=True):
            samples = []
            for window in islice(read, len(own)):
                gaze = networks.gaze_in(window)
                samples.append((gaze.sum(0), gaze.sum(1), *lit_shares(window[len(window) // 2])))
            across, down, *lit = map(np.array, zip(*samples, strict=True))
            yield _Watched(
                span.start, np.array(own) / rate, (across, down), tuple(s.mean(0) for s in lit)
            )
            done += span.seconds
            progress("Reframing", done, total)
