"""The options of an evaluation, on top of those of an analysis."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from skimreel.options import Option, Seconds, Table, Word
from skimreel.settings import Force, Settings

DATASETS = "skimreel.evaluation.datasets"

Part = Literal["all", "dev", "test"]

_Item = TypeVar("_Item")


def _ratio(value: object) -> object:
    if isinstance(value, str) and "/" in value:
        over, under = value.split("/", 1)
        return float(over) / float(under) if float(under) else value
    return value


class FilmTiming(BaseModel):
    """Label time t is at offset + t / speed in the film. Without an offset, lengths must agree."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    offset: Seconds | None = None
    speed: Annotated[float, BeforeValidator(_ratio), Field(ge=0.5, le=2)] = 1


class EvaluationOutputs(Table):
    json_: Annotated[
        Path | None, Field(alias="json"), Option("outputs", "FILE", "write the figures")
    ] = None
    plot: Annotated[
        Path | None, Option("outputs", "FILE", "ROC and precision-recall: .png or .svg")
    ] = None
    force: Force = False


class EvaluationSettings(Settings):
    part: Annotated[Part | None, Word, Option("evaluation", "NAME", "all, dev or test")] = None
    videos: Annotated[
        Path | None, Option("evaluation", "DIR", "where the videos are (default: ROOT)")
    ] = None
    scores: Annotated[
        Path | None, Option("evaluation", "DIR", "score another system's curves or maps")
    ] = None
    method: Annotated[
        str | None,
        Word,
        Option("evaluation", "NAME", "of the maps (default: gaze or deep-shallow)"),
    ] = None
    films: Annotated[
        dict[str, FilmTiming], Option("file", "TABLE", "each film's offset and speed")
    ] = Field(default_factory=dict)


def part_of(items: Sequence[_Item], is_test: Sequence[bool], part: Part | None) -> list[_Item]:
    """Unless one is named, the test part if there is any: the shipped model learnt the rest."""
    part = part or ("test" if any(is_test) else "all")
    return [
        item
        for item, flag in zip(items, is_test, strict=True)
        if part in ("all", "test" if flag else "dev")
    ]
