"""Choosing frames or events from scores as the benchmarks do, and matching them with people's."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from skimreel.arrays import Flags, Floats
from skimreel.records import CURVE_RATE, Span
from skimreel.saliency.series import runs

LEAST_OVERLAP = 0.3  # intersection over union

_MEDIAN_STEPS = 41
_SHORTEST_RUN_STEPS, _SHORTEST_GAP_STEPS = CURVE_RATE // 2, CURVE_RATE // 2


def precision_recall_f(hits: float, chosen: float, wanted: float) -> tuple[float, float, float]:
    """Choosing nothing has no precision, and is perfect only if nothing is wanted."""
    return (
        hits / chosen if chosen else float(not wanted),
        hits / wanted if wanted else np.nan,
        2 * hits / (chosen + wanted) if chosen + wanted else 1,
    )


def frame_scores(is_wanted: Flags, is_chosen: Flags) -> tuple[float, float, float]:
    return precision_recall_f((is_wanted & is_chosen).sum(), is_chosen.sum(), is_wanted.sum())


def event_scores(wanted: Sequence[Span], found: Sequence[Span]) -> tuple[float, float, float]:
    """Each event matches at most one. In each list, spans are in order and do not overlap."""
    hits = place = 0
    for span in wanted:
        while place < len(found) and found[place].start < span.end:
            other, overlap = found[place], span.overlap(found[place])
            if overlap >= LEAST_OVERLAP * (span.seconds + other.seconds - overlap):
                hits, place = hits + 1, place + 1
                break
            if other.end > span.end:
                break
            place += 1
    return precision_recall_f(hits, len(found), len(wanted))


def skim(scores: Floats, share: float) -> Flags:
    """COGNIMUSE's: median-filter, keep the top share, drop very short runs, join near ones."""
    padded = np.pad(scores, _MEDIAN_STEPS // 2, "edge")
    filtered = np.median(sliding_window_view(padded, _MEDIAN_STEPS), axis=1)
    is_kept = np.zeros(len(scores), bool)
    is_kept[np.argsort(-filtered, kind="stable")[: round(share * len(scores))]] = True
    for first, last in runs(is_kept):
        is_kept[first:last] = last - first >= _SHORTEST_RUN_STEPS
    for first, last in runs(~is_kept):
        if first and last < len(scores):
            is_kept[first:last] = last - first < _SHORTEST_GAP_STEPS
    return is_kept


def key_shots(scores: Floats, shot_steps: int, share: float) -> Flags:
    """The best shots that fit into a share. They are equally long, so the knapsack is a ranking."""
    shots = np.arange(len(scores)) // shot_steps
    lengths = np.bincount(shots)
    order = np.argsort(-np.bincount(shots, scores) / lengths, kind="stable")
    return np.isin(shots, order[np.cumsum(lengths[order]) <= share * len(scores)])
