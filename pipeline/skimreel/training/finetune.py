"""Fitting the importance and fusion heads to labelled videos, on the networks' frozen features.

Both heads are linear, so they are solved for directly, without torch or the training loop.
"""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from skimreel.analysis import resolved
from skimreel.arrays import Floats, logistic
from skimreel.evaluation.curves import Analysed, analysed
from skimreel.evaluation.options import EvaluationSettings
from skimreel.evaluation.report import SCORED, Report
from skimreel.model import Head, Model, Tuning
from skimreel.records import CURVE_RATE, Layer
from skimreel.saliency import tuning
from skimreel.saliency.curves import cue_layers, make_curves
from skimreel.training.corpus import agreement, fold_count, targets, videos_in
from skimreel.training.recipe import FinetuneRecipe

_ROWS_PER_SECOND = 2
_MOST_ROWS = 30_000
_COMPONENTS = 96  # of each kind of feature
_PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1)  # as shares of each kind's total variance
_VIDEO_MEAN_KEPT = 0.3  # what sets a whole video apart says little about its highlights
_INNER_FOLDS = 5
_LOGISTIC_PENALTY = 0.0005

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sampled:
    source: Analysed
    layers: dict[str, Floats]
    times: Floats
    targets: Floats

    def rows(self, inputs: Mapping[str, tuning.Input], widths: Mapping[str, int]) -> Floats:
        blocks = []
        for name, width in widths.items():
            rows, rate = inputs.get(name, tuning.Input(np.zeros((1, width), np.float32), 0))
            blocks.append(rows[np.minimum(self.times * rate, len(rows) - 1).astype(int)])
        return np.hstack(blocks)


def finetune(recipe: FinetuneRecipe, root: Path) -> tuple[Model, Report]:
    base, layer = Model.load(recipe.base), recipe.data.layer
    settings = resolved(EvaluationSettings(model=recipe.base, semantic=recipe.semantic))
    labelled = videos_in(recipe.data, root)
    analyses = list(
        analysed(
            labelled, settings, lambda _, n, total: _log.info("analysing %d of %d", n + 1, total)
        )
    )
    rate = min(_ROWS_PER_SECOND, _MOST_ROWS / sum(a.analysis.source.duration for a in analyses))
    videos = [_sampled(each, layer, rate) for each in analyses]

    report, folds = Report(), fold_count(recipe.folds, labelled)
    for fold in range(folds):
        _log.info("fold %d of %d", fold + 1, folds)
        heads = _fitted([video for n, video in enumerate(videos) if n % folds != fold])
        manifest = base.manifest.model_copy(update={"tuning": heads})
        for each in analyses[fold::folds]:
            tuned = make_curves(replace(each.evidence, manifest=manifest), settings)
            for system, curves in ((SCORED, tuned), ("default", each.analysis.curves)):
                scores = each.at_labels(curves.fused, layer)
                report.add(each.video.name, system, agreement(each.video, layer, scores))
    return Model(base.manifest.model_copy(update={"tuning": _fitted(videos)}), base.graphs), report


def _sampled(video: Analysed, layer: Layer, rate: float) -> _Sampled:
    times = video.video.times(layer, video.analysis.source.duration)
    every = slice(None, None, max(round(video.video.rate / rate), 1))
    return _Sampled(
        video, cue_layers(video.evidence), times[every], targets(video.video, layer)[every]
    )


def _fitted(videos: list[_Sampled]) -> Tuning:
    truth = np.concatenate([video.targets for video in videos])
    features = [tuning.features(video.source.evidence) for video in videos]
    widths = _widths(features)
    rows = [video.rows(inputs, widths) for video, inputs in zip(videos, features, strict=True)]
    weights, unseen = _ridge(rows, [video.targets for video in videos], widths)
    (slope,), bias = _logistic_regression(unseen[:, None], truth)
    importance = _head(slope * weights, bias, widths)

    # The fusion head must learn how good importance is on videos that it was not fitted to.
    curves = []
    for video, logits in zip(
        videos, np.split(slope * unseen + bias, np.cumsum([len(r) for r in rows])), strict=False
    ):
        steps = (np.arange(video.source.evidence.length) + 0.5) / CURVE_RATE
        curves.append(tuning.curves(video.layers, logistic(np.interp(steps, video.times, logits))))
    widths = _widths(curves)
    stacked = np.vstack([video.rows(c, widths) for video, c in zip(videos, curves, strict=True)])
    return Tuning(
        importance=importance, fusion=_head(*_logistic_regression(stacked, truth), widths)
    )


