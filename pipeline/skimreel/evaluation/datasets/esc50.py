"""ESC-50 (Piczak, 2015): 2,000 sounds of five seconds, in 50 classes and five folds."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.documents import read_limited
from skimreel.errors import SkimreelError
from skimreel.evaluation.options import EvaluationSettings
from skimreel.evaluation.report import SCORED, Report
from skimreel.folders import find_below
from skimreel.graph import graph_of
from skimreel.limits import MAX_TABLE_BYTES
from skimreel.media.sound import read_recording
from skimreel.model import SAMPLE_RATE, Model
from skimreel.progress import Progress
from skimreel.saliency.listening import Listener
from skimreel.saliency.tags import sound_tags

TEST_FOLD = 5

_CLIP_SECONDS = 5
# The classes for which each of our labels is right.
_MATCHES = {
    "laughter": "laughing",
    "crying": "crying_baby",
    "applause": "clapping",
    "cough": "coughing sneezing",
    "breathing": "breathing snoring",
    "footsteps": "footsteps",
    "dog": "dog",
    "cat": "cat",
    "bird": "crow chirping_birds",
    "farm animal": "rooster pig cow hen sheep",
    "insects": "insects crickets",
    "frog": "frog",
    "wind": "wind",
    "rain": "rain thunderstorm",
    "thunder": "thunderstorm",
    "water": "sea_waves water_drops pouring_water toilet_flush",
    "fire": "crackling_fire",
    "explosion": "fireworks",
    "crash": "glass_breaking",
    "engine": "engine",
    "aircraft": "helicopter airplane",
    "train": "train",
    "horn": "car_horn",
    "siren": "siren",
    "alarm": "clock_alarm",
    "door": "door_wood_knock door_wood_creaks",
    "tools": "chainsaw hand_saw vacuum_cleaner",
    "typing": "keyboard_typing",
    "clock": "clock_tick",
    "bell": "church_bells",
}


@dataclass(frozen=True)
class Clip:
    path: Path
    fold: int
    category: str

    def seconds(self) -> Floats:
        samples = read_recording(self.path, SAMPLE_RATE)[: _CLIP_SECONDS * SAMPLE_RATE]
        return np.pad(samples, (0, _CLIP_SECONDS * SAMPLE_RATE - len(samples))).reshape(
            -1, SAMPLE_RATE
        )


def is_right(label: str, category: str) -> bool:
    return category in _MATCHES.get(label, "").split()


def read(root: Path) -> list[Clip]:
    table, folder = find_below(root, "esc50.csv"), find_below(root, "audio")
    try:
        rows = csv.DictReader(io.StringIO(read_limited(table, MAX_TABLE_BYTES)))
        return [Clip(folder / row["filename"], int(row["fold"]), row["category"]) for row in rows]
    except (KeyError, ValueError, TypeError) as error:
        raise SkimreelError(f"{table}: it is damaged, or not as published") from error


def evaluate(root: Path, settings: EvaluationSettings, progress: Progress) -> Report:
    """Each fold is classified by a linear probe that is fitted to the others."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    clips = [clip for clip in read(root) if settings.part != "dev" or clip.fold != TEST_FOLD]
    folds, classes = np.array([c.fold for c in clips]), np.array([c.category for c in clips])
    scored = sorted(set(folds)) if settings.part in ("all", "dev") else [max(folds)]
    model, report = Model.load(settings.model), Report()
    embeddings: list[Floats | None] = []
    for done, clip in enumerate(clips):
        progress("Listening", done, len(clips))
        listener = Listener(lambda: graph_of(model, "audio", settings.device), keeps_features=True)
        listener.add(0, clip.seconds())
        heard = listener.finish(_CLIP_SECONDS)
        if not heard or heard.embedding is None:
            embeddings.append(None)
            continue
        embeddings.append(heard.embedding[heard.embedding.any(axis=1)].mean(axis=0))
        if clip.fold in scored:
            names = {tag.name for tag in sound_tags(heard, model.manifest, _CLIP_SECONDS)}
            _add_labels(report, clip, names)

    silence = 0 * next(each for each in embeddings if each is not None)
    features = scale([silence if each is None else each for each in embeddings])
    for fold in scored:
        is_scored = folds == fold
        probe = LogisticRegression(C=0.1, max_iter=500).fit(
            features[~is_scored], classes[~is_scored]
        )
        for place, guess in zip(
            np.flatnonzero(is_scored), probe.predict(features[is_scored]), strict=True
        ):
            report.add(clips[place].path.name, SCORED, {"accuracy": guess == classes[place]})
            report.add(clips[place].path.name, "random", {"accuracy": 1 / len(set(classes))})
    return report


def _add_labels(report: Report, clip: Clip, names: set[str]) -> None:
    if any(is_right(label, clip.category) for label in _MATCHES):
        rights = {name: is_right(name, clip.category) for name in sorted(names)}
        report.add(clip.path.name, SCORED, {"label_recall": any(rights.values())})
        for name, right in rights.items():
            report.add(f"{clip.path.name}: {name}", SCORED, {"label_precision": right})
