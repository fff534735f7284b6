"""Choosing the spans of the reel: greedily, by worth per second, within a length."""

from bisect import insort
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skimreel.arrays import Floats, Integers
from skimreel.records import Analysis, Span
from skimreel.saliency.series import runs
from skimreel.settings import Settings
from skimreel.summary.cutting import FLASH, FLASH_SECONDS, cut_costs
from skimreel.summary.request import make_request
from skimreel.summary.worth import Worth

_PIECE_SECONDS_RANGE = (2.5, 8)
_LONGEST_CANDIDATE = 2.5  # times the usual piece
_SHORTEST_GAP_SECONDS = 1.5  # skipping less looks like a stutter
_SHORTLIST = 8000
_PIECES_PER_RANKING = 6  # one in this many of the pieces still to come
_CUT_SPACING_SECONDS = 0.75
_OUTDOING = 1.25
_JUMP_COST = 0.25  # of a usual piece: after each jump, viewers must find their place again


def select(analysis: Analysis, settings: Settings) -> list[Span]:
    selection = _Selection(analysis, settings)
    selection.add_pieces()
    selection.fill_up()
    step, duration = analysis.source.cut_step, analysis.source.duration
    return [
        Span(start=round(float(start * step), 6), end=round(min(float(end * step), duration), 6))
        for start, end in selection.pieces
    ]


class _Move(NamedTuple):
    merit: float
    cost: float
    start: int
    end: int


