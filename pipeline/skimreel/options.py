"""What tables of options are made of, and how their values are read."""

import math
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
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

from skimreel.documents import explained
from skimreel.errors import UsageError
from skimreel.limits import MAX_HOURS, MAX_SECONDS
from skimreel.records import Span
from skimreel.times import parse_number, parse_seconds

# Options of the group "file" have no flag: they stand only in a settings file.
Group = Literal["outputs", "selection", "rendering", "analysis", "archive", "evaluation", "file"]
PathLike = str | os.PathLike[str]

_MOST_ASPECT = 8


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


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    found = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    if not found:
        raise UsageError("no file was given")
    return found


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


def _aspect(value: object) -> Fraction:
    sides = [
        parse_number(side) for side in re.split(r"\s*[:x/\u00d7]\s*", str(value).lower().strip())
    ]
    if len(sides) > 2 or not all(sides):
        raise ValueError(f"{value!r} is not a shape such as 9:16")
    aspect = Fraction(sides[0] / math.prod(sides[1:])).limit_denominator(1000)
    if not 1 / _MOST_ASPECT <= aspect <= _MOST_ASPECT:
        raise ValueError(f"{value} is past the limit of {_MOST_ASPECT} to 1")
    return aspect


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


Aspect = Annotated[Fraction, PlainValidator(_aspect), PlainSerializer(str)]
Word = BeforeValidator(_word)
Several = BeforeValidator(_several)
ReelLength = Annotated[Length, PlainValidator(_length), PlainSerializer(str)]
Seconds = Annotated[float, BeforeValidator(_seconds)]
TypedSpan = Annotated[Span, BeforeValidator(_span)]
TypedSpans = Annotated[tuple[TypedSpan, ...], BeforeValidator(_several_spans)]
_Label = Annotated[str, AfterValidator(lambda name: " ".join(name.lower().split()))]
Labels = Annotated[tuple[_Label, ...], Several]
Weight = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {
            field.alias or name: next(each for each in field.metadata if isinstance(each, Option))
            for name, field in cls.model_fields.items()
        }

    @classmethod
    def checked(cls, options: dict[str, Any]) -> Self:
        """An option that is None counts as not given."""
        given = {k: v for k, v in options.items() if v is not None or k not in cls.options()}
        with explained(cls):
            return cls.model_validate(given)

    @classmethod
    def split(cls, options: dict[str, Any]) -> tuple[Self, dict[str, Any]]:
        """This table's options, and the others."""
        own = {name: value for name, value in options.items() if name in cls.options()}
        return cls.checked(own), {k: v for k, v in options.items() if k not in own}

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
