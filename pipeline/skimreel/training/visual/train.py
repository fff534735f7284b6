"""Training the visual network on people's gaze and on X-CLIP's judgements."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from skimreel.model import LabelClass
from skimreel.saliency.tags import FILLER_CONCEPTS
from skimreel.training.calibration import reliable_threshold
from skimreel.training.decoder import gaze_loss
from skimreel.training.examples import Columns, is_held_out, stacked, stored, work_name
from skimreel.training.loop import Batch, Task, fit, on_held_out
from skimreel.training.recipe import PictureSource, Recipe, VisualRecipe
from skimreel.training.visual import corpora
from skimreel.training.visual.camera import Camera
from skimreel.training.visual.cards import Lettering, card_takes
from skimreel.training.visual.mobilenet import FEATURE_CHANNELS, MobileNet
from skimreel.training.visual.network import EMBEDDING_SIZE, VisualNetwork, normalised
from skimreel.training.visual.teacher import XClip
from skimreel.xclip import prompts

_BATCH = 32
# In the order in which the examples are made. Footage is what it must judge; cards have concepts.
_IMPORTANCE_WEIGHTS: dict[PictureSource, int] = {
    "cards": 0,
    "hevc33": 1,
    "osie": 1,
    "tvsum": 3,
    "photos": 1,
}
_IMPORTANCE_PENALTY = 2
_TEACHER_CHOICES = 3
_TEACHER_AGREES_FROM = 0.05
# The concepts share one vote. A label needs most of it; a mere hint of titles is worth heeding.
_LOWEST_THRESHOLD, _LOWEST_FILLER_THRESHOLD = 0.5, 0.25
_UNKNOWN = -1


def train_visual(recipe: Recipe, data: Path, work: Path) -> tuple[VisualNetwork, list[LabelClass]]:
    torch.manual_seed(recipe.seed)
    visual = recipe.visual
    network = VisualNetwork(len(visual.concepts) + 1)
    network.appearance.load_pretrained(visual.backbone)
    teacher = XClip(visual.teacher)
    makings = recipe.seed, visual.backbone, visual.teacher, visual.examples, list(visual.concepts)
    columns = stored(
        work / work_name("clips", makings),
        lambda: _examples(recipe, data, network.appearance.eval(), teacher),
    )
    columns = {**columns, **_teacher_targets(visual, columns, teacher)}

    def logits(batch: Batch) -> Batch:
        return network.logits(batch["clip"], {name: batch[name] for name in FEATURE_CHANNELS})

    task = Task.of(columns, lambda batch: _losses(logits(batch), batch))
    name = work_name(
        "visual",
        recipe.seed,
        visual.model_dump(exclude={"label_precision", "eventful_prompts", "dull_prompts"}),
    )
    fit(network, [task], visual.schedule, work / f"{name}.pt", seed=recipe.seed)
    _fit_importance(network.importance, visual, columns, teacher)

    scores = on_held_out(network, logits, task)["concepts"].softmax(1).numpy()
    judged = columns["concepts"][columns["held_out"]]
    # A picture shows several things at once, and the teacher splits its vote among them.
    runner_up = np.sort(judged, axis=1)[:, -_TEACHER_CHOICES, None]
    is_right = judged >= np.maximum(runner_up, _TEACHER_AGREES_FROM)
    return network, [
        LabelClass(
            name=name,
            threshold=reliable_threshold(
                scores[:, n],
                is_right[:, n],
                visual.label_precision,
                lowest=_LOWEST_FILLER_THRESHOLD if name in FILLER_CONCEPTS else _LOWEST_THRESHOLD,
            ),
        )
        for n, name in enumerate(visual.concepts)
    ]


def _examples(recipe: Recipe, data: Path, backbone: MobileNet, teacher: XClip) -> Iterator[Columns]:
    rng = np.random.default_rng(recipe.seed)
    lettering = Lettering(data / "fonts", rng)
    camera = Camera(lettering, rng)
    counts, concepts = recipe.visual.examples, list(recipe.visual.concepts)
    takes = chain(
        card_takes(corpora.photo_takes(data, counts["cards"]), lettering, rng),
        corpora.hevc33_takes(data, counts["hevc33"]),
        corpora.osie_takes(data, counts["osie"]),
        corpora.tvsum_takes(data, counts["tvsum"]),
        corpora.photo_takes(data, counts["photos"]),
    )
    while batch := list(islice(takes, _BATCH)):
        filmed = stacked(vars(camera.film(take)) for take in batch)
        with torch.no_grad():
            features = backbone(normalised(torch.from_numpy(filmed["middle"])))
        known = [concepts.index(take.concept) if take.concept else _UNKNOWN for take in batch]
        yield {
            "teacher": teacher.embed_pictures(torch.from_numpy(filmed.pop("teacher_view"))).numpy(),
            "known_concept": np.array(known),
            "held_out": np.array([is_held_out(take.source_name) for take in batch]),
            **{name: values.numpy() for name, values in features.items()},
            **filmed,
        }


def _teacher_targets(recipe: VisualRecipe, columns: Columns, teacher: XClip) -> Columns:
    pictures = columns["teacher"].astype(np.float32)
    groups = [
        teacher.embed_texts(t).numpy() for t in (*recipe.concepts.values(), recipe.other_prompts)
    ]
    concepts, is_card = prompts.shares(pictures, groups), columns["known_concept"] != _UNKNOWN
    concepts[is_card] = np.eye(len(groups))[columns["known_concept"][is_card]]
    centred = pictures - pictures.mean(0)
    embedding = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -EMBEDDING_SIZE:]
    return {"concepts": concepts, "embedding": embedding / embedding.std()}


def _fit_importance(
    head: nn.Linear, recipe: VisualRecipe, columns: Columns, teacher: XClip
) -> None:
    """Ridge regression from the frozen features to the teacher's judgement."""
    sides = (teacher.embed_texts(t).numpy() for t in (recipe.eventful_prompts, recipe.dull_prompts))
    judged = prompts.preference(columns["teacher"].astype(np.float32), *sides)
    weights = np.repeat(
        list(_IMPORTANCE_WEIGHTS.values()), [recipe.examples[n] for n in _IMPORTANCE_WEIGHTS]
    )
    features = columns["pooled"].astype(np.float32)
    mean, scale = np.average(features, 0, weights), features.std(0) + 0.1 * features.std()
    x, usual = ((features - mean) / scale).astype(np.float32), np.average(judged, weights=weights)
    weighted = x.T * weights.astype(np.float32)
    ridge = _IMPORTANCE_PENALTY * len(x) * np.eye(x.shape[1])
    slopes = np.linalg.solve(weighted @ x + ridge, weighted @ (judged - usual)) / scale
    head.load_state_dict(
        {"weight": torch.tensor(slopes[None]), "bias": torch.tensor([usual - mean @ slopes])}
    )


def _losses(logits: Batch, batch: Batch) -> dict[str, Tensor]:
    is_known = batch["action"].isfinite()
    action_errors = (logits["action"].sigmoid() - batch["action"].nan_to_num()).abs() * is_known
    return {
        "gaze": gaze_loss(logits["gaze"], batch["gaze"]),
        "concepts": functional.cross_entropy(logits["concepts"], batch["concepts"]) / 2,
        "action": 5 * action_errors.sum() / is_known.sum().clamp(min=1),
        "embedding": 2 * functional.mse_loss(logits["embedding"], batch["embedding"]),
    }
