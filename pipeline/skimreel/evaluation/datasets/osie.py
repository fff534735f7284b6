"""OSIE (Xu et al., 2014): the gaze of 15 viewers on 700 photographs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skimreel.evaluation import matlab
from skimreel.evaluation.fixations import Fixations
from skimreel.evaluation.looking import View, evaluate_gaze
from skimreel.evaluation.maps import MapSource
from skimreel.evaluation.options import EvaluationSettings, Part, part_of
from skimreel.evaluation.report import SCORED, Report
from skimreel.folders import find_below
from skimreel.progress import Progress

_SIZE = (800, 600)
_FIRST_TEST_PICTURE = "1501.jpg"


@dataclass(frozen=True)
class Photo:
    path: Path
    fixations: Fixations


def read(root: Path, part: Part | None) -> list[Photo]:
    photos = []
    with matlab.variables(find_below(root, "fixations.mat")) as variables:
        folder = find_below(root, "stimuli")
        for record in variables["fixations"]:
            points = [np.c_[viewer["fix_x"], viewer["fix_y"]] for viewer in record["subjects"]]
            viewers = np.repeat(np.arange(len(points)), [len(each) for each in points])
            fixations = Fixations((np.concatenate(points) - 0.5) / _SIZE, viewers)
            photos.append(Photo(folder / record["img"], fixations.inside()))
    return part_of(photos, [photo.path.name >= _FIRST_TEST_PICTURE for photo in photos], part)


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    photos, source = read(root, settings.part), MapSource(settings, "gaze")

    def views() -> Iterator[tuple[str, list[View]]]:
        for done, photo in enumerate(photos):
            progress("Scoring", done, len(photos))
            yield (
                photo.path.stem,
                [View(_SIZE, photo.fixations, {SCORED: source.of_picture(photo.path)})],
            )

    return evaluate_gaze({photo.path.stem: photo.fixations.points for photo in photos}, views())
