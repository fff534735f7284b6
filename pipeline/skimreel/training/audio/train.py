"""Distilling YAMNet into the audio network."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from skimreel.arrays import Flags, Floats
from skimreel.evaluation.datasets import esc50
from skimreel.model import LabelClass
from skimreel.saliency.tags import strongest_only
from skimreel.training.audio.mixtures import Mixer, open_esc50_clips
from skimreel.training.audio.network import EMBEDDING_SIZE, STEPS_PER_PATCH, AudioNetwork, LogMel
from skimreel.training.audio.teacher import Yamnet, class_names
from skimreel.training.calibration import reliable_threshold
from skimreel.training.examples import Columns, stored, work_name
from skimreel.training.loop import Batch, Task, fit, on_held_out
from skimreel.training.recipe import AudioRecipe, Recipe

_TEACHER_EMBEDDING_SIZE = 1024
_TEACHER_AGREES_FROM = 0.2
_SUDDEN_SALIENCY = 0.75
_LOWEST_THRESHOLD = 0.45
_AUDIBLE_LEVEL = 0.001
_BATCH = 100


def train_audio(recipe: Recipe, data: Path, work: Path) -> tuple[AudioNetwork, list[LabelClass]]:
    torch.manual_seed(recipe.seed)
    audio = recipe.audio
    name = work_name("sounds", recipe.seed, audio.examples, audio.esc50_weight, audio.sources)
    columns = stored(work / name, lambda: _examples(recipe, data))
    student = _Student(audio, class_names(data / "yamnet"))
    task = Task.of(columns, student.losses)
    name = work_name("audio", name, audio.schedule, audio.classes)
    fit(student, [task], audio.schedule, work / f"{name}.pt", seed=recipe.seed)

    held_out = on_held_out(student, student.scores_and_targets, task)
    by_teacher = held_out["scores"].numpy(), (held_out["targets"] > _TEACHER_AGREES_FROM).numpy()
    by_people = _on_esc50(student.network, list(audio.classes), data)
    scores, is_right = (np.concatenate(pair) for pair in zip(by_teacher, by_people, strict=True))
    scores = strongest_only(scores, list(audio.classes))
    return student.network, [
        LabelClass(
            name=name,
            group=sound.group,
            threshold=reliable_threshold(
                scores[:, place],
                is_right[:, place],
                audio.label_precision,
                lowest=_LOWEST_THRESHOLD,
            ),
        )
        for place, (name, sound) in enumerate(audio.classes.items())
    ]


@torch.no_grad()
def _on_esc50(network: AudioNetwork, names: list[str], data: Path) -> tuple[Floats, Flags]:
    """The scores of each audible second, and whether people's label bears each class out."""
    usable, scores, is_right = set(open_esc50_clips(data / "esc50")), [], []
    for clip in esc50.read(data / "esc50"):
        if clip.path in usable:
            seconds = torch.from_numpy(clip.seconds())
            seconds = seconds[seconds.std(1) > _AUDIBLE_LEVEL]
            for row in network(seconds)["sounds"].numpy() if len(seconds) else ():
                scores.append(row)
                is_right.append([esc50.is_right(name, clip.category) for name in names])
    return np.array(scores), np.array(is_right)


def _examples(recipe: Recipe, data: Path) -> Iterator[Columns]:
    mixer = Mixer(recipe.audio, data, np.random.default_rng(recipe.seed))
    teacher, log_mel = Yamnet(data / "yamnet"), LogMel()
    no_speech = np.zeros(STEPS_PER_PATCH, bool)
    for done in range(0, recipe.audio.examples, _BATCH):
        mixtures = [mixer.mix() for _ in range(min(_BATCH, recipe.audio.examples - done))]
        waveforms = np.stack([mixture.samples for mixture in mixtures])
        embeddings, logits = zip(*map(teacher.listen, waveforms), strict=True)
        # Under music the teacher hears little else, so it also hears each layer on its own.
        layer_logits = [
            np.max([mixed, *(teacher.listen(layer)[1] for layer in mixture.clear_layers)], axis=0)
            for mixed, mixture in zip(logits, mixtures, strict=True)
        ]
        yield {
            "log_mel": log_mel(torch.from_numpy(waveforms)).numpy(),
            "teacher_embedding": np.stack(embeddings),
            "teacher_logits": np.stack(layer_logits),
            "suddenness": np.array([mixture.suddenness for mixture in mixtures]),
            "speech": np.stack([no_speech if m.speech is None else m.speech for m in mixtures]),
            "has_speech": np.array([mixture.speech is not None for mixture in mixtures]),
            "held_out": np.array([mixture.held_out for mixture in mixtures]),
        }


class _Student(nn.Module):
    """The network, with two heads that serve only to imitate the teacher."""

    membership: Tensor
    saliency: Tensor

    def __init__(self, recipe: AudioRecipe, teacher_classes: list[str]) -> None:
        super().__init__()
        self.network = AudioNetwork(len(recipe.classes))
        for part in (self.network.early, self.network.late):
            nn.utils.convert_conv2d_weight_memory_format(part, torch.channels_last)
        self.to_teacher_logits = nn.Linear(EMBEDDING_SIZE, len(teacher_classes))
        self.to_teacher_embedding = nn.Linear(EMBEDDING_SIZE, _TEACHER_EMBEDDING_SIZE)
        nn.init.constant_(self.to_teacher_logits.bias, -5)
        nn.init.constant_(self.network.classify.bias, -3)
        membership = torch.zeros(len(recipe.classes), len(teacher_classes))
        for place, sound in enumerate(recipe.classes.values()):
            membership[place, [teacher_classes.index(name) for name in sound.teacher_classes]] = 1
        self.register_buffer("membership", membership)
        self.register_buffer(
            "saliency", torch.tensor([s.saliency for s in recipe.classes.values()])
        )
        self._speech_class = list(recipe.classes).index("speech")

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.network.logits(batch["log_mel"])
        embedding, sounds = logits["embedding"], self._sound_targets(batch)
        # Voices inside effects and ambiences have no known timing, so they teach nothing here.
        is_timed = batch["has_speech"] | (sounds[:, self._speech_class] < _TEACHER_AGREES_FROM)
        saliency = (sounds.sqrt() * self.saliency).amax(1)
        saliency = saliency.maximum(_SUDDEN_SALIENCY * batch["suddenness"])
        cross_entropy = binary_cross_entropy_with_logits
        return {
            "sounds": 20 * cross_entropy(logits["sounds"], sounds),
            "saliency": 2 * cross_entropy(logits["saliency"], saliency),
            "speech": cross_entropy(logits["speech"][is_timed], batch["speech"][is_timed].float()),
            "teacher classes": 60
            * cross_entropy(
                self.to_teacher_logits(embedding), (batch["teacher_logits"] / 1.5).sigmoid()
            ),
            "teacher embedding": 15
            * mse_loss(self.to_teacher_embedding(embedding), batch["teacher_embedding"].sqrt()),
        }

    def scores_and_targets(self, batch: Batch) -> dict[str, Tensor]:
        scores = self.network.logits(batch["log_mel"])["sounds"].sigmoid()
        return {"scores": scores, "targets": self._sound_targets(batch)}

    def _sound_targets(self, batch: Batch) -> Tensor:
        return (batch["teacher_logits"].sigmoid()[:, None] * self.membership).amax(2)