def _widths(inputs: Iterable[Mapping[str, tuning.Input]]) -> dict[str, int]:
    return {name: each.rows.shape[1] for own in inputs for name, each in own.items()}


def _head(weights: Floats, bias: float, widths: Mapping[str, int]) -> Head:
    parts = np.split(weights, np.cumsum(list(widths.values())))
    return Head(weights={n: p.tolist() for n, p in zip(widths, parts, strict=False)}, bias=bias)


def _ridge(
    rows: list[Floats], truths: list[Floats], widths: Mapping[str, int]
) -> tuple[Floats, Floats]:
    """The weights, and each row's score by weights that were fitted without its video."""
    plain, y = np.vstack(rows), np.concatenate([t - t.mean() for t in truths])
    mean = plain.mean(axis=0)
    within = np.vstack([r - mean - (1 - _VIDEO_MEAN_KEPT) * (r.mean(axis=0) - mean) for r in rows])
    basis = _principal_axes(within, widths)
    x, centred = (within @ basis).astype(float), (plain - mean) @ basis
    groups = np.repeat(np.arange(len(rows)), [len(r) for r in rows]) % _INNER_FOLDS
    if len(rows) == 1:
        groups = np.arange(len(y)) * _INNER_FOLDS // len(y)
    sums = {
        g: (x[groups == g].T @ x[groups == g], x[groups == g].T @ y[groups == g])
        for g in set(groups)
    }
    gram, moments = x.T @ x, x.T @ y

    def solved(penalty: float, without: int | None = None) -> Floats:
        own_gram, own_moments = sums.get(without, (0, 0))
        ridge = penalty * len(y) * np.eye(len(gram))
        return np.linalg.solve(gram - own_gram + ridge, moments - own_moments)

    def unseen(penalty: float, inputs: Floats) -> Floats:
        scores = np.zeros(len(y))
        for group in sums:
            scores[groups == group] = inputs[groups == group] @ solved(penalty, group)
        return scores

    best = min(_PENALTIES, key=lambda penalty: np.square(unseen(penalty, x) - y).mean())
    weights = basis @ solved(best)
    return weights, unseen(best, centred) + mean @ weights


def _principal_axes(rows: Floats, widths: Mapping[str, int]) -> Floats:
    """For each kind of feature apart, scaled so that the kinds start with equal say."""
    axes, first = [], 0
    for width in widths.values():
        block = rows[:, first : first + width]
        variances, vectors = np.linalg.eigh(block.T @ block / len(block))
        kept = vectors[:, -_COMPONENTS:] / np.sqrt(variances.sum() + 1e-6)
        axes.append(np.pad(kept, ((first, rows.shape[1] - first - width), (0, 0))))
        first += width
    return np.hstack(axes)


def _logistic_regression(inputs: Floats, truth: Floats) -> tuple[Floats, float]:
    """By Newton's method. The penalty keeps scores off 0 and 1, where they could not be ranked."""
    x = np.c_[inputs - inputs.mean(axis=0), np.ones(len(inputs))]
    weights, ridge = np.zeros(x.shape[1]), _LOGISTIC_PENALTY * len(x) * np.eye(x.shape[1])
    for _ in range(12):
        scores = logistic(x @ weights)
        curvature = x.T * (scores * (1 - scores)) @ x + ridge
        weights -= np.linalg.solve(curvature, x.T @ (scores - truth) + ridge @ weights)
    return weights[:-1], float(weights[-1] - inputs.mean(axis=0) @ weights[:-1])
