"""SumMe (Gygli et al., 2014): the summaries that 15 to 18 people made of each of 25 videos."""

from pathlib import Path

import numpy as np

from skimreel.errors import SkimreelError
from skimreel.evaluation import matlab
from skimreel.evaluation.labelled import Labelled, videos_below
from skimreel.evaluation.options import EvaluationSettings
from skimreel.evaluation.ratings import evaluate_ratings
from skimreel.evaluation.report import Report
from skimreel.folders import find_below
from skimreel.progress import Progress


def read(root: Path, settings: EvaluationSettings) -> list[Labelled]:
    paths, videos = videos_below(root, settings), []
    for path in sorted(find_below(root, "GT").glob("*.mat")):
        with matlab.variables(path) as variables:
            scores = variables["user_score"]
            choices = (scores.reshape(len(scores), -1).T > 0).astype(np.float32)
            video = paths.find(path.stem)
            videos.append(Labelled(path.stem, video, {"fused": choices}, float(variables["FPS"])))
    if not videos:
        raise SkimreelError(f"{root}: its GT folder has no label files")
    return videos


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    return evaluate_ratings(read(root, settings), settings, progress, are_choices=True)