class _Selection:
    """Works in whole frames, so that every cut is exact."""

    def __init__(self, analysis: Analysis, settings: Settings) -> None:
        source = analysis.source
        self._request = request = make_request(
            settings, source.name, source.duration, source.cut_step
        )
        self._step = step = float(source.cut_step)
        self._costs = cut_costs(analysis, len(request.is_open))
        self._is_free = request.is_open.copy()
        self._remaining = request.budget
        self._may_touch = request.longest >= len(request.is_open)
        self.pieces: list[tuple[int, int]] = []

        # A longer reel can afford longer pieces, and is easier to follow with them.
        usual_seconds = np.clip(0.45 * np.sqrt(request.budget * step), *_PIECE_SECONDS_RANGE)
        longest = min(request.longest, request.budget)
        self._usual = int(np.clip(usual_seconds / step, request.shortest, longest))
        self._jump_cost = _JUMP_COST * self._usual * step
        self._worth = Worth(
            analysis,
            settings,
            piece_seconds=self._usual * step,
            reel_seconds=request.budget * step,
            open_seconds=int(request.is_open.sum()) * step,
        )
        is_all_wanted = request.budget >= request.is_open.sum() and not settings.longest_piece
        for start, end in runs(request.is_open if is_all_wanted else request.is_kept).tolist():
            self._take(start, end)

    def add_pieces(self) -> None:
        starts, ends = self._usable(*self._candidates())
        while len(starts):
            # Ranking every span for every piece is slow, and few change rank in a few steps.
            merits = self._merits(starts, ends, self._cost_of(starts, ends))
            best = np.sort(np.argpartition(-merits, min(_SHORTLIST, len(merits) - 1))[:_SHORTLIST])
            shortlist = starts[best], ends[best]
            for _ in range(self._remaining // (_PIECES_PER_RANKING * self._usual) + 1):
                if not len(shortlist[0]):
                    break
                move = self._best(*shortlist, self._cost_of(*shortlist))
                is_nearly_full = self._remaining < _LONGEST_CANDIDATE * self._usual
                if (
                    is_nearly_full
                    and self.pieces
                    and (move.cost >= FLASH or self._is_outdone(move))
                ):
                    return
                self._take(move.start, move.end)
                shortlist = self._usable(*shortlist)
            starts, ends = self._usable(starts, ends)

    def fill_up(self) -> None:
        """Lengthen pieces until the reel is long enough; with a bad cut, only if it must."""
        tolerance = self._request.tolerance
        while self._remaining > tolerance // 3 or not self.pieces:
            move = max(self._extensions(), default=None)
            if (
                self.pieces
                and self._remaining <= tolerance
                and (not move or move.cost >= FLASH / 2)
            ):
                return
            if move:
                self._take(move.start, move.end)
            else:
                start, end = max(runs(self._is_free).tolist(), key=lambda gap: gap[1] - gap[0])
                room = end - start - 2 * (end - start > 2)
                length = min(room, self._remaining, self._request.longest)
                start += (end - start - length) // 2
                self._take(start, start + length)

    def _is_outdone(self, move: _Move) -> bool:
        """The last gap may take only a poor new piece, where lengthening a good one does better."""
        return any(
            extension.merit > _OUTDOING * abs(move.merit) for extension in self._extensions()
        )

    def _candidates(self) -> tuple[Integers, Integers]:
        """Every span from a good start to a good end, of a fitting length."""
        request = self._request
        longest = min(round(_LONGEST_CANDIDATE * self._usual), request.longest)
        starts, ends = self._good_cuts(self._costs.start), self._good_cuts(self._costs.end)
        first = np.searchsorted(ends, starts + request.shortest)
        counts = np.searchsorted(ends, starts + longest, side="right") - first
        places = np.arange(counts.sum()) + np.repeat(first + counts - np.cumsum(counts), counts)
        # One span of the usual length from each start, in case no good end is in reach.
        starts, ends = (
            np.r_[np.repeat(starts, counts), starts],
            np.r_[ends[places], starts + self._usual],
        )
        closed_before = np.r_[0, np.cumsum(~request.is_open)]
        is_inside = ends < len(closed_before)
        starts, ends = starts[is_inside], ends[is_inside]
        is_open = closed_before[starts] == closed_before[ends]
        return starts[is_open], ends[is_open]

    def _good_cuts(self, costs: Floats) -> Integers:
        width = max(round(_CUT_SPACING_SECONDS / self._step), 1)
        groups = np.pad(costs, (0, -len(costs) % width), constant_values=np.inf).reshape(-1, width)
        cheapest = np.arange(len(groups)) * width + groups.argmin(axis=1)
        return np.union1d(cheapest, runs(self._request.is_open).ravel())

    def _usable(self, starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
        """The spans that still fit, and that keep their distance from the pieces or touch them."""
        far = 2 * len(self._is_free) + _SHORTEST_GAP_SECONDS / self._step
        taken_starts, taken_ends = np.array([(-far, -far), *self.pieces, (far, far)]).T
        following = np.searchsorted(taken_ends, starts, side="right")
        is_usable = ends - starts <= self._remaining
        for gap in (starts - taken_ends[following - 1], taken_starts[following] - ends):
            is_usable &= (gap * self._step >= _SHORTEST_GAP_SECONDS) | (gap == 0) & self._may_touch
        return starts[is_usable], ends[is_usable]

    def _cost_of(self, starts: Integers, ends: Integers) -> Floats:
        return np.asarray(self._costs.start[starts] + self._costs.end[ends] + self._jump_cost)

    def _extensions(self) -> Iterator[_Move]:
        """The best way to move each edge outwards."""
        for start, end in self.pieces:
            reach = min(self._remaining, self._request.longest - (end - start))
            if reach <= 0:
                continue
            for edge, direction, costs in (
                (start, -1, self._costs.start),
                (end, 1, self._costs.end),
            ):
                beyond = self._is_free[edge:] if direction > 0 else self._is_free[:edge][::-1]
                beyond = beyond[: reach + round(FLASH_SECONDS / self._step)]
                room = len(beyond) if beyond.all() else int(beyond.argmin())
                if room < len(beyond) and not self._may_touch:
                    room -= 1  # or two pieces would join into one that is too long
                if room <= 0:
                    continue
                most = min(room, reach)
                lengths = np.arange(min(max(self._usual // 4, 1), most), most + 1)
                edges = edge + direction * lengths
                cost = costs[edges] - costs[edge]
                if room < len(beyond):
                    cost += FLASH * (
                        (lengths < room) & ((room - lengths) * self._step < FLASH_SECONDS)
                    )
                yield self._best(np.minimum(edges, edge), np.maximum(edges, edge), cost)

    def _merits(self, starts: Integers, ends: Integers, costs: Floats) -> Floats:
        # A bad cut is as bad in a long piece as in a short one.
        lengths = np.where(
            costs >= FLASH, np.minimum(ends - starts, self._request.shortest), ends - starts
        )
        return np.asarray(self._worth.between(starts, ends) / (ends - starts) - costs / lengths)

    def _best(self, starts: Integers, ends: Integers, costs: Floats) -> _Move:
        merits = self._merits(starts, ends, costs)
        best = merits.argmax()
        return _Move(float(merits[best]), float(costs[best]), int(starts[best]), int(ends[best]))

    def _take(self, start: int, end: int) -> None:
        self._is_free[start:end] = False
        self._remaining -= end - start
        self._worth.take(start, end)
        for other in [piece for piece in self.pieces if piece[1] == start or piece[0] == end]:
            self.pieces.remove(other)
            start, end = min(start, other[0]), max(end, other[1])
        insort(self.pieces, (start, end))
