"""How well scores put the chosen before the others, or follow people's ratings.

A figure that is undefined, such as the AUC of labels that are all alike, is NaN.
"""

import numpy as np

from skimreel.arrays import Flags, Floats


def auc(is_chosen: Flags, scores: Floats) -> float:
    return auc_between(scores[is_chosen], scores[~is_chosen])


def auc_between(positives: Floats, negatives: Floats) -> float:
    """The chance that a positive scores above a negative. A tie counts half."""
    if not len(positives) or not len(negatives):
        return np.nan
    ordered = np.sort(negatives)
    below = np.searchsorted(ordered, positives) + np.searchsorted(ordered, positives, "right")
    return float(below.mean() / 2 / len(negatives))


def threshold_curves(is_chosen: Flags, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """The false positive rate, the recall and the precision, at each distinct score downwards."""
    order = np.argsort(-scores)
    lasts = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(is_chosen[order])[lasts]
    false_rate = (lasts + 1 - hits) / max((~is_chosen).sum(), 1)
    return false_rate, hits / max(is_chosen.sum(), 1), hits / (lasts + 1)


def rho(ratings: Floats, scores: Floats) -> float:
    """Spearman's, averaged over the rows of ratings. Scores that are all equal get 0."""
    from scipy.stats import rankdata

    ranks = rankdata(np.vstack([ratings, scores]), axis=1) - (len(scores) + 1) / 2
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    return float((ranks[:-1] @ ranks[-1]).mean())


def tau(ratings: Floats, scores: Floats) -> float:
    """Kendall's tau-b, likewise."""
    from scipy.stats import kendalltau

    return float(np.nan_to_num([kendalltau(row, scores).statistic for row in ratings]).mean())
