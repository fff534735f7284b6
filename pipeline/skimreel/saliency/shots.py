"""Finding cuts, fades and dissolves in a stream of thumbnails."""

from bisect import bisect
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats, Integers, Pixels, correlation
from skimreel.media.borders import bars_of, within_bars
from skimreel.records import Span

_MARGIN = 32  # frames of context on each side of the one being judged
_NEIGHBOURS = 3
_FRAMES_FOR_BARS = 8
_LONGEST_FLASH_SECONDS = 0.25
_SHORTEST_SHOT_SECONDS = 0.2
_SHORTEST_GRADUAL_SHOT_SECONDS = 1.0

_CUT_CHANGE = 6  # mean levels, of 255
_CUT_CONTRAST = 2.2  # times the change in the frames around
_CUT_SHARE = 0.3  # of the lit picture
_CELL_CHANGE = 8
_CLEAR_CHANGE = 20
_SAME_VIEW_CORRELATION = (0.5, 0.9)  # for a faint change, which needs more proof, and a clear one
_BLANK_DEVIATION = 2.5
_DISSOLVE_HALF_SECONDS = (0.2, 0.45)
_DISSOLVE_CHANGE = 14
_DISSOLVE_VARIANCE = 0.8
_DISSOLVE_RESIDUAL = 0.35


class Cut(NamedTuple):
    """A new shot begins after one frame, and no later than another."""

    after: float
    by: float


def exact_cut(seconds: Floats, thumbnails: Pixels) -> float:
    """Where a cut lies, among all the frames around it."""
    changes = np.abs(np.diff(thumbnails.astype(np.int16), axis=0)).sum(axis=(1, 2, 3))
    return float(seconds[np.r_[0, changes].argmax()])


