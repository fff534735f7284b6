"""Making all the networks of the shipped model."""

from functools import partial
from pathlib import Path

import torch

from skimreel.errors import SkimreelError
from skimreel.evaluation.report import Report
from skimreel.model import (
    OBJECTS_SIZE,
    SAMPLE_RATE,
    ClipFormat,
    GazeFormat,
    GraphName,
    Manifest,
    Model,
)
from skimreel.training.audio.train import train_audio
from skimreel.training.export import export_graph
from skimreel.training.loop import is_main_process
from skimreel.training.recipe import Recipe
from skimreel.training.spatial.labelling import labelled_pictures
from skimreel.training.spatial.train import GAZE_TRAINING_SIZE, train_gaze, train_objects
from skimreel.training.visual.train import train_visual

_DATA_FOLDERS = ("esc50", "fonts", "hevc33", "osie", "photos", "tvsum", "yamnet")


def train_default(recipe: Recipe, data: Path, work: Path) -> tuple[Model, Report] | None:
    """None in all processes but the first. Its held-out losses are logged, not reported."""
    if missing := [name for name in _DATA_FOLDERS if not (data / name).is_dir()]:
        raise SkimreelError(f"{data}: these data folders are missing: {', '.join(missing)}")
    audio, sounds = train_audio(recipe, data, work)
    visual, concepts = train_visual(recipe, data, work)
    pictures = labelled_pictures(recipe, data, work)
    gaze = train_gaze(recipe, pictures, work)
    deep, shallow = train_objects(recipe, pictures, work)
    if not is_main_process():
        return None

    def blank(*shape: int) -> torch.Tensor:
        return torch.zeros(2, *shape, 3, dtype=torch.uint8)

    clip, window = ClipFormat(), GazeFormat(frames=2, size=GAZE_TRAINING_SIZE, keeps_shape=True)
    export = partial(export_graph, is_compact=True)
    coarse = torch.zeros(2, *(side // 2 for side in OBJECTS_SIZE))
    clips, middles = blank(clip.frames, *clip.size[::-1]), blank(*clip.middle_size[::-1])
    graphs: dict[GraphName, bytes] = {
        "visual": export(visual, {"clips": clips, "middles": middles}),
        "audio": export(audio, {"waveforms": torch.zeros(2, SAMPLE_RATE)}),
        "gaze": export(gaze, {"frames": blank(window.frames, *window.size[::-1])}, any_size=True),
        "deep": export(deep, {"pictures": blank(*OBJECTS_SIZE)}),
        "shallow": export(shallow, {"deep": coarse, "rbd": coarse.clone()}),
    }
    manifest = Manifest(clip=clip, gaze=window, concepts=concepts, sounds=sounds)
    return Model(manifest, graphs), Report()
