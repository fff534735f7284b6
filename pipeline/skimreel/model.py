"""The model file: a zip archive of a manifest and ONNX graphs. It holds no code."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skimreel.errors import SkimreelError, UsageError, naming
from skimreel.limits import MAX_MODEL_BYTES

WEIGHTS = Path(__file__).parent / "weights"
SHIPPED_MODEL = WEIGHTS / "default.skimreel"
SAMPLE_RATE = 16000
OBJECTS_SIZE = (224, 224)

SoundGroup = Literal["human", "nature", "mechanical", "music"]
GraphName = Literal["visual", "audio", "gaze", "deep", "shallow"]

_Side = Annotated[int, Field(ge=8, le=1024)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class LabelClass(_Part):
    name: str
    threshold: float | None = Field(description="The least score shown; null: never reliable.")
    group: SoundGroup | None = None


class _Window(_Part):
    frames: int = Field(default=16, ge=2, le=64)
    frame_rate: float = Field(default=8, gt=0, le=60)
    size: tuple[_Side, _Side] = (112, 64)


class ClipFormat(_Window):
    middle_size: tuple[_Side, _Side] = (224, 128)

    @property
    def seconds(self) -> float:
        return self.frames / self.frame_rate


class GazeFormat(_Window):
    keeps_shape: bool = Field(description="Frames keep their shape, and `size` gives the area.")


class Head(_Part):
    """The logistic function of a weighted sum of named inputs."""

    weights: dict[str, list[float]]
    bias: float


class Tuning(_Part):
    """What was learnt from a user's labels, on top of the networks."""

    importance: Head
    fusion: Head


class Manifest(_Part):
    format: Literal[1] = 1
    clip: ClipFormat
    gaze: GazeFormat
    concepts: list[LabelClass]
    sounds: list[LabelClass]
    alone: tuple[Literal["visual", "audio"], ...] = Field(
        default=(), description="The networks whose saliency is used with no other cue."
    )
    tuning: Tuning | None = None

    def check_labels(self, names: Iterable[str]) -> None:
        shown = sorted({c.name for c in (*self.concepts, *self.sounds) if c.threshold is not None})
        if (name := next((name for name in names if name not in shown), None)) is not None:
            raise UsageError(f"the model has no label {name!r}; it has {', '.join(shown)}")


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    manifest: Manifest
    graphs: Mapping[GraphName, bytes]
    path: Path | None = None

    @staticmethod
    def load(path: Path | None = None) -> "Model":
        """The shipped model, or another. A file is read once, until it changes."""
        path = path or SHIPPED_MODEL
        with naming(path):
            status = path.stat()
            return _read(path, status.st_ino, status.st_size, status.st_mtime_ns)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in self._members().items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return buffer.getvalue()

    @cached_property
    def digest(self) -> str:
        return _digest(self._members().values())

    @cached_property
    def networks_digest(self) -> str:
        """Of what perception depends on, which fine-tuning leaves as it is."""
        clip = self.manifest.clip.model_dump_json().encode()
        return _digest([clip, self.graphs["visual"], self.graphs["audio"]])

    def _members(self) -> dict[str, bytes]:
        graphs = {f"{name}.onnx": self.graphs[name] for name in get_args(GraphName)}
        return {"manifest.json": self.manifest.model_dump_json(indent=1).encode(), **graphs}


@lru_cache(maxsize=2)
def _read(path: Path, *_version: int) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise SkimreelError(f"{path}: it is past the limit of {MAX_MODEL_BYTES >> 30} GB")
            manifest = Manifest.model_validate_json(archive.read("manifest.json"))
            graphs = {name: archive.read(f"{name}.onnx") for name in get_args(GraphName)}
            return Model(manifest, graphs, path)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValidationError) as error:
        raise SkimreelError(f"{path}: this is not a skimreel model, or it is damaged") from error


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:16]
