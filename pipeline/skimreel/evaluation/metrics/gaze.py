"""Saliency maps against fixations, as defined by Bylinskii et al. (2019).

`looked` holds the map's value at each fixation; `density` is the blurred map of fixations.
"""

import numpy as np

from skimreel.arrays import Floats, correlation
from skimreel.scaling import resized

_EPSILON = 2.2204e-16
_EMD_COLUMNS = 20


def cc(density: Floats, saliency: Floats) -> float:
    return correlation(as_shares(density) * density.size, as_shares(saliency) * density.size)


def nss(looked: Floats, saliency: Floats) -> float:
    return float((looked.mean() - saliency.mean()) / max(saliency.std(), _EPSILON))


def auc_judd(looked: Floats, saliency: Floats) -> float:
    """With thresholds only at the fixated values."""
    thresholds = np.unique(looked)[::-1]
    hits, area = (
        np.r_[0, 1 - np.searchsorted(np.sort(values), thresholds) / len(values), 1]
        for values in (looked, saliency.ravel())
    )
    return float(np.trapezoid(hits, area))


def similarity(density: Floats, saliency: Floats) -> float:
    return float(np.minimum(as_shares(density), as_shares(saliency)).sum())


def kl_divergence(density: Floats, saliency: Floats) -> float:
    truth, guess = as_shares(density), as_shares(saliency)
    return float((truth * np.log(_EPSILON + truth / (guess + _EPSILON))).sum())


def information_gain(looked: Floats, baseline_looked: Floats) -> float:
    """In bits for each fixation. Both are values of maps that sum to one."""
    return float(np.log2((looked + _EPSILON) / (baseline_looked + _EPSILON)).mean())


def earth_movers_distance(density: Floats, saliency: Floats) -> float:
    """As a share of the picture's width, on a grid of 20 columns."""
    import ot

    shape = max(round(_EMD_COLUMNS * density.shape[0] / density.shape[1]), 1), _EMD_COLUMNS
    places = np.indices(shape).reshape(2, -1).T / _EMD_COLUMNS
    masses = [as_shares(resized(each, shape)).ravel() for each in (density, saliency)]
    return float(ot.emd2(*masses, ot.dist(places, metric="euclidean")))


def as_shares(values: Floats) -> Floats:
    """A map of zeros says nothing, as a flat one does."""
    positive = values.astype(float) - min(values.min(), 0)
    return positive / positive.sum() if positive.any() else np.full(values.shape, 1 / values.size)
