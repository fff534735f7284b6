"""From a recipe and its data to a model file."""

from pathlib import Path

import torch

from skimreel.documents import read_toml
from skimreel.errors import SkimreelError
from skimreel.model import SAMPLE_RATE, ClipFormat, Manifest, Model
from skimreel.outputs import check_targets, write_whole
from skimreel.training.audio.train import train_audio
from skimreel.training.export import export_graph
from skimreel.training.recipe import Recipe
from skimreel.training.visual.train import train_visual

_DATA_FOLDERS = ("esc50", "fonts", "hevc33", "osie", "photos", "tvsum", "yamnet")


def train(recipe_path: Path, *, data: Path, out: Path, work: Path, force: bool = False) -> None:
    """Train both networks. Examples and checkpoints stay in `work`, where a rerun finds them."""
    recipe = read_toml(Recipe, recipe_path)
    check_targets([out], [recipe_path], force=force)
    if missing := [name for name in _DATA_FOLDERS if not (data / name).is_dir()]:
        raise SkimreelError(f"{data}: these data folders are missing: {', '.join(missing)}")
    audio, sounds = train_audio(recipe, data, work)
    visual, concepts = train_visual(recipe, data, work)
    clip = ClipFormat()
    model = Model(
        Manifest(clip=clip, concepts=concepts, sounds=sounds),
        visual_graph=export_graph(
            visual,
            clips=torch.zeros(2, clip.frames, *clip.size[::-1], 3, dtype=torch.uint8),
            middles=torch.zeros(2, *clip.middle_size[::-1], 3, dtype=torch.uint8),
        ),
        audio_graph=export_graph(audio, waveforms=torch.zeros(2, SAMPLE_RATE)),
    )
    write_whole(out, model.to_bytes(), force=force)
