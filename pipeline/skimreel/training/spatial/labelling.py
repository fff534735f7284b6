"""Pictures with a mask and a gaze map each: people's where they exist, else the teacher's."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor
from torch.nn import functional

from skimreel.arrays import Floats, Pixels
from skimreel.evaluation.fixations import density
from skimreel.training.decoder import as_density, gaze_loss
from skimreel.training.examples import Columns, is_held_out, one_row, stored, work_name
from skimreel.training.loop import Task, fit
from skimreel.training.recipe import Recipe, SpatialRecipe
from skimreel.training.spatial import teacher
from skimreel.training.visual import corpora

PEOPLE, THINGS, OSIE, TVSUM, HEVC33 = range(5)

_SIZE = (teacher.PICTURE_SIDE,) * 2
_MASK_SIZE = (teacher.PICTURE_SIDE // 2,) * 2
_GAZE_SHAPE = (2 * teacher.GRID, 2 * teacher.GRID)
_OSIE_PICTURES = 500
_SMALLEST_PERSON = 0.03  # of the picture
_OBJECT_FROM = 0.62
_READOUT_PENALTY = 1000


def labelled_pictures(recipe: Recipe, data: Path, work: Path) -> Columns:
    pictures = stored(work / _pictures_name(recipe), lambda: _pictures(recipe.spatial, data))
    name = labels_name(recipe)
    readout = _gaze_readout(recipe, pictures, work / f"{name}.pt")
    labels = stored(work / name, lambda: _labels(pictures, readout))
    return {**pictures, **labels}


def labels_name(recipe: Recipe) -> str:
    return work_name("labels", _pictures_name(recipe), recipe.seed, recipe.spatial.teacher_schedule)


def _pictures_name(recipe: Recipe) -> str:
    return work_name("pictures", recipe.spatial.teacher, recipe.spatial.frames)


def _pictures(recipe: SpatialRecipe, data: Path) -> Iterator[Columns]:
    dino, outlines = teacher.Dino(recipe.teacher), _outlines(data)
    people, things = corpora.open_photos(data)
    takes = chain(
        ((PEOPLE, corpora.still_take(path)) for path in people),
        ((THINGS, corpora.still_take(path)) for path in things),
        ((OSIE, take) for take in corpora.osie_takes(data, _OSIE_PICTURES)),
        ((TVSUM, take) for take in corpora.tvsum_takes(data, recipe.frames["tvsum"])),
        ((HEVC33, take) for take in corpora.hevc33_takes(data, recipe.frames["hevc33"])),
    )
    for source, take in takes:
        middle, aspect = len(take.frames) // 2, take.frames.shape[2] / take.frames.shape[1]
        picture, earlier = (_squared(take.frames[n]) for n in (middle, max(middle - 1, 0)))
        points = np.empty((0, 2)) if take.fixations is None else take.fixations
        yield one_row(
            picture=picture,
            earlier=earlier,
            aspect=aspect,
            source=source,
            features=dino.features(torch.from_numpy(picture)).numpy(),
            fixated=density(points, _GAZE_SHAPE, aspect),
            outline=outlines.get(take.source_name, np.zeros(_MASK_SIZE)),
            held_out=is_held_out(take.source_name),
        )


def _squared(frame: Pixels) -> Pixels:
    return np.array(Image.fromarray(frame).resize(_SIZE))


def _outlines(data: Path) -> dict[str, Floats]:
    """The masks that COCO's annotators drew, for pictures of one person who is not tiny."""
    coco = json.loads((data / "photos/instances_val2017.json").read_bytes())
    photos = {photo["id"]: photo for photo in coco["images"]}
    outlines = {}
    for person in coco["annotations"]:
        photo = photos[person["image_id"]]
        if person["area"] > _SMALLEST_PERSON * photo["width"] * photo["height"]:
            mask = Image.new("L", (photo["width"], photo["height"]))
            for polygon in person["segmentation"]:
                ImageDraw.Draw(mask).polygon(polygon, 255)
            outlines[photo["file_name"]] = np.asarray(mask.resize(_MASK_SIZE)) / 255
    return outlines


def _labels(pictures: Columns, readout: teacher.GazeReadout) -> Iterator[Columns]:
    def tensor(name: str, place: int) -> Tensor:
        return torch.from_numpy(pictures[name][place].astype(np.float32))

    def outline(place: int) -> Tensor:
        return functional.adaptive_avg_pool2d(
            tensor("outline", place)[None], teacher.GRID
        ).flatten()

    is_outlined = np.asarray(pictures["outline"].any(axis=(1, 2)))
    photos = (tensor("features", n) for n in np.flatnonzero(pictures["source"] <= OSIE))
    objects = teacher.LinearReadout(((f, teacher.seed_mask(f)) for f in photos), _READOUT_PENALTY)
    # The seeds find a person's face but seldom the clothes.
    people = teacher.LinearReadout(
        ((tensor("features", n), outline(n)) for n in np.flatnonzero(is_outlined)), _READOUT_PENALTY
    )
    for place in range(len(is_outlined)):
        features = tensor("features", place)
        found = objects(features)
        rough = ((found > _OBJECT_FROM * found.max()) | (people(features) > 0.5)).float()
        mask = teacher.refined_mask(tensor("picture", place), features, rough)
        gaze = tensor("fixated", place)
        if not gaze.any():
            gaze = as_density(readout.logits(features))[0].detach()
        yield one_row(
            mask=(tensor("outline", place) if is_outlined[place] else mask).numpy(),
            gaze=(gaze / gaze.max()).numpy(),
            is_outlined=is_outlined[place],
        )


def _gaze_readout(recipe: Recipe, pictures: Columns, checkpoint: Path) -> teacher.GazeReadout:
    torch.manual_seed(recipe.seed)
    readout, is_osie = teacher.GazeReadout(), pictures["source"] == OSIE
    task = Task.of(
        {name: pictures[name][is_osie] for name in ("features", "fixated", "held_out")},
        lambda batch: {"gaze": gaze_loss(readout.logits(batch["features"]), batch["fixated"])},
    )
    fit(readout, [task], recipe.spatial.teacher_schedule, checkpoint, seed=recipe.seed)
    return readout
