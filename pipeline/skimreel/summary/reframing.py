"""Moving a crop as a camera operator would."""

import numpy as np

from skimreel.arrays import Floats

_POSITIONS = 49
_PLATEAU = 0.85  # of half the crop: a subject within this of the middle needs no move
_CENTRING = 0.1  # the little that is gained, even there, by centring it
_COMPOSITION = 0.3  # of two subjects, the one that was framed nearer the middle matters more
_CUTTING_COST = 0.5
_SUBJECT_REACH = 0.09  # of the crop, beyond the place that is looked at
# In seconds of holding all the gaze, for a move of one crop's width.
_MOVE_COST = 0.35
_HURRY_COST = 0.1  # times the square of the speed, for each second
_EASING_SECONDS = 0.3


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
    worth = np.interp(avoidable, (0, _PLATEAU, 1), (1, 1 - _CENTRING, 0)) * (off_centre <= 1)
    # Gaze that an edge cuts through counts against the crop, so two half subjects lose to a whole
    # one. The picture's own edges cut nothing.
    for inner_edges, rows in ((starts[1:], worth[1:]), (starts[:-1] + extent, worth[:-1])):
        apart = (cells - inner_edges[:, None]) / (_SUBJECT_REACH * extent)
        rows -= _CUTTING_COST * np.exp(-0.5 * np.square(apart))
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
