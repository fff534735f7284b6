"""TVSum (Song et al., 2015): 20 people's ratings of every shot of 50 web videos."""

from pathlib import Path

from skimreel.evaluation import matlab
from skimreel.evaluation.labelled import Labelled, videos_below
from skimreel.evaluation.options import EvaluationSettings, part_of
from skimreel.evaluation.ratings import evaluate_ratings
from skimreel.evaluation.report import Report
from skimreel.folders import find_below
from skimreel.progress import Progress

_CATEGORIES = {
    "VT": "changing a tyre",
    "VU": "freeing a vehicle",
    "GA": "grooming an animal",
    "MS": "making a sandwich",
    "PK": "parkour",
    "PR": "parade",
    "FM": "flash mob",
    "BK": "beekeeping",
    "BT": "bike tricks",
    "DS": "dog show",
}


def read(root: Path, settings: EvaluationSettings) -> list[Labelled]:
    with matlab.group(find_below(root, "ydata-tvsum50.mat"), "tvsum50") as corpus:
        columns = [matlab.texts(corpus, name) for name in ("video", "title", "category")]
        ratings = matlab.cells(corpus, "user_anno")
        lengths = (length.item() for length in matlab.cells(corpus, "length"))
        rates = [scores.shape[1] / length for scores, length in zip(ratings, lengths, strict=True)]
    paths = videos_below(root, settings)
    videos = [
        Labelled(
            name,
            paths.find(name),
            {"fused": (scores - 1) / 4},
            rate,
            title,
            _CATEGORIES.get(category, category),
        )
        for name, title, category, scores, rate in zip(*columns, ratings, rates, strict=True)
    ]
    return part_of(
        videos, [bool(place % 2) for place in range(len(videos))], settings.part or "all"
    )


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    return evaluate_ratings(read(root, settings), settings, progress, are_choices=False)
