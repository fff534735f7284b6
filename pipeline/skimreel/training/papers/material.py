"""Clips and seconds of sound from labelled corpora, and their augmentation."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.arrays import Flags, Floats, Integers
from skimreel.errors import SkimreelError
from skimreel.evaluation.datasets import esc50, hevc33, osie
from skimreel.evaluation.fixations import Fixations, density
from skimreel.evaluation.labelled import Labelled
from skimreel.media.photos import read_photo
from skimreel.media.probe import fingerprint, probe, scan_length
from skimreel.media.skim.read import SoundBlock, read
from skimreel.media.skim.sampling import Clip
from skimreel.media.windows import read_windows
from skimreel.model import ClipFormat
from skimreel.scaling import resized_picture
from skimreel.training.corpus import corpus_in, targets, videos_in
from skimreel.training.examples import Columns, one_row, stored, work_name
from skimreel.training.recipe import Data, NetworkRecipe, TaskName

_GAZE_STRIDE = 4
_GAZE_REACH_SECONDS = 0.25
_MOST_SHIFT = 2  # cells of the gaze map


@dataclass(frozen=True)
class Material:
    data: Data
    corpus: str
    folder: Path
    columns: Columns  # "inputs", the labels of each task, and "video" or "is_test"
    videos: list[Labelled] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[TaskName]:
        usual: TaskName = "saliency" if self.videos else "concepts" if self.classes else "gaze"
        return self.data.tasks or [usual]

    @property
    def digest(self) -> str:
        """Changes with the labels, so that a run on other labels is not resumed."""
        labels = (np.asarray(self.columns[task]).tobytes() for task in self.tasks)
        return hashlib.sha256(b"".join(labels)).hexdigest()

    def held_out(self, fold: int | None, folds: int) -> Flags:
        """A corpus with a published test part holds that out in every fold."""
        if not self.videos:
            return np.asarray(self.columns["is_test"])
        return np.asarray(self.columns["video"] % folds == fold)


def material(recipe: NetworkRecipe, data: Data, root: Path, work: Path) -> Material:
    (corpus, folder), clip, hears = corpus_in(data, root), recipe.clip, recipe.kind == "audio-cnn"
    is_usable = {
        "esc50": hears,
        "osie": recipe.kind == "susinet",
        "hevc33": recipe.kind == "susinet",
    }
    if not is_usable.get(corpus, True):
        raise SkimreelError(f"{folder}: {recipe.kind} has no head that could learn from {corpus}")
    if corpus in is_usable:
        rows = {"esc50": _sounds, "osie": _photos, "hevc33": _gazed_clips}[corpus]
        columns = stored(
            work / work_name(corpus, clip, folder.resolve()), lambda: rows(folder, clip)
        )
        classes = sorted({each.category for each in esc50.read(folder)}) if hears else []
        return Material(data, corpus, folder, columns, classes=classes)

    videos = videos_in(data, root)
    prints = [fingerprint(video.path) for video in videos if video.path]
    columns = stored(
        work / work_name(corpus, clip, hears, prints), lambda: _cut(videos, clip, hears)
    )
    if not columns:
        raise SkimreelError(f"{folder}: none of its videos has sound")
    classes = sorted({video.category for video in videos if video.category})
    labels: dict[str, NDArray[Any]] = {
        "saliency": _saliency(videos, data, columns, 1 if hears else clip.seconds)
    }
    if classes:
        labels["concepts"] = np.searchsorted(classes, [v.category or "" for v in videos])[
            columns["video"]
        ]
    return Material(data, corpus, folder, {**columns, **labels}, videos, classes)


def _cut(videos: list[Labelled], clip: ClipFormat, hears: bool) -> Iterator[Columns]:
    for number, labelled in enumerate(videos):
        assert labelled.path
        video, clips = probe(labelled.path), 0
        for item in read(video, clip, [], fast=hears):
            if isinstance(item, Clip) and not hears:
                yield one_row(inputs=item.frames, video=number, place=clips)
                clips += 1
            elif isinstance(item, SoundBlock) and hears:
                for second, samples in enumerate(item.samples, item.first_second):
                    yield one_row(inputs=samples, video=number, place=second)


def _saliency(videos: list[Labelled], data: Data, columns: Columns, seconds: float) -> Floats:
    """The mean label within each example; NaN outside the labelled part of a film."""
    labels = np.full(len(columns["video"]), np.nan, np.float32)
    for number, video in enumerate(videos):
        assert video.path
        is_own = columns["video"] == number
        places = columns["place"][is_own]
        steps = (video.times(data.layer, scan_length(probe(video.path))) / seconds).astype(int)
        counts, totals = (
            np.bincount(steps, weights, places.max(initial=0) + 1)[places]
            for weights in (None, targets(video, data.layer))
        )
        labels[is_own] = np.where(counts, totals / np.maximum(counts, 1), np.nan)
    return labels


def _sounds(folder: Path, clip: ClipFormat) -> Iterator[Columns]:
    sounds = esc50.read(folder)
    classes = sorted({each.category for each in sounds})
    for sound in sounds:
        seconds = sound.seconds()
        for samples in seconds[seconds.std(axis=1) >= seconds.std() / 2]:
            is_test = sound.fold == esc50.TEST_FOLD
            yield one_row(inputs=samples, concepts=classes.index(sound.category), is_test=is_test)


def _photos(folder: Path, clip: ClipFormat) -> Iterator[Columns]:
    for part in ("dev", "test"):
        for photo in osie.read(folder, part):
            picture = read_photo(photo.path)
            maps = _gaze_maps(photo.fixations, clip, picture.shape[1] / picture.shape[0])
            yield one_row(
                inputs=resized_picture(picture, clip.size)[None], is_test=part == "test", **maps
            )


def _gazed_clips(folder: Path, clip: ClipFormat) -> Iterator[Columns]:
    for part in ("dev", "test"):
        for gazed in hevc33.read(folder, part):
            video, rate = probe(gazed.path), clip.frame_rate
            ticks = range(1, int(scan_length(video) * rate), max(round(rate / 2), 1))
            windows = read_windows(video, ticks, clip.frames, rate, clip.size)
            for tick, frames in zip(ticks, windows, strict=True):
                if len((fixations := gazed.at(tick / rate, _GAZE_REACH_SECONDS)).points):
                    maps = _gaze_maps(fixations, clip, video.stored_aspect)
                    yield one_row(inputs=frames, is_test=part == "test", **maps)


def _gaze_maps(fixations: Fixations, clip: ClipFormat, aspect: float) -> dict[str, Floats]:
    columns, rows = (-(-side // _GAZE_STRIDE) for side in clip.size)
    counts = np.histogramdd(fixations.points[:, ::-1], (rows, columns), [(0, 1), (0, 1)])[0]
    return {"gaze": density(fixations.points, (rows, columns), aspect), "fixations": counts}


def examples(
    columns: Columns, frames: int, indices: Integers, rng: np.random.Generator | None
) -> Columns:
    batch = {name: column[indices] for name, column in columns.items()}
    is_sound = batch["inputs"].ndim == 2
    for place in range(len(indices) if rng else 0):
        assert rng
        (_vary_sound if is_sound else _vary_clip)({k: v[place] for k, v in batch.items()}, rng)
    if not is_sound:
        batch["inputs"] = batch["inputs"].repeat(frames // batch["inputs"].shape[1], axis=1)
    return batch


def _vary_sound(example: dict[str, NDArray[Any]], rng: np.random.Generator) -> None:
    samples = example["inputs"]
    hiss = rng.standard_normal(len(samples), np.float32) * 10 ** rng.uniform(-5, -3)
    samples[:] = np.roll(samples, rng.integers(len(samples))) * 10 ** rng.uniform(-0.4, 0.2) + hiss


def _vary_clip(example: dict[str, NDArray[Any]], rng: np.random.Generator) -> None:
    """Mirrored, shifted and lit anew. The gaze moves with the picture."""
    direction, shift = rng.choice([-1, 1]), rng.integers(-_MOST_SHIFT, _MOST_SHIFT + 1, 2)
    for name in example.keys() & {"gaze", "fixations"}:
        example[name][:] = np.roll(example[name][:, ::direction], shift, (0, 1))
    levels = (np.arange(256) * rng.uniform(0.7, 1.2) + rng.uniform(-15, 15)).clip(0, 255)
    frames = example["inputs"]
    frames[:] = levels.astype(np.uint8)[
        np.roll(frames[:, :, ::direction], shift * _GAZE_STRIDE, (1, 2))
    ]
