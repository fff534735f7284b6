"""The analysis of a video, as it is held in memory and saved as JSON.

Times are seconds from the first picture shown, spans are half-open, and scores lie in 0..1.
"""

import os
import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import unquote_to_bytes

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from skimreel.documents import explained, read_limited
from skimreel.limits import MAX_ANALYSIS_BYTES, MAX_SECONDS
from skimreel.outputs import write_whole
from skimreel.times import cut_step

CURVE_RATE = 25

Layer = Literal["audio", "visual", "sensory", "semantic", "fused"]
LAYERS: tuple[Layer, ...] = get_args(Layer)

Score = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS + 60)]


class Record(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
        use_attribute_docstrings=True,
    )


class Span(Record):
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end <= self.start:
            raise ValueError(
                f"the end ({self.end:g} s) must come after the start ({self.start:g} s)"
            )
        return self

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        return max(min(self.end, other.end) - max(self.start, other.start), 0)


class Label(Record):
    name: str
    score: Score


class Tag(Span):
    """A stretch in which one thing is seen or heard."""

    name: str
    score: Score
    group: Literal["picture", "sound", "human", "nature", "mechanical", "music"]


class Line(Span):
    """A subtitle."""

    text: str


class Event(Span):
    score: Score
    layers: list[Layer]
    """The curves that raised it."""
    labels: list[Label]
    """What is seen and heard in it, surest first. Model-labelled."""
    quote: str | None = None
    """Its most distinctive subtitle."""

    @property
    def title(self) -> str:
        return ", ".join(label.name for label in self.labels[:3])


class Keyframe(Record):
    time: Seconds
    score: Score


class Source(Record):
    name: str
    duration: Annotated[Seconds, Field(gt=0)]
    width: PositiveInt
    """As displayed: after rotation, and with square pixels."""
    height: PositiveInt
    frame_rate: str = Field(pattern=r"^[1-9]\d*(/[1-9]\d*)?$")
    """The exact nominal rate, such as 24000/1001."""
    start_timecode: str | None
    """A semicolon before the frames marks drop-frame counting."""
    audio_track: PositiveInt | None
    """The track that was heard, counted from 1."""
    fingerprint: str
    """A digest of the file's size and of samples of its bytes."""
    damage: list[str]
    """What was wrong with the file, if anything."""
    is_seekable: bool = True
    """False if some key frames need coding parameters from earlier in the file."""

    @property
    def cut_step(self) -> Fraction:
        return cut_step(Fraction(self.frame_rate))


class Curves(Record):
    """Saliency over time. Value i holds from i / rate to (i + 1) / rate seconds."""

    rate: Literal[25] = 25
    audio: list[Score] | None = Field(repr=False)
    visual: list[Score] = Field(repr=False)
    sensory: list[Score] = Field(repr=False)
    semantic: list[Score] = Field(repr=False)
    fused: list[Score] = Field(repr=False, min_length=1)


class Samples(Record):
    """Rows of signed bytes at a steady rate, in URL-safe base64. A value of 127 stands for 1."""

    rate: float = Field(gt=0)
    size: PositiveInt
    data: bytes = Field(repr=False, min_length=1)

    @model_validator(mode="after")
    def _has_whole_rows(self) -> Self:
        if len(self.data) % self.size:
            raise ValueError(f"the data is no whole number of rows of {self.size}")
        return self


class Query(Record):
    """The text that steered the curves and the events, and the two curves as they were before."""

    text: str
    relevance: list[Score] = Field(repr=False)
    semantic: list[Score] = Field(repr=False)
    fused: list[Score] = Field(repr=False)


class Provenance(Record):
    version: str
    model: str
    """A digest of the model."""
    settings: dict[str, Any]


class Filing(Record):
    """What `annotate` needs to know about an analysis in an archive."""

    source: str
    """Where the video was, as a file URL."""
    subtitles: list[str]
    """The fingerprints of the subtitle files beside it."""
    seal: str
    """A digest of all the other fields as they were written, which any edit breaks."""


def path_of(file_url: str) -> Path:
    place = os.fsdecode(unquote_to_bytes(file_url.removeprefix("file:")))
    return Path(re.sub(r"^///(?=\w:)|^//(?=/)", "", place))


class Analysis(Record):
    """What skimreel found in one video, and the summary that it chose."""

    format: Literal[1] = 1
    source: Source
    made_by: Provenance
    filing: Filing | None = None
    summary: list[Span]
    """The spans of the reel, in order."""
    events: list[Event]
    keyframes: list[Keyframe]
    scenes: list[Span] = Field(repr=False)
    shots: list[Span] = Field(repr=False, min_length=1)
    dissolves: list[Seconds] = Field(default_factory=list, repr=False)
    """The starts of the shots that begin with a dissolve."""
    speech: list[Span] = Field(repr=False)
    """Where somebody speaks without a pause."""
    subtitles: list[Line] = Field(repr=False)
    tags: list[Tag] = Field(repr=False)
    entry_points: list[Seconds] = Field(repr=False)
    """The source's coded key frames, from which a reel can copy without encoding."""
    curves: Curves
    embeddings: Samples
    """What each clip shows, as a unit vector."""
    sharpness: Samples
    meanings: Samples | None = None
    """With --semantic: the direction of X-CLIP's embedding of each clip."""
    query: Query | None = None

    @model_validator(mode="after")
    def _fits_its_source(self) -> Self:
        duration = self.source.duration
        curves = [
            getattr(each, name, None)
            for each in (self.curves, self.query)
            for name in (*LAYERS, "relevance")
        ]
        lengths = {len(curve) for curve in curves if curve is not None}
        if len(lengths) > 1 or abs(lengths.pop() / CURVE_RATE - duration) > 1:
            raise ValueError("the curves are not as long as the video")
        for span in self.summary:
            if span.start >= duration or span.end > duration + self.source.cut_step:
                raise ValueError(
                    f"the summary's span from {span.start:g} to {span.end:g} s runs past the"
                    f" video's end at {duration:g} s"
                )
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        text = read_limited(Path(path), MAX_ANALYSIS_BYTES)
        with explained(cls, Path(path)):
            return cls.model_validate_json(text)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        write_whole(Path(path), self.model_dump_json().encode(), force=force)

    def _repr_png_(self) -> bytes:
        """The plot that a notebook shows."""
        from skimreel.export.plot import plot_png

        return plot_png(self)
