"""The protocol that the gaze corpora share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from skimreel.arrays import Floats
from skimreel.evaluation.curves import add_threshold_curves
from skimreel.evaluation.fixations import Fixations, density
from skimreel.evaluation.metrics import gaze
from skimreel.evaluation.metrics.ranking import auc_between
from skimreel.evaluation.report import Report
from skimreel.scaling import fitted_size, resized

_GRID_SIDE = 400
_SHUFFLED_FIXATIONS = 2000
_LAPSE_SHARE = 0.01  # of the raters' map is spread evenly: half of them never cover all the rest


@dataclass(frozen=True)
class View:
    """One picture or one moment, with a map from each system."""

    size: tuple[int, int]
    fixations: Fixations
    maps: dict[str, Floats]


def evaluate_gaze(points: dict[str, Floats], views: Iterable[tuple[str, Iterable[View]]]) -> Report:
    """`points` are all the fixations of each item, for the centre prior and the shuffled AUC."""
    report, rng = Report(), np.random.default_rng(0)
    for name, own in views:
        others = np.concatenate([v for k, v in points.items() if k != name] or [points[name]])
        shuffled, rows = rng.choice(others, _SHUFFLED_FIXATIONS), defaultdict(list)
        for view in own:
            for system, figures in _judged(view, shuffled, rng, report):
                rows[system].append(figures)
        for system, each in rows.items():
            report.add(name, system, {k: float(np.mean([f[k] for f in each])) for k in each[0]})
    return report


def _judged(
    view: View, shuffled: Floats, rng: np.random.Generator, report: Report
) -> Iterator[tuple[str, dict[str, float]]]:
    width, height = fitted_size(view.size, _GRID_SIDE)
    shape, aspect = (height, width), width / height
    across, down = (
        np.exp(-0.5 * np.square(((np.arange(n) + 0.5) / n - axis.mean()) / max(axis.std(), 0.01)))
        for n, axis in zip((width, height), shuffled.T, strict=True)
    )
    centre = gaze.as_shares(np.outer(down, across))
    maps = {name: resized(each, shape) for name, each in view.maps.items()}
    maps |= {"random": resized(rng.random((12, 16)), shape), "centre": centre}
    trials = [(name, each, view.fixations.points) for name, each in maps.items()]
    is_even = view.fixations.viewers % 2 == 0
    if is_even.any() and not is_even.all():
        half = density(view.fixations.points[is_even], shape, aspect)
        trials.append(("human", half + _LAPSE_SHARE * half.mean(), view.fixations.points[~is_even]))

    for system, values, points in trials:
        saliency, truth = gaze.as_shares(values), density(points, shape, aspect)
        looked, everywhere = _at(saliency, points), saliency.ravel()
        pooled = np.r_[looked, everywhere[::53]]
        add_threshold_curves(report, system, np.arange(len(pooled)) < len(looked), pooled)
        yield (
            system,
            {
                "cc": gaze.cc(truth, saliency),
                "nss": gaze.nss(looked, saliency),
                "auc_judd": gaze.auc_judd(looked, saliency),
                "auc_borji": auc_between(looked, everywhere),
                "auc_shuffled": auc_between(looked, _at(saliency, shuffled)),
                "sim": gaze.similarity(truth, saliency),
                "kl": gaze.kl_divergence(truth, saliency),
                "information_gain": gaze.information_gain(looked, _at(centre, points)),
                "emd": gaze.earth_movers_distance(truth, saliency),
            },
        )


def _at(values: Floats, points: Floats) -> Floats:
    columns, rows = (points * values.shape[::-1]).astype(int).T
    return np.asarray(values[rows, columns])
