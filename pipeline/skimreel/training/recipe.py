"""What a training recipe may say."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from skimreel.documents import read_toml
from skimreel.evaluation.options import FilmTiming, Part
from skimreel.model import ClipFormat, SoundGroup
from skimreel.records import Layer

Role = Literal["speech", "music", "effect", "ambience"]
PictureSource = Literal["photos", "osie", "tvsum", "hevc33", "cards"]
TaskName = Literal["saliency", "concepts", "gaze"]
Join = Literal["sum", "concatenation", "fsrm"]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(_Section):
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: float
    examples_per_epoch: PositiveInt | None = None  # from each task; None: all of them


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
    examples: dict[PictureSource, PositiveInt]
    schedule: Schedule
    eventful_prompts: list[str]
    dull_prompts: list[str]
    other_prompts: list[str]
    concepts: dict[str, list[str]]


class SpatialRecipe(_Section):
    backbone: str
    teacher: str
    frames: dict[Literal["tvsum", "hevc33"], PositiveInt]
    teacher_schedule: Schedule
    gaze_join: Join
    gaze_schedule: Schedule
    objects_schedule: Schedule
    shallow_schedule: Schedule


class Recipe(_Section):
    kind: Literal["default"]
    seed: int
    audio: AudioRecipe
    visual: VisualRecipe
    spatial: SpatialRecipe


class Data(_Section):
    folder: Path = Path()  # below the data folder, like `videos`
    corpus: Literal["cognimuse", "tvsum", "summe", "spans", "osie", "hevc33", "esc50"] | None = None
    videos: Path | None = None
    part: Part | None = None
    layer: Layer = "fused"
    films: dict[str, FilmTiming] = Field(default_factory=dict)
    tasks: list[TaskName] | None = None


class FinetuneRecipe(_Section):
    kind: Literal["finetune"]
    base: Path | None = None
    semantic: bool = False
    folds: Annotated[int, Field(ge=2)] | None = None
    data: Data = Data()


class NetworkRecipe(_Section):
    kind: Literal["c3d", "audio-cnn", "susinet"]
    seed: NonNegativeInt = 1
    base: Path | None = None
    width: Annotated[float, Field(gt=0, le=1)] = 1
    depth: Literal[18, 50] = 50
    inflate: str | None = None
    checkpoint: Path | None = None
    clip: ClipFormat = ClipFormat(size=(112, 112))
    folds: Annotated[int, Field(ge=2)] | None = None
    only_fold: PositiveInt | None = None
    schedule: Schedule
    data: Annotated[list[Data], Field(min_length=1)] = [Data()]

    @model_validator(mode="after")
    def _can_start(self) -> Self:
        if self.inflate and (self.kind != "susinet" or self.width != 1):
            raise ValueError("only susinet at its full width can be inflated")
        if self.kind == "c3d" and self.clip.frames < 16:
            raise ValueError("c3d needs clips of at least 16 frames")
        return self


class _Kind(BaseModel):
    kind: Literal["default", "finetune", "c3d", "audio-cnn", "susinet"]


AnyRecipe = Recipe | FinetuneRecipe | NetworkRecipe


def read_recipe(path: Path) -> AnyRecipe:
    """The files that it names are found from its own folder."""
    kind = read_toml(_Kind, path).kind
    tables: dict[str, type[AnyRecipe]] = {"default": Recipe, "finetune": FinetuneRecipe}
    recipe = read_toml(tables.get(kind, NetworkRecipe), path)
    return recipe.model_copy(update={k: path.parent / v for k, v in recipe if isinstance(v, Path)})
