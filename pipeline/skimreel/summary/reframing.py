"""Moving a crop as a camera operator would, and finding the bars that it must leave out."""

import numpy as np

from skimreel.arrays import Floats, Pixels

_POSITIONS = 49
_PLATEAU = 0.85  # of half the crop: a subject within this of the middle needs no move
_CENTRING = 0.1  # the little that is gained, even there, by centring it
_COMPOSITION = 0.3  # of two subjects, the one that was framed nearer the middle matters more
# In seconds of holding all the gaze, for a move of one crop's width.
_MOVE_COST = 0.35
_HURRY_COST = 0.1  # times the square of the speed, for each second
_EASING_SECONDS = 0.3

_BLACK_LEVEL = 22
_LIT_IN_A_BAR = 0.02, 0.3  # the share of lit pixels: in a bare bar, and in one with subtitles
_LIT_BESIDE_A_BAR = 0.5
_WIDEST_BARS = 0.8


def crop_path(profiles: Floats, seconds_apart: float, extent: float) -> Floats:
    """Where the crop starts at each sample of one shot, as a share of the picture.

    Each row of `profiles` is the gaze along the axis on which the crop can move, and `extent` is
    the share of that axis which the crop covers.
    """
    starts = np.linspace(0, 1 - extent, _POSITIONS)
    cells = (np.arange(profiles.shape[1]) + 0.5) / profiles.shape[1]
    # The crop can come no closer to what lies near the picture's edge.
    reachable = cells.clip(extent / 2, 1 - extent / 2)
    off_centre, avoidable = (
        np.abs(c - starts[:, None] - extent / 2) * 2 / extent for c in (cells, reachable)
    )
    # Gaze at the crop's edge counts for little, so two half subjects lose to a whole one.
    worth = np.interp(avoidable, (0, _PLATEAU, 1), (1, 1 - _CENTRING, 0)) * (off_centre <= 1)
    profiles = profiles * np.exp(-0.5 * np.square((cells - 0.5) / _COMPOSITION))
    gains = profiles / profiles.sum(axis=1, keepdims=True) @ worth.T * seconds_apart

    moves = np.abs(starts[:, None] - starts) / extent
    costs = _MOVE_COST * moves + _HURRY_COST * moves**2 / seconds_apart
    totals, came_from = gains[0], []
    for gain in gains[1:]:
        options = totals - costs
        came_from.append(options.argmax(axis=1))
        totals = options.max(axis=1) + gain
    path = [int(totals.argmax())]
    for step in reversed(came_from):
        path.append(step[path[-1]])
    return np.asarray(starts[path[::-1]])


def eased(path: Floats, times: Floats, seconds: float) -> float:
    """The place at any time. Moves start and stop gently, and a hold stays exactly still."""
    first, last = np.searchsorted(times, seconds + np.array([-3, 3]) * _EASING_SECONDS)
    near = slice(min(first, len(times) - 1), max(last, 1))
    weights = np.exp(-0.5 * np.square((times[near] - seconds) / _EASING_SECONDS)) + 1e-9
    return float(np.average(path[near], weights=weights))


def lit_shares(frame: Pixels) -> tuple[Floats, Floats]:
    """Of each column, and of each row."""
    is_lit = np.maximum(np.maximum(frame[..., 0], frame[..., 1]), frame[..., 2]) > _BLACK_LEVEL
    return is_lit.mean(axis=0), is_lit.mean(axis=1)


def bar_shares(lit: Floats) -> tuple[float, float]:
    """How much of an axis the black bars at its two ends take.

    Unlike a dark scene, they have sharp edges. Subtitles may lie in one of two equal bars.
    """
    sides = lit, lit[::-1]
    first, last = widths = [int((side > _LIT_IN_A_BAR[0]).argmax()) for side in sides]
    is_dark = max(side[: max(widths)].sum() for side in sides) < _LIT_IN_A_BAR[1] * max(widths)
    if is_dark:
        first = last = max(widths)
    if not min(first, last) or first + last > _WIDEST_BARS * len(lit):
        return 0, 0
    edges = lit[first + 1], lit[-last - 2]
    is_sharp = (max if is_dark else min)(edges) > _LIT_BESIDE_A_BAR
    # The first lit cell may be partly bar.
    return ((first + 1) / len(lit), (last + 1) / len(lit)) if is_sharp else (0, 0)