class ShotFinder:
    def __init__(self, aspect: float) -> None:
        self._aspect = aspect
        self._seconds: Floats = np.empty(0)
        self._frames: Floats = np.empty(0, np.float32)
        self._judged = 1
        self._cuts: list[Cut] = []
        self._dissolves: list[tuple[float, float]] = []  # how imperfect, and when
        self._fades: list[float] = []
        self._blank_since: float | None = None
        self._has_shown_something = False

    def add(self, seconds: Floats, thumbnails: Pixels) -> None:
        rows = thumbnails[:, ::2].astype(np.uint16) + thumbnails[:, 1::2]
        cells = rows.reshape(*rows.shape[:2], -1, 6)
        frames = (cells[..., :3] + cells[..., 3:]) / np.float32(4)
        self._note_blanks(seconds, self._within_bars(frames))
        self._seconds = np.concatenate([self._seconds, seconds])
        self._frames = np.concatenate([self._frames.reshape(-1, *frames.shape[1:]), frames])
        self._judge(len(self._seconds) - _MARGIN)

    def cuts(self) -> list[Cut]:
        """Call this once the last thumbnails have been added."""
        self._judge(len(self._seconds))
        return self._cuts

    def shots(self, cuts: list[float], duration: float) -> list[Span]:
        """The shots between these cuts and the fades and dissolves that were seen."""
        bounds = [0.0, duration]
        gradual = [*self._fades, *(time for _, time in sorted(self._dissolves))]
        for times, least in (
            (cuts, _SHORTEST_SHOT_SECONDS),
            (gradual, _SHORTEST_GRADUAL_SHOT_SECONDS),
        ):
            for time in times:
                place = bisect(bounds, time, 1, len(bounds) - 1)
                if min(time - bounds[place - 1], bounds[place] - time) >= least:
                    bounds.insert(place, round(time, 6))
        return [Span(start=start, end=end) for start, end in pairwise(bounds)]

    def dissolves(self, shots: list[Span]) -> list[float]:
        """The starts of those shots that begin with one."""
        middles = {round(time, 6) for _, time in self._dissolves}
        return [shot.start for shot in shots[1:] if shot.start in middles]

    def _within_bars(self, frames: Floats) -> Floats:
        """Each frame as one row. With black bars in them, any two would look alike."""
        some = frames[:: len(frames) // _FRAMES_FOR_BARS + 1].astype(np.uint8)
        return within_bars(frames, bars_of(some, self._aspect)).reshape(len(frames), -1)

    def _note_blanks(self, seconds: Floats, frames: Floats) -> None:
        """A fade through black or white parts two shots in the middle of its blank stretch."""
        is_blank = frames[:, 1::3].std(axis=1) < _BLANK_DEVIATION
        for time, blank in zip(seconds.tolist(), is_blank.tolist(), strict=True):
            if blank and self._blank_since is None and self._has_shown_something:
                self._blank_since = time
            elif not blank:
                if self._blank_since is not None:
                    self._fades.append((self._blank_since + time) / 2)
                self._blank_since, self._has_shown_something = None, True

    def _judge(self, until: int) -> None:
        if until <= self._judged:
            return
        frames = self._within_bars(self._frames)
        changes = np.concatenate([[0], np.abs(np.diff(frames, axis=0)).mean(axis=1)])
        for index in self._judged + np.flatnonzero(changes[self._judged : until] > _CUT_CHANGE):
            if self._is_cut(frames, changes, int(index)):
                self._cuts.append(Cut(*self._seconds[index - 1 : index + 1].tolist()))
        self._find_dissolves(frames, np.arange(self._judged, until, 2))
        kept = max(until - _MARGIN, 0)
        self._seconds, self._frames = self._seconds[kept:], self._frames[kept:]
        self._judged = until - kept

    def _is_cut(self, frames: Floats, changes: Floats, index: int) -> bool:
        places = np.r_[
            max(index - _NEIGHBOURS, 1) : index,
            index + 1 : min(index + 1 + _NEIGHBOURS, len(frames)),
        ]
        gaps = self._seconds[places] - self._seconds[places - 1]
        # Frames with skipped ones between them differ more, though less than in proportion.
        closeness = (self._seconds[index] - self._seconds[index - 1]) / gaps
        around = changes[places] * np.clip(closeness, 0.25, 1) ** 0.7
        # The second largest, so that one flash or one other cut nearby does not hide this one.
        usual = np.sort(around)[-2] if len(around) > 1 else 0
        before, after = frames[index - 1], frames[index]
        if changes[index] < _CUT_CONTRAST * usual or changes[index] < around.max(initial=0) / 3:
            return False
        lit = np.maximum(before, after) > 2 * _CELL_CHANGE
        if (np.abs(after - before)[lit] > _CELL_CHANGE).sum() < _CUT_SHARE * lit.sum():
            return False
        same_view = np.interp(changes[index], (_CUT_CHANGE, _CLEAR_CHANGE), _SAME_VIEW_CORRELATION)
        if correlation(before, after) > same_view:
            return False
        # After a flash, the picture from before it comes back.
        is_near = np.abs(self._seconds - self._seconds[index]) <= _LONGEST_FLASH_SECONDS
        earlier, later = frames[:index][is_near[:index]], frames[index:][is_near[index:]]
        closest = np.abs(earlier[:, None] - later).mean(axis=2).min(initial=np.inf)
        return bool(closest > 0.5 * changes[index])

    def _find_dissolves(self, frames: Floats, middles: Integers) -> None:
        """In a dissolve, a frame is the mean of two unlike frames on either side of it."""
        green, seconds = np.ascontiguousarray(frames[:, 1::3]), self._seconds
        for half in _DISSOLVE_HALF_SECONDS:
            firsts = np.searchsorted(seconds, seconds[middles] - half)
            lasts = np.minimum(2 * middles - firsts, len(seconds) - 1)
            distances = np.abs(green[lasts] - green[firsts]).mean(axis=1)
            residuals = np.abs((green[firsts] + green[lasts]) / 2 - green[middles]).mean(axis=1)
            is_blend = (distances > _DISSOLVE_CHANGE) & (residuals < _DISSOLVE_RESIDUAL * distances)
            for n in np.flatnonzero(is_blend):
                first, last = green[firsts[n]], green[lasts[n]]
                is_lit = min(first.std(), last.std()) > 3 * _BLANK_DEVIATION
                is_widespread = np.median(np.abs(first - last)) > _CELL_CHANGE
                # Mixing unlike pictures lowers the contrast, which mere motion does not.
                is_flatter = (
                    green[middles[n]].var() < _DISSOLVE_VARIANCE * (first.var() + last.var()) / 2
                )
                if is_lit and is_widespread and is_flatter and correlation(first, last) < 0.6:
                    self._dissolves.append(
                        (residuals[n] / distances[n], float(seconds[middles[n]]))
                    )
