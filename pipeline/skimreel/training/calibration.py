"""Choosing the score from which a label is shown."""

import numpy as np

from skimreel.arrays import Flags, Floats

_FEWEST_EXAMPLES = 5


def reliable_threshold(
    scores: Floats, is_right: Flags, precision: float, *, lowest: float
) -> float | None:
    """The lowest score from which a label is right often enough, or None if there is none."""
    order = np.argsort(-scores)
    counts = np.arange(1, len(scores) + 1)
    is_reliable = np.cumsum(is_right[order]) / counts >= precision
    usable = is_reliable & (counts >= _FEWEST_EXAMPLES) & (scores[order] >= lowest)
    return round(float(scores[order][usable][-1]), 3) if usable.any() else None
