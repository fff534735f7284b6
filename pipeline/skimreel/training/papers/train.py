"""Training a published network, fold by fold, and scoring it beside the shipped model."""

import logging
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from skimreel import plugins
from skimreel.arrays import Flags, Floats
from skimreel.errors import SkimreelError
from skimreel.evaluation.curves import analysed
from skimreel.evaluation.options import DATASETS, EvaluationSettings
from skimreel.evaluation.report import SCORED, Report
from skimreel.graph import graph_of
from skimreel.model import SAMPLE_RATE, GraphName, LabelClass, Model
from skimreel.outputs import write_whole
from skimreel.progress import unwatched
from skimreel.records import Layer
from skimreel.training.calibration import reliable_threshold
from skimreel.training.corpus import agreement, fold_count
from skimreel.training.decoder import gaze_loss
from skimreel.training.examples import work_name
from skimreel.training.loop import Batch, Task, fit, is_main_process, on_held_out
from skimreel.training.papers.koutras import AudioCnn, C3d
from skimreel.training.papers.material import Material, examples, material
from skimreel.training.papers.packaging import packaged
from skimreel.training.papers.susinet import Susinet
from skimreel.training.recipe import NetworkRecipe, TaskName

_NSS_WEIGHT = 0.3
_LABEL_PRECISION = 0.8

_log = logging.getLogger(__name__)


def train_network(recipe: NetworkRecipe, root: Path, work: Path) -> tuple[Model, Report] | None:
    """None in all processes but the first."""
    materials = [material(recipe, data, root, work) for data in recipe.data]
    tasks = [task for each in materials for task in each.tasks]
    for each in materials:
        if lacking := [task for task in each.tasks if task not in each.columns]:
            raise SkimreelError(f"{each.folder}: {each.corpus} has no labels for {lacking[0]}")
    if tasks.count("concepts") > 1:
        raise SkimreelError("data: only one corpus can give the concepts")
    classes = next((each.classes for each in materials if "concepts" in each.tasks), [])
    folds = min((fold_count(recipe.folds, m.videos) for m in materials if m.videos), default=1)
    if (recipe.only_fold or 0) > folds:
        raise SkimreelError(f"only_fold: there are only {folds} folds")

    report, guesses = Report(), list[Batch]()
    scored = [recipe.only_fold - 1] if recipe.only_fold else list(range(folds))
    for fold in scored if len(scored) == 1 else [*scored, None]:
        _log.info("training on all videos" if fold is None else f"fold {fold + 1} of {folds}")
        network = _network(recipe, len(classes))
        jobs = {
            (place, task): _task(network, recipe, each, task, each.held_out(fold, folds))
            for place, each in enumerate(materials)
            for task in each.tasks
        }
        names = [
            work_name("labels", m.columns.get("saliency", np.zeros(0)).tobytes().hex())
            for m in materials
        ]
        checkpoint = work / f"{work_name(recipe.kind, recipe, fold, names)}.pt"
        pretrained = (
            network.backbone.parameters() if isinstance(network, Susinet) and recipe.inflate else ()
        )
        fit(
            network,
            list(jobs.values()),
            recipe.schedule,
            checkpoint,
            seed=recipe.seed,
            pretrained=pretrained,
        )
        if not is_main_process():
            continue
        if fold is not None:
            guesses += [
                _guesses(network, job) for (_, task), job in jobs.items() if task == "concepts"
            ]
        model = packaged(network, recipe, set(tasks), _labels(classes, guesses))
        if fold is not None:
            write_whole(path := checkpoint.with_suffix(".skimreel"), model.to_bytes(), force=True)
            for each in materials:
                _validate(report, path, recipe, each, slice(fold, None, folds))
    if not is_main_process():
        return None
    _add_accuracy(report, classes, guesses)
    for system, timed in ((SCORED, model), ("default", Model.load())):
        report.add("speed", system, {"ms_per_clip": _ms_per_clip(timed, recipe)})
    return model, report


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


def _guesses(network: nn.Module, task: Task) -> Batch:
    def step(batch: Batch) -> Batch:
        return {
            "scores": network(batch["inputs"])["concepts"].softmax(1),
            "truth": batch["concepts"],
        }

    return on_held_out(network, step, task)


def _joined(guesses: list[Batch]) -> tuple[Floats, Floats]:
    scores, truth = (torch.cat([g[name] for g in guesses]).numpy() for name in ("scores", "truth"))
    return scores, truth


def _labels(classes: list[str], guesses: list[Batch]) -> list[LabelClass]:
    if not classes:
        return []
    scores, truth = _joined(guesses)
    return [
        LabelClass(
            name=name.replace("_", " "),
            threshold=reliable_threshold(scores[:, n], truth == n, _LABEL_PRECISION, lowest=0.5),
        )
        for n, name in enumerate(classes)
    ]


def _add_accuracy(report: Report, classes: list[str], guesses: list[Batch]) -> None:
    if classes:
        scores, truth = _joined(guesses)
        for number in np.unique(truth).astype(int):
            share = (scores[truth == number].argmax(1) == number).mean()
            report.add(classes[number], SCORED, {"accuracy": share})
            report.add(classes[number], "random", {"accuracy": 1 / len(classes)})


def _validate(
    report: Report, path: Path, recipe: NetworkRecipe, material: Material, fold: slice
) -> None:
    """Through the exported model, as a user would run it."""
    own: Layer = "audio" if recipe.kind == "audio-cnn" else "visual"
    layer = material.data.layer
    for system, model, curve in (
        (SCORED, path, own),
        ("default", None, own if own == "audio" else layer),
    ):
        settings = EvaluationSettings(model=model, part="test", device="cpu")
        if "gaze" in material.tasks:
            gaze = plugins.load(DATASETS, material.corpus).evaluate(
                material.folder, settings, unwatched
            )
            for item, figures in gaze.items().items():
                report.add(
                    item, system, {f"{material.corpus}_{k}": figures[k] for k in ("cc", "nss")}
                )
        for each in (
            analysed(material.videos[fold], settings, unwatched)
            if "saliency" in material.tasks
            else ()
        ):
            if values := getattr(each.analysis.curves, curve):
                report.add(
                    each.video.name,
                    system,
                    agreement(each.video, layer, each.at_labels(values, layer)),
                )


def _ms_per_clip(model: Model, recipe: NetworkRecipe) -> float:
    name: GraphName = "audio" if recipe.kind == "audio-cnn" else "visual"
    graph, clip, times = graph_of(model, name), model.manifest.clip, []
    for _ in range(4):
        start = time.perf_counter()
        graph(
            waveforms=np.zeros((1, SAMPLE_RATE), np.float32),
            clips=np.zeros((1, clip.frames, *clip.size[::-1], 3), np.uint8),
            middles=np.zeros((1, *clip.middle_size[::-1], 3), np.uint8),
        )
        times.append(time.perf_counter() - start)
    return 1000 * min(times)
