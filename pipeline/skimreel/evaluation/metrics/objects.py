"""Saliency maps against masks of objects. Maps run from 0 to 1."""

from itertools import product

import numpy as np

from skimreel.arrays import Flags, Floats

_BETA_SQUARED = 0.3
_EPSILON = float(np.spacing(1))


def threshold_curves(mask: Flags, saliency: Floats) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F, at the 256 thresholds from the highest down."""
    levels = (saliency * 255).astype(np.uint8)
    hits, chosen = (
        np.bincount(v, minlength=256)[::-1].cumsum() for v in (levels[mask], levels.ravel())
    )
    precision, recall = hits / np.maximum(chosen, 1), hits / max(mask.sum(), 1)
    weighted = np.maximum(_BETA_SQUARED * precision + recall, _EPSILON)
    return precision, recall, (1 + _BETA_SQUARED) * precision * recall / weighted


def mean_absolute_error(mask: Flags, saliency: Floats) -> float:
    return float(np.abs(saliency - mask).mean())


def s_measure(mask: Flags, saliency: Floats) -> float:
    """Fan et al. (2017): half by how evenly each side is filled, half by structure in quadrants."""
    share = mask.mean()
    if share in (0, 1):
        return 1 - mean_absolute_error(mask, saliency)
    by_object = share * _evenness(saliency[mask]) + (1 - share) * _evenness(1 - saliency[~mask])
    centre = np.argwhere(mask).mean(axis=0).round().astype(int) + 1
    quadrants = product(*((slice(middle), slice(middle, None)) for middle in centre))
    by_region = sum(
        mask[part].size / mask.size * _structure(mask[part].astype(float), saliency[part])
        for part in quadrants
        if mask[part].size
    )
    return float(max((by_object + by_region) / 2, 0))


def _evenness(values: Floats) -> float:
    spread = values.std(ddof=1) if len(values) > 1 else 0
    return float(2 * values.mean() / (values.mean() ** 2 + 1 + spread + _EPSILON))


def _structure(first: Floats, second: Floats) -> float:
    a, b = first.mean(), second.mean()
    agreement = 4 * a * b * ((first - a) * (second - b)).mean()
    scale = (a**2 + b**2) * (first.var() + second.var())
    return float(agreement / (scale + _EPSILON)) if scale else 1
