"""What a training recipe may say."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from skimreel.model import SoundGroup

Role = Literal["speech", "music", "effect", "ambience"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(_Section):
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: float


class SoundSource(_Section):
    files: str  # a pattern, below the data folder
    role: Role
    weight: PositiveFloat  # among the sources of its role


class SoundClass(_Section):
    group: SoundGroup
    saliency: float
    teacher_classes: list[str]


class AudioRecipe(_Section):
    examples: PositiveInt
    esc50_weight: PositiveFloat
    label_precision: float
    schedule: Schedule
    sources: list[SoundSource]
    classes: dict[str, SoundClass]


class VisualRecipe(_Section):
    backbone: str
    teacher: str
    label_precision: float
    examples: dict[Literal["photos", "osie", "tvsum", "hevc33", "cards"], PositiveInt]
    schedule: Schedule
    eventful_prompts: list[str]
    dull_prompts: list[str]
    other_prompts: list[str]
    concepts: dict[str, list[str]]


class Recipe(_Section):
    seed: int
    audio: AudioRecipe
    visual: VisualRecipe
