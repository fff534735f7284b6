"""The training parts of the public picture and gaze sets. No test part is ever opened."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import h5py
import numpy as np
from PIL import Image
from scipy.io import loadmat

from skimreel.arrays import Floats, Pixels
from skimreel.media.convert import Converter
from skimreel.media.demux import Demuxer
from skimreel.media.pictures import PictureReader
from skimreel.media.probe import probe
from skimreel.model import ClipFormat

_OPEN_COCO_LICENCES = {4, 5, 7, 8}
_OSIE_TRAINING_PICTURES = 500
_FOOTAGE_SIZE = (400, 224)
_GAZE_WINDOW_SECONDS = 0.25


@dataclass(frozen=True)
class Take:
    """A still, or a clip's worth of footage, from which one example is filmed."""

    source_name: str
    frames: Pixels
    fixations: Floats | None = None  # x and y, from 0 to 1
    concept: str | None = None  # known for certain


def photo_takes(data: Path, count: int) -> Iterator[Take]:
    folder = data / "photos"
    listed = json.loads((folder / "captions_val2017.json").read_bytes())["images"]
    allowed = {photo["file_name"] for photo in listed if photo["license"] in _OPEN_COCO_LICENCES}
    people = sorted(path for path in (folder / "coco").iterdir() if path.name in allowed)
    paths = [*people, *sorted((folder / "flickr/images").iterdir()), *people]
    for path in islice(cycle(paths), count):
        yield Take(path.name, _still(path))


def osie_takes(data: Path, count: int) -> Iterator[Take]:
    folder = data / "osie"
    records = loadmat(folder / "eye/fixations.mat", simplify_cells=True)["fixations"]
    for record in islice(cycle(records[:_OSIE_TRAINING_PICTURES]), count):
        x, y = (np.hstack([s[axis] for s in record["subjects"]]) for axis in ("fix_x", "fix_y"))
        fixations = (np.stack([x, y], axis=1) - 0.5) / (800, 600)
        yield Take(record["img"], _still(folder / "stimuli" / record["img"]), fixations)


def tvsum_takes(data: Path, count: int) -> Iterator[Take]:
    """Pictures of the 1st, 3rd, ... video of the label file. The labels are not read."""
    with h5py.File(data / "tvsum/matlab/ydata-tvsum50.mat") as file:
        names = [_text(file, reference) for reference in file["tvsum50/video"][::2, 0]]
    for name, share in zip(names, _shares(count, len(names)), strict=True):
        for _, frames in _clips(data / "tvsum/video" / f"{name}.mp4", share):
            yield Take(name, frames)


def hevc33_takes(data: Path, count: int) -> Iterator[Take]:
    with h5py.File(data / "hevc33/video_database.mat") as file:
        database = file["video_database"]
        names = [_text(file, reference) for reference in database["video_names_list"][0]]
        names = [Path(name).stem for name in names]
        sizes = database["videos_info/size"][:].T
        _, videos, onsets_ms, lengths_ms, x, y = database["fixdata"][:]
    paths = sorted((data / "hevc33/videos").iterdir())
    del paths[::3]
    for path, share in zip(paths, _shares(count, len(paths)), strict=True):
        place = names.index(path.stem.replace(" ", ""))
        for seconds, frames in _clips(path, share):
            has_begun = onsets_ms / 1000 < seconds + _GAZE_WINDOW_SECONDS
            has_ended = (onsets_ms + lengths_ms) / 1000 < seconds - _GAZE_WINDOW_SECONDS
            now = (videos == place + 1) & has_begun & ~has_ended & np.isfinite(x + y)
            yield Take(path.name, frames, np.stack([x[now], y[now]], axis=1) / sizes[place])


def _shares(count: int, parts: int) -> list[int]:
    return [len(share) for share in np.array_split(np.arange(count), parts)]


def _text(file: h5py.File, reference: h5py.Reference) -> str:
    return "".join(map(chr, file[reference][:].ravel()))


def _still(path: Path) -> Pixels:
    with Image.open(path) as picture:
        picture.thumbnail((448, 448))
        return np.asarray(picture.convert("RGB"))[None]


def _clips(path: Path, count: int) -> Iterator[tuple[float, Pixels]]:
    """Clips spread evenly through a video, each with the time of its middle frame."""
    video, clip = probe(path), ClipFormat()
    converter = Converter(video, _FOOTAGE_SIZE, scaler="area")
    with Demuxer(video) as demuxer:
        pictures = PictureReader(demuxer).between(0, np.inf)
        times, frames = zip(
            *((p.seconds, converter.pixels(p.frame)) for p in pictures), strict=True
        )
    offsets = (np.arange(clip.frames) - clip.frames // 2) / clip.frame_rate
    for middle in np.linspace(0.5, times[-1] - 0.5, count):
        showing = np.searchsorted(times, np.maximum(middle + offsets, 0), side="right") - 1
        yield middle, np.stack([frames[index] for index in showing])
