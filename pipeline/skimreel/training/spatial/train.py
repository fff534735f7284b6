"""Training the gaze network, and the deep and shallow networks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from skimreel.arrays import Floats, Integers
from skimreel.model import OBJECTS_SIZE
from skimreel.training.decoder import gaze_loss
from skimreel.training.examples import Columns, one_row, stacked, stored, work_name
from skimreel.training.loop import Batch, Task, fit
from skimreel.training.recipe import Recipe
from skimreel.training.spatial import labelling
from skimreel.training.spatial.network import DeepNetwork, GazeNetwork, ShallowNetwork
from skimreel.training.spatial.staging import Scene, Stage

GAZE_TRAINING_SIZE = (288, 224)

# By source: people, things, OSIE, TVSum and hevc33.
_GAZE_ODDS = np.array([1.3, 0.7, 2.5, 0.8, 1.5])
_OBJECT_ODDS = np.array([0.5, 1.5, 0.7, 0, 0])
_OUTLINED_ODDS = 3
_SHALLOW_EXAMPLES = 1600


def train_gaze(recipe: Recipe, pictures: Columns, work: Path) -> GazeNetwork:
    spatial = recipe.spatial
    torch.manual_seed(recipe.seed)
    network, stage = GazeNetwork(spatial.gaze_join), Stage(pictures, GAZE_TRAINING_SIZE)
    fixated = pictures["fixated"][~pictures["held_out"]].sum(axis=0, dtype=np.float32)
    network.decoder.fit_centre_prior(torch.from_numpy(fixated))

    def example(place: int, rng: np.random.Generator | None) -> dict[str, Floats]:
        if rng and rng.random() < 0.08:
            scene = stage.composed(int(rng.integers(1, 4)), rng)
        else:
            scene = stage.framed(place, rng, 0.75)
        frames = np.stack([np.asarray(scene.earlier), np.asarray(scene.picture)])
        return {"frames": frames, "gaze": _shrunk(scene.gaze, 4)}

    task = Task(
        np.asarray(pictures["held_out"]),
        lambda indices, rng: stacked(example(place, rng) for place in indices),
        lambda batch: {"gaze": gaze_loss(network.logits(batch["frames"]), batch["gaze"])},
        _GAZE_ODDS[pictures["source"]],
    )
    _fine_tune(network, task, recipe, work, "gaze", spatial.gaze_join)
    return network


def train_objects(
    recipe: Recipe, pictures: Columns, work: Path
) -> tuple[DeepNetwork, ShallowNetwork]:
    torch.manual_seed(recipe.seed)
    deep, shallow, stage = DeepNetwork(), ShallowNetwork(), Stage(pictures, OBJECTS_SIZE)

    def scene(place: int, rng: np.random.Generator | None) -> Scene:
        if rng and rng.random() < 0.35:
            return stage.composed(int(rng.choice([0, 1, 2, 3], p=[0.42, 0.28, 0.22, 0.08])), rng)
        return stage.framed(place, rng, 0.65)

    def examples(indices: Integers, rng: np.random.Generator | None) -> Columns:
        scenes = (scene(place, rng) for place in indices)
        return stacked(
            {"picture": np.asarray(s.picture), "mask": _shrunk(s.mask, 2)} for s in scenes
        )

    odds = np.where(pictures["is_outlined"], _OUTLINED_ODDS, _OBJECT_ODDS[pictures["source"]])
    task = Task(
        pictures["held_out"] & (odds > 0),
        examples,
        lambda batch: _mask_losses(deep.logits(batch["picture"]), batch["mask"]),
        odds,
    )
    name = _fine_tune(deep, task, recipe, work, "objects")
    columns = stored(work / f"maps-{name}", lambda: _coarse_maps(deep, task, recipe.seed))
    fusing = Task.of(
        columns, lambda b: _mask_losses(shallow.logits(b["deep"], b["rbd"]), b["mask"])
    )
    schedule = recipe.spatial.shallow_schedule
    fit(
        shallow,
        [fusing],
        schedule,
        work / f"{work_name('shallow', name, schedule)}.pt",
        seed=recipe.seed,
    )
    return deep, shallow


def _fine_tune(
    network: GazeNetwork | DeepNetwork, task: Task, recipe: Recipe, work: Path, *kind: str
) -> str:
    spatial = recipe.spatial
    schedule = spatial.gaze_schedule if kind[0] == "gaze" else spatial.objects_schedule
    network.backbone.load_pretrained(spatial.backbone)
    nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)
    name = work_name(kind[0], kind, labelling.labels_name(recipe), spatial.backbone, schedule)
    pretrained = network.backbone.parameters()
    fit(network, [task], schedule, work / f"{name}.pt", seed=recipe.seed, pretrained=pretrained)
    return name


def _coarse_maps(deep: DeepNetwork, task: Task, seed: int) -> Iterator[Columns]:
    from skimreel.maps.methods.rbd import saliency

    rng = np.random.default_rng(seed)
    # On pictures that it has learnt, the deep map has too few faults to learn from.
    places = np.resize(np.flatnonzero(task.held_out), _SHALLOW_EXAMPLES)
    for place in places:
        example = task.examples(np.array([place]), rng)
        rbd = Image.fromarray(saliency(example["picture"][0]).astype(np.float32))
        yield one_row(
            deep=deep(torch.from_numpy(example["picture"]))["map"][0].detach().numpy(),
            rbd=np.asarray(rbd.reduce(2)),
            mask=example["mask"][0],
            held_out=place % 8 == 0,
        )


def _shrunk(layer: Image.Image, factor: int) -> Floats:
    return np.asarray(layer.reduce(factor), np.float32) / 255


def _mask_losses(logits: Tensor, masks: Tensor) -> Batch:
    scores = logits.float().sigmoid()
    both, either = (scores * masks).sum((1, 2)), (scores + masks - scores * masks).sum((1, 2))
    return {
        "mask": functional.binary_cross_entropy_with_logits(logits.float(), masks),
        "overlap": (1 - (both + 30) / (either + 30)).mean(),
    }
