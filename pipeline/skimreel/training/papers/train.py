"""Training a published network, fold by fold."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from skimreel.arrays import Flags
from skimreel.errors import SkimreelError
from skimreel.evaluation.report import SCORED, Report
from skimreel.model import Model
from skimreel.outputs import write_whole
from skimreel.training.corpus import fold_count
from skimreel.training.decoder import gaze_loss
from skimreel.training.examples import work_name
from skimreel.training.loop import Batch, Task, fit, is_main_process
from skimreel.training.papers.koutras import AudioCnn, C3d
from skimreel.training.papers.material import Material, examples, material
from skimreel.training.papers.packaging import packaged
from skimreel.training.papers.susinet import Susinet
from skimreel.training.papers.validation import (
    add_accuracy,
    concept_guesses,
    ms_per_clip,
    reliable_labels,
    validate,
)
from skimreel.training.recipe import NetworkRecipe, TaskName

_NSS_WEIGHT = 0.3

_log = logging.getLogger(__name__)


def train_network(recipe: NetworkRecipe, root: Path, work: Path) -> tuple[Model, Report] | None:
    """None in all processes but the first."""
    materials = [material(recipe, data, root, work) for data in recipe.data]
    tasks, classes = {task for each in materials for task in each.tasks}, _classes(materials)
    folds = min((fold_count(recipe.folds, m.videos) for m in materials if m.videos), default=1)
    if (recipe.only_fold or 0) > folds:
        raise SkimreelError(f"only_fold: this data has no fold {recipe.only_fold}")

    report, guesses, model = Report(), list[Batch](), None
    scored = [recipe.only_fold - 1] if recipe.only_fold else list(range(folds))
    for fold in scored if len(scored) == 1 else [*scored, None]:
        _log.info("training on all videos" if fold is None else f"fold {fold + 1} of {folds}")
        name = work_name(recipe.kind, recipe, fold, [each.digest for each in materials])
        network = _network(recipe, len(classes))
        guesses += _fit_fold(network, recipe, materials, fold, folds, work / f"{name}.pt")
        if is_main_process():
            model = packaged(network, recipe, tasks, reliable_labels(classes, guesses))
        if model and fold is not None:
            write_whole(path := work / f"{name}.skimreel", model.to_bytes(), force=True)
            for each in materials:
                validate(report, path, recipe, each, slice(fold, None, folds))
    if not model:
        return None
    add_accuracy(report, classes, guesses)
    for system, timed in ((SCORED, model), ("default", Model.load())) if tasks != {"gaze"} else ():
        report.add("speed", system, {"ms_per_clip": ms_per_clip(timed, recipe)})
    return model, report


def _classes(materials: list[Material]) -> list[str]:
    for each in materials:
        if lacking := [task for task in each.tasks if task not in each.columns]:
            raise SkimreelError(f"{each.folder}: {each.corpus} has no labels for {lacking[0]}")
    teaching = [each for each in materials if "concepts" in each.tasks]
    if len(teaching) > 1:
        raise SkimreelError("data: only one corpus can give the concepts")
    return teaching[0].classes if teaching else []


def _fit_fold(
    network: nn.Module,
    recipe: NetworkRecipe,
    materials: list[Material],
    fold: int | None,
    folds: int,
    checkpoint: Path,
) -> list[Batch]:
    """Gives the network's guesses at the held-out concepts."""
    names = [name for each in materials for name in each.tasks]
    tasks = [
        _task(network, recipe, each, name, each.held_out(fold, folds))
        for each in materials
        for name in each.tasks
    ]
    pretrained = network.get_submodule("backbone").parameters() if recipe.inflate else ()
    fit(network, tasks, recipe.schedule, checkpoint, seed=recipe.seed, pretrained=pretrained)
    if fold is None or "concepts" not in names:
        return []
    return [concept_guesses(network, tasks[names.index("concepts")])]


def _network(recipe: NetworkRecipe, classes: int) -> nn.Module:
    torch.manual_seed(recipe.seed)
    network: nn.Module
    if recipe.kind == "susinet":
        network = Susinet(recipe.depth, recipe.width, classes)
    elif recipe.kind == "c3d":
        network = C3d(recipe.clip, recipe.width, classes)
    else:
        network = AudioCnn(recipe.width, classes)
    try:
        if recipe.inflate and isinstance(network, Susinet):
            network.backbone.inflate(
                load_file(hf_hub_download(recipe.inflate, "model.safetensors"))
            )
        if recipe.checkpoint:
            saved, own = (
                torch.load(recipe.checkpoint, "cpu", weights_only=True)["network"],
                network.state_dict(),
            )
            # The classes may be others than those it learnt.
            network.load_state_dict({k: v if "concepts" in k else saved[k] for k, v in own.items()})
    except Exception as error:  # the hub, the unpickler and torch each have their own
        source = recipe.checkpoint or recipe.inflate
        raise SkimreelError(f"{source}: it cannot be read, or is of another network") from error
    return nn.utils.convert_conv3d_weight_memory_format(network, torch.channels_last_3d)


def _task(
    network: nn.Module, recipe: NetworkRecipe, material: Material, name: TaskName, held_out: Flags
) -> Task:
    def losses(batch: Batch) -> Batch:
        return {f"{material.corpus} {name}": _LOSSES[name](network(batch["inputs"]), batch)}

    odds = None
    if name != "gaze":
        labels = material.columns[name]
        is_labelled, kinds = np.isfinite(labels), np.nan_to_num(labels).round().astype(int)
        odds = is_labelled / np.bincount(kinds, is_labelled & ~held_out).clip(1)[kinds]
        held_out = held_out & is_labelled
    return Task(held_out, partial(examples, material.columns, recipe.clip.frames), losses, odds)


def _saliency_loss(outputs: Batch, batch: Batch) -> Tensor:
    targets = torch.stack([1 - batch["saliency"], batch["saliency"]], 1)
    return functional.cross_entropy(outputs["saliency"], targets)


def _susinet_gaze_loss(outputs: Batch, batch: Batch) -> Tensor:
    """Cross-entropy, CC and NSS, and deep supervision of each stage's map."""
    shares, counts = outputs["gaze"].float().flatten(1).softmax(1), batch["fixations"].flatten(1)
    standard = (shares - shares.mean(1, True)) / (shares.std(1, keepdim=True) + 1e-7)
    nss = ((standard * counts).sum(1) / counts.sum(1)).mean()
    stages = [gaze_loss(each, batch["gaze"]) for each in outputs["stage_gazes"].unbind(1)]
    return (
        gaze_loss(outputs["gaze"], batch["gaze"])
        - _NSS_WEIGHT * nss
        + torch.stack(stages).mean() / 2
    )


_LOSSES: dict[TaskName, Callable[[Batch, Batch], Tensor]] = {
    "saliency": _saliency_loss,
    "concepts": lambda outputs, batch: functional.cross_entropy(
        outputs["concepts"], batch["concepts"]
    ),
    "gaze": _susinet_gaze_loss,
}
