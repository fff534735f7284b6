"""The one table of options. It feeds the command line, the settings file, Python and the docs."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    model_validator,
)

from skimreel.documents import explained, read_toml
from skimreel.limits import MAX_HOURS, MAX_SECONDS
from skimreel.records import Span
from skimreel.times import parse_number, parse_seconds

FusionRule = Literal["linear", "inverse-variance", "min", "max", "weighted-min"]
Device = Literal["auto", "cpu", "cuda"]
Group = Literal["outputs", "selection", "rendering", "analysis"]
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Option:
    """How a field is shown to users."""

    group: Group
    placeholder: str | None  # None for a switch
    help: str


@dataclass(frozen=True)
class Length:
    amount: float
    is_percent: bool = False

    def seconds_of(self, duration: float) -> float:
        return duration * self.amount / 100 if self.is_percent else self.amount

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' if self.is_percent else 's'}"


def _length(value: object) -> Length:
    text = str(value).strip().lower()
    percent = re.fullmatch(r"([\d.,]+)\s*(?:%|per ?cent)", text)
    length = Length(parse_number(percent[1]), True) if percent else Length(_seconds(text))
    if not length.amount:
        raise ValueError("it must be more than zero")
    if length.is_percent and length.amount > 100:
        raise ValueError(f"{length} is more than the whole video")
    return length


def _seconds(value: object) -> float:
    seconds = parse_seconds(str(value))
    if seconds > MAX_SECONDS:
        raise ValueError(f"{value} is past the limit of {MAX_HOURS} hours")
    return seconds


def _span(value: object) -> object:
    ends = (
        re.split(r"\s*(?:[-\u2013\u2014]|\.\.|\bto\b)\s*", value)
        if isinstance(value, str)
        else value
    )
    if not isinstance(ends, list | tuple):
        return value
    if len(ends) != 2:
        raise ValueError(f"{value!r} is not a span such as 1:30-2:45")
    start, end = ends
    return {
        "start": _seconds(start or 0),
        "end": MAX_SECONDS if end in ("", "end") else _seconds(end),
    }


def _several(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _several_spans(value: object) -> object:
    """A pair of times is one span, not two."""
    with suppress(ValueError):
        if isinstance(value, list | tuple) and len([parse_seconds(str(v)) for v in value]) == 2:
            return [value]
    return _several(value)


def _word(value: object) -> object:
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


_Length = Annotated[Length, PlainValidator(_length), PlainSerializer(str)]
_Seconds = Annotated[float, BeforeValidator(_seconds)]
_Span = Annotated[Span, BeforeValidator(_span)]
_Spans = Annotated[tuple[_Span, ...], BeforeValidator(_several_spans)]
_Label = Annotated[str, AfterValidator(lambda name: " ".join(name.lower().split()))]
_Labels = Annotated[tuple[_Label, ...], BeforeValidator(_several)]
_Weight = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {
            name: next(each for each in field.metadata if isinstance(each, Option))
            for name, field in cls.model_fields.items()
        }

    @classmethod
    def checked(cls, options: dict[str, Any]) -> Self:
        """An option that is None counts as not given."""
        given = {k: v for k, v in options.items() if v is not None or k not in cls.model_fields}
        with explained(cls):
            return cls.model_validate(given)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys_one_way(cls, table: dict[str, Any]) -> dict[str, Any]:
        """A key may be spelt as on the command line, and may stand under its group's heading."""
        groups = {option.group for option in cls.options().values()}
        flat: dict[str, Any] = {}
        for key, value in table.items():
            is_heading = key.lower() in groups and isinstance(value, dict)
            for name, setting in value.items() if is_heading else [(key, value)]:
                if (field := name.lower().replace("-", "_")) in flat:
                    raise ValueError(f"{field} is set twice")
                flat[field] = setting
        return flat


class Outputs(_Table):
    out: Annotated[
        Path | None, Option("outputs", "FILE", "the reel: .mp4, .mov, .mkv or .webm")
    ] = None
    events: Annotated[
        tuple[Path, ...],
        BeforeValidator(_several),
        Option("outputs", "FILE", "the analysis (.json), or .csv, .vtt, .eaf, .txt, .png, .svg"),
    ] = ()
    keyframes: Annotated[
        Path | None, Option("outputs", "DIR|SHEET.jpg", "a picture of each event, or one sheet")
    ] = None
    report: Annotated[
        Path | None, Option("outputs", "FILE.html", "a page to see and correct the choice")
    ] = None
    timeline: Annotated[
        tuple[Path, ...],
        BeforeValidator(_several),
        Option("outputs", "FILE", "for an editor: .otio, .edl, .fcpxml or .xml"),
    ] = ()
    clips: Annotated[Path | None, Option("outputs", "DIR", "a file for each piece")] = None
    force: Annotated[bool, Option("outputs", None, "replace outputs that exist")] = False

    @classmethod
    def among(cls, options: dict[str, Any]) -> Self:
        return cls.checked({k: v for k, v in options.items() if k in cls.model_fields})

    def paths(self) -> list[Path]:
        paths = *self.events, *self.timeline, self.keyframes, self.report, self.clips, self.out
        return [path for path in paths if path]

    def or_default(self, video: Path) -> Self:
        default = Path(f"{video.stem}.highlights.mp4")
        return self if self.paths() else self.model_copy(update={"out": default})


