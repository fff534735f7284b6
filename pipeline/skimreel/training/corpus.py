"""Finding which corpus a folder holds, and splitting its videos into folds."""

import warnings
from pathlib import Path

import numpy as np

from skimreel import plugins
from skimreel.arrays import Floats
from skimreel.errors import SkimreelError, SkimreelWarning
from skimreel.evaluation.labelled import Labelled
from skimreel.evaluation.metrics.ranking import auc, rho
from skimreel.evaluation.options import DATASETS, EvaluationSettings
from skimreel.records import Layer
from skimreel.training.recipe import Data

_MARKS = {
    "tvsum": "ydata-tvsum50.mat",
    "cognimuse": "Labs_*_IF23.mat",
    "hevc33": "video_database.mat",
    "osie": "fixations.mat",
    "esc50": "esc50.csv",
    "summe": "GT/*.mat",
}
_USUAL_FOLDS = 5
_SALIENT_SHARE = 0.2


def corpus_in(data: Data, root: Path) -> tuple[str, Path]:
    folder = root / data.folder
    if not folder.is_dir():
        raise SkimreelError(f"{folder}: there is no such folder")
    marked = (name for name, mark in _MARKS.items() if any(folder.rglob(mark)))
    return data.corpus or next(marked, "spans"), folder


def videos_in(data: Data, root: Path) -> list[Labelled]:
    """Those that were found, and have labels for the recipe's layer."""
    name, folder = corpus_in(data, root)
    if name in ("hevc33", "osie", "esc50"):
        raise SkimreelError(f"{folder}: {name} has no labels of highlights")
    settings = EvaluationSettings(
        part=data.part, videos=data.videos and root / data.videos, films=data.films
    )
    videos = plugins.load(DATASETS, name).read(folder, settings)
    usable = [video for video in videos if video.path and data.layer in video.ratings]
    if skipped := [
        video.name for video in videos if not (video.path and data.layer in video.ratings)
    ]:
        message = f"{folder}: left out, for lack of labels or of the video: {', '.join(skipped)}"
        warnings.warn(message, SkimreelWarning, stacklevel=2)
    if (count := sum(bool(np.ptp(video.ratings[data.layer])) for video in usable)) < 2:
        raise SkimreelError(
            f"{folder}: training needs two videos in which some parts are labelled and others are"
            f" not, so that one can be held out; it has {count}"
        )
    return usable


def fold_count(asked: int | None, videos: list[Labelled]) -> int:
    """Video n is in fold n % count. COGNIMUSE leaves one film out."""
    return min(asked or (len(videos) if videos[0].timing else _USUAL_FOLDS), len(videos))


def targets(video: Labelled, layer: Layer) -> Floats:
    """From 0 to 1 for each step. Grades compare the parts of a video, so they are ranked."""
    mean: Floats = video.ratings[layer].mean(axis=0)
    if len(video.ratings[layer]) == 1:
        return mean
    ordered = np.sort(mean)
    return (
        (np.searchsorted(ordered, mean) + np.searchsorted(ordered, mean, "right")) / 2 / len(mean)
    )


def agreement(video: Labelled, layer: Layer, scores: Floats) -> dict[str, float]:
    ratings = video.ratings[layer]
    figures = {"auc": auc(targets(video, layer) > 1 - _SALIENT_SHARE, scores)}
    return figures | ({"rho": rho(ratings, scores)} if len(ratings) > 1 else {})
