"""COGNIMUSE (Zlatintsi et al., 2017): five layers of saliency labels on excerpts of films."""

import re
from collections import defaultdict
from pathlib import Path
from typing import get_args

import numpy as np

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError, UsageError
from skimreel.evaluation import matlab
from skimreel.evaluation.curves import Analysed, add_threshold_curves, candidates
from skimreel.evaluation.labelled import Labelled, videos_below
from skimreel.evaluation.metrics.ranking import auc
from skimreel.evaluation.metrics.skims import frame_scores, skim
from skimreel.evaluation.options import EvaluationSettings, FilmTiming
from skimreel.evaluation.report import SCORED, Report
from skimreel.export.cognimuse import LAYER_NAMES, VARIABLE
from skimreel.folders import files_below
from skimreel.progress import Progress
from skimreel.records import CURVE_RATE, LAYERS, Layer
from skimreel.saliency.curves import make_curves
from skimreel.settings import FusionRule

_SKIM_PERCENTS = (50, 33, 20)


def read(root: Path, settings: EvaluationSettings) -> list[Labelled]:
    layers = {token.casefold(): layer for layer, (_, token) in LAYER_NAMES.items()}
    pattern = re.compile(rf"Labs_(.+)_({'|'.join(layers)})_{VARIABLE}", re.IGNORECASE)
    films: dict[str, dict[Layer, Floats]] = defaultdict(dict)
    for path in files_below(root, (".mat",)):
        if name := pattern.fullmatch(path.stem):
            with matlab.variables(path) as variables:
                labels = np.asarray(variables[VARIABLE if VARIABLE in variables else "IF"], float)
                films[name[1]][layers[name[2].casefold()]] = labels.reshape(1, -1)
    if not films:
        raise SkimreelError(f"{root}: no Labs_<FILM>_<LAYER>_{VARIABLE}.mat is in it or below it")
    timings = {film.casefold(): timing for film, timing in settings.films.items()}
    if unknown := timings.keys() - {film.casefold() for film in films}:
        raise UsageError(f"films: there are no labels for {', '.join(sorted(unknown)).upper()}")
    paths = videos_below(root, settings)
    return [
        Labelled(
            film,
            paths.find(film),
            labels,
            CURVE_RATE,
            timing=timings.get(film.casefold(), FilmTiming()),
        )
        for film, labels in sorted(films.items())
    ]


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    report = Report()
    for candidate in candidates(read(root, settings), settings, report, progress):
        film = candidate.video
        for layer in LAYERS:
            if layer not in film.ratings:
                report.missing.append(f"{film.name}: no {LAYER_NAMES[layer][0]} labels")
                continue
            is_salient, curves = film.ratings[layer][0] > 0, candidate.curves(layer)
            if SCORED not in curves or is_salient.all() or not is_salient.any():
                cause = "its labels are all alike" if SCORED in curves else "the film has no sound"
                report.missing.append(f"{film.name}: no {layer} AUC, because {cause}")
                continue
            if layer == "fused" and isinstance(candidate, Analysed):
                curves |= _by_fusion_rule(candidate, settings)
            for system, scores in curves.items():
                figures = {f"auc_{layer}": auc(is_salient, scores)}
                if layer == "fused" and not system.startswith("rule"):
                    add_threshold_curves(report, system, is_salient, scores)
                    for percent in _SKIM_PERCENTS:
                        precision, recall, _ = frame_scores(is_salient, skim(scores, percent / 100))
                        figures |= {f"precision_{percent}": precision, f"recall_{percent}": recall}
                report.add(film.name, system, figures)
    return report


def _by_fusion_rule(film: Analysed, settings: EvaluationSettings) -> dict[str, Floats]:
    return {
        f"rule_{rule.replace('-', '_')}": film.at_labels(
            make_curves(film.evidence, settings.model_copy(update={"fusion": rule})).fused
        )
        for rule in get_args(FusionRule)
    }