class Settings(_Table):
    length: Annotated[
        _Length | None,
        Option("selection", "LENGTH", "of the reel: 20%, 90s or 1:30 (default: 20%, at most 5:00)"),
    ] = None
    range: Annotated[
        _Span | None, Option("selection", "A-B", "consider only this part, such as 1:30-12:00")
    ] = None
    keep: Annotated[_Spans, Option("selection", "A-B", "force a span into the reel")] = ()
    drop: Annotated[_Spans, Option("selection", "A-B", "keep a span out of the reel")] = ()
    prefer: Annotated[_Labels, Option("selection", "LABEL", "favour what has this label")] = ()
    avoid: Annotated[_Labels, Option("selection", "LABEL", "shun what has this label")] = ()
    shortest_piece: Annotated[
        _Seconds, Field(gt=0), Option("selection", "TIME", "the least between two joins")
    ] = 1.5
    longest_piece: Annotated[
        Annotated[_Seconds, Field(gt=0)] | None,
        Option("selection", "TIME", "the most between two joins"),
    ] = None
    keyframe_count: Annotated[
        Annotated[int, Field(ge=1, le=1000)] | None,
        Option("selection", "N", "how many key frames (default: one for each event)"),
    ] = None

    height: Annotated[
        Annotated[int, Field(ge=16, le=8704)] | None,
        Option("rendering", "N", "of the reel, in pixels (default: the video's own)"),
    ] = None
    quality: Annotated[
        Annotated[int, Field(ge=1, le=51)] | None,
        Option("rendering", "N", "x264's CRF: lower is better and larger (default: 20)"),
    ] = None
    reencode: Annotated[bool, Option("rendering", None, "encode every frame; copy none")] = False
    fade: Annotated[_Seconds, Field(le=10), Option("rendering", "TIME", "cross-fade the joins")] = 0

    fast: Annotated[bool, Option("analysis", None, "decode key frames only: quicker, rougher")] = (
        False
    )
    model: Annotated[
        Path | None, Option("analysis", "FILE", "another model than the shipped one")
    ] = None
    device: Annotated[
        Device, BeforeValidator(_word), Option("analysis", "NAME", "auto, cpu or cuda")
    ] = "auto"
    audio_track: Annotated[
        Annotated[int, Field(ge=1)] | None,
        Option("analysis", "N", "counted from 1 (default: the file's default track)"),
    ] = None
    fusion: Annotated[
        FusionRule,
        BeforeValidator(_word),
        Option("analysis", "RULE", "linear, inverse-variance, min, max or weighted-min"),
    ] = "linear"
    audio_weight: Annotated[_Weight, Option("analysis", "W", "of the sound")] = 0.3
    visual_weight: Annotated[_Weight, Option("analysis", "W", "of motion")] = 0.2
    semantic_weight: Annotated[_Weight, Option("analysis", "W", "of meaning")] = 0.5

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.longest_piece and self.longest_piece < self.shortest_piece:
            raise ValueError(f"longest_piece is under shortest_piece ({self.shortest_piece:g} s)")
        if any(kept.overlap(dropped) for kept in self.keep for dropped in self.drop):
            raise ValueError("a span to keep overlaps a span to drop")
        return self

    @classmethod
    def gather(cls, config: PathLike | None, options: dict[str, Any]) -> Self:
        """An option beats the settings file, which beats the default."""
        values: dict[str, Any] = {}
        if config is not None:
            saved = read_toml(cls, Path(config))
            values = {name: getattr(saved, name) for name in saved.model_fields_set}
            if saved.model:
                values["model"] = Path(config).parent / saved.model
        return cls.checked(
            values | {k: v for k, v in options.items() if v is not None or k not in values}
        )

    def recorded(self, group: Group) -> dict[str, Any]:
        """A group's values, as they are saved. A model is known by its digest, not its path."""
        names = {name for name, option in self.options().items() if option.group == group}
        return self.model_dump(mode="json", include=names - {"model", "device"})

    def given(self, group: Group) -> set[str]:
        """The names of a group's options that the user set."""
        return {name for name in self.model_fields_set if self.options()[name].group == group}
