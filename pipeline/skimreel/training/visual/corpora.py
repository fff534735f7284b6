"""The training parts of the public picture and gaze sets. No test part is ever opened."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from skimreel.arrays import Floats, Pixels
from skimreel.evaluation.datasets import hevc33, osie, tvsum
from skimreel.evaluation.labelled import found
from skimreel.evaluation.options import EvaluationSettings
from skimreel.media.probe import probe, scan_length
from skimreel.media.windows import read_windows
from skimreel.model import ClipFormat

_OPEN_COCO_LICENCES = {4, 5, 7, 8}
_FOOTAGE_SIZE = (400, 224)
_GAZE_WINDOW_SECONDS = 0.25


@dataclass(frozen=True)
class Take:
    """A still, or a clip's worth of footage, from which one example is filmed."""

    source_name: str
    frames: Pixels
    fixations: Floats | None = None  # x and y, from 0 to 1
    concept: str | None = None  # known for certain


def open_photos(data: Path) -> tuple[list[Path], list[Path]]:
    """Those of people, and the others."""
    folder = data / "photos"
    listed = json.loads((folder / "captions_val2017.json").read_bytes())["images"]
    allowed = {photo["file_name"] for photo in listed if photo["license"] in _OPEN_COCO_LICENCES}
    people = sorted(path for path in (folder / "coco").iterdir() if path.name in allowed)
    return people, sorted((folder / "flickr/images").iterdir())


def photo_takes(data: Path, count: int) -> Iterator[Take]:
    people, others = open_photos(data)
    for path in islice(cycle([*people, *others, *people]), count):
        yield still_take(path)


def still_take(path: Path) -> Take:
    return Take(path.name, _still(path))


def osie_takes(data: Path, count: int) -> Iterator[Take]:
    for photo in islice(cycle(osie.read(data / "osie", "dev")), count):
        yield Take(photo.path.name, _still(photo.path), photo.fixations.points)


def tvsum_takes(data: Path, count: int) -> Iterator[Take]:
    """Pictures only: the ratings are not used."""
    videos = found(tvsum.read(data / "tvsum", EvaluationSettings(part="dev")))
    for (video, path), share in zip(videos, _shares(count, len(videos)), strict=True):
        for _, frames in _clips(path, share):
            yield Take(video.name, frames)


def hevc33_takes(data: Path, count: int) -> Iterator[Take]:
    clips = hevc33.read(data / "hevc33", "dev")
    for clip, share in zip(clips, _shares(count, len(clips)), strict=True):
        for seconds, frames in _clips(clip.path, share):
            yield Take(clip.path.name, frames, clip.at(seconds, _GAZE_WINDOW_SECONDS).points)


def _shares(count: int, parts: int) -> list[int]:
    return [len(share) for share in np.array_split(np.arange(count), parts)]


def _still(path: Path) -> Pixels:
    with Image.open(path) as picture:
        picture.thumbnail((448, 448))
        return np.asarray(picture.convert("RGB"))[None]


def _clips(path: Path, count: int) -> Iterator[tuple[float, Pixels]]:
    """Clips spread evenly through a video, each with the time of its middle frame."""
    video, clip = probe(path), ClipFormat()
    times = np.linspace(0.5, scan_length(video) - 0.5, count)
    ticks = np.round(times * clip.frame_rate).astype(int).tolist()
    windows = read_windows(video, ticks, clip.frames, clip.frame_rate, _FOOTAGE_SIZE)
    return zip((tick / clip.frame_rate for tick in ticks), windows, strict=True)
