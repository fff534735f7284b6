"""What a search finds."""

from typing import NamedTuple


class Match(NamedTuple):
    video: str  # its relative path; its analysis is that with .json, in the archive
    start: float
    end: float
    score: float
    labels: list[str]
