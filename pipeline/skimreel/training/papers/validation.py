"""Scoring a trained network on what was held out, beside the shipped model."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from skimreel import plugins
from skimreel.arrays import Floats
from skimreel.evaluation.curves import analysed
from skimreel.evaluation.options import DATASETS, EvaluationSettings
from skimreel.evaluation.report import SCORED, Report
from skimreel.graph import graph_of
from skimreel.model import SAMPLE_RATE, GraphName, LabelClass, Model
from skimreel.progress import unwatched
from skimreel.records import Layer
from skimreel.training.calibration import reliable_threshold
from skimreel.training.corpus import agreement
from skimreel.training.loop import Batch, Task, on_held_out
from skimreel.training.papers.material import Material
from skimreel.training.recipe import NetworkRecipe

_LABEL_PRECISION = 0.8


def concept_guesses(network: nn.Module, task: Task) -> Batch:
    def step(batch: Batch) -> Batch:
        return {
            "scores": network(batch["inputs"])["concepts"].softmax(1),
            "truth": batch["concepts"],
        }

    return on_held_out(network, step, task)


def _joined(guesses: list[Batch]) -> tuple[Floats, Floats]:
    scores, truth = (torch.cat([g[name] for g in guesses]).numpy() for name in ("scores", "truth"))
    return scores, truth


def reliable_labels(classes: list[str], guesses: list[Batch]) -> list[LabelClass]:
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


def add_accuracy(report: Report, classes: list[str], guesses: list[Batch]) -> None:
    if classes:
        scores, truth = _joined(guesses)
        for number in np.unique(truth).astype(int):
            share = (scores[truth == number].argmax(1) == number).mean()
            report.add(classes[number], SCORED, {"accuracy": share})
            report.add(classes[number], "random", {"accuracy": 1 / len(classes)})


def validate(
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
        held_out = material.videos[fold] if "saliency" in material.tasks else []
        for each in analysed(held_out, settings, unwatched) if held_out else ():
            if values := getattr(each.analysis.curves, curve):
                report.add(
                    each.video.name,
                    system,
                    agreement(each.video, layer, each.at_labels(values, layer)),
                )


def ms_per_clip(model: Model, recipe: NetworkRecipe) -> float:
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
