"""Joining saliency curves by the rules of the COGNIMUSE papers."""

from collections.abc import Sequence

import numpy as np

from skimreel.arrays import Floats
from skimreel.settings import FusionRule

_LEAST_VARIANCE = 0.005  # or a flat curve, which says nothing, would get all the weight


def fuse(curves: Sequence[Floats], weights: Sequence[float], rule: FusionRule) -> Floats:
    """One curve from several. A curve drops out wherever it is NaN; one must be present."""
    stack = np.stack(curves)
    if rule == "min":
        return np.asarray(np.nanmin(stack, axis=0))
    if rule == "max":
        return np.asarray(np.nanmax(stack, axis=0))
    strengths = np.array(weights)
    if rule == "inverse-variance":
        strengths = 1 / np.maximum(np.nanvar(stack, axis=1), _LEAST_VARIANCE)
    present = strengths[:, None] * np.isfinite(stack)
    if rule == "weighted-min":
        # Dubois and Prade's: the lighter a curve is, the less far it can pull the result down.
        floors = 1 - present / present.max(axis=0)
        return np.asarray(np.nanmin(np.maximum(stack, floors), axis=0))
    return np.asarray((np.nan_to_num(stack) * present).sum(axis=0) / present.sum(axis=0))
