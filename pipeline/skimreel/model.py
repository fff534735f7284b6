"""The model file: a zip archive of a manifest and two ONNX graphs. It holds no code."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from skimreel.errors import SkimreelError, naming

SHIPPED_MODEL = Path(__file__).parent / "weights" / "default.skimreel"
SAMPLE_RATE = 16000

SoundGroup = Literal["human", "nature", "mechanical", "music"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class LabelClass(_Part):
    name: str
    threshold: float | None = Field(description="The least score shown; null: never reliable.")
    group: SoundGroup | None = None


class ClipFormat(_Part):
    frames: int = Field(default=16, ge=2, le=64)
    frame_rate: float = Field(default=8, gt=0, le=60)
    size: tuple[int, int] = (112, 64)
    middle_size: tuple[int, int] = (224, 128)

    @property
    def seconds(self) -> float:
        return self.frames / self.frame_rate


class Manifest(_Part):
    format: Literal[1] = 1
    clip: ClipFormat
    concepts: list[LabelClass]
    sounds: list[LabelClass]


@dataclass(frozen=True, repr=False)
class Model:
    manifest: Manifest
    visual_graph: bytes
    audio_graph: bytes

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with naming(path), zipfile.ZipFile(path) as archive:
                manifest = Manifest.model_validate_json(archive.read("manifest.json"))
                return cls(manifest, archive.read("visual.onnx"), archive.read("audio.onnx"))
        except (zipfile.BadZipFile, zlib.error, KeyError, ValidationError) as error:
            raise SkimreelError(
                f"{path}: this is not a skimreel model, or it is damaged"
            ) from error

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in self._members().items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return buffer.getvalue()

    def digest(self) -> str:
        return hashlib.sha256(b"".join(self._members().values())).hexdigest()[:16]

    def _members(self) -> dict[str, bytes]:
        return {
            "manifest.json": self.manifest.model_dump_json(indent=1).encode(),
            "visual.onnx": self.visual_graph,
            "audio.onnx": self.audio_graph,
        }
