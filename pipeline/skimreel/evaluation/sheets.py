"""Spans and scores, as spreadsheets and other programs save them."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.documents import read_limited
from skimreel.errors import SkimreelError, naming
from skimreel.limits import MAX_TABLE_BYTES
from skimreel.records import Span
from skimreel.times import clock, parse_seconds

_Rows = list[tuple[int, list[str]]]  # each with its line's number

_HEADINGS = {
    "start": {"start", "starts", "begin", "beginning", "from", "in", "onset"},
    "end": {"end", "ends", "stop", "finish", "to", "out", "until", "offset"},
    "duration": {"duration", "length"},
}
_UNITS = {"ms|msec|millis|milliseconds?": 0.001, "mins?|minutes?": 60, "hrs?|hours?": 3600}
_FILLING_WORDS = re.compile(
    "|".join([*_UNITS, "frames?|time|timestamp|timecode|tc|t|at|in|point|number|no|index|clip"])
    + "|event|highlight|segment|secs?|seconds?|[hmsf]{1,3}"
)
_SCORE_HEADING = re.compile(r"scores?|saliency|importance", re.IGNORECASE)
_MOST_OVERRUN_SECONDS = 1


def read_spans(path: Path, duration: float, frame_rate: Fraction) -> list[Span]:
    """In order, with those that overlap joined."""
    rows = _rows(path)
    place = next((n for n, (_, cells) in enumerate(rows) if _columns(cells)), None)
    if place is None:
        rows, columns = _without_heading(path, rows)
        units, width = [1.0, 1.0], math.inf
    else:
        heading, rows = rows[place][1], rows[place + 1 :]
        columns, width = _columns(heading), len(heading)
        units = [_unit(heading[column], frame_rate) for column in columns.values()]
    spans = []
    for line, cells in rows:
        texts = [cells[n] if n < len(cells) else "" for n in columns.values()]
        if not any(texts) or _columns(cells):  # a note, or the heading again
            continue
        with _at_line(path, line):
            if any(cell.isdigit() for place, cell in enumerate(cells) if place >= width):
                raise ValueError("it has more numbers than headings; are its commas decimal marks?")
            start, end = map(_seconds, texts, units, [frame_rate] * 2)
            end += start * ("duration" in columns)
            if end <= start:
                raise ValueError(f"the end ({texts[1]}) must come after the start ({texts[0]})")
            if start >= duration or end > duration + _MOST_OVERRUN_SECONDS:
                hint = "; a spreadsheet takes 1:30 for hours and minutes, so type 0:01:30 there"
                raise ValueError(
                    f"{' to '.join(texts)} runs past the video's end at {clock(duration)}"
                    + hint * texts[0].endswith(":00")
                )
        spans.append(Span(start=start, end=min(end, duration)))
    return joined(spans)


def joined(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(start=merged[-1].start, end=max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def read_scores(path: Path) -> Floats:
    """Evenly spaced scores: a NumPy or JSON list, an analysis, or a column of a table."""
    try:
        if path.suffix.lower() == ".npy":
            with naming(path):
                values = np.load(path)
        elif path.suffix.lower() == ".json":
            saved = json.loads(read_limited(path, MAX_TABLE_BYTES))
            values = saved["curves"]["fused"] if isinstance(saved, dict) else saved
        else:
            values = list(_score_column(path, _rows(path)))
        scores = np.array(values, float).squeeze()
        if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
            raise ValueError("it must hold one finite score for each step")
    except (ValueError, KeyError, TypeError, EOFError) as error:
        raise SkimreelError(f"{path}: its scores cannot be read: {error}") from error
    return scores


def _score_column(path: Path, rows: _Rows) -> Iterator[float]:
    """The one that is headed so, or else the last. A single row is taken as a column."""
    if len(rows) == 1:
        rows = [(rows[0][0], [cell]) for cell in rows[0][1]]
    is_data = [
        any(re.fullmatch(r"[-+]?[\d.,:]+(e[-+]?\d+)?|nan|n/a|#.*[!?]", c, re.I) for c in cells)
        for _, cells in rows
    ]
    first = is_data.index(True) if any(is_data) else len(rows)
    heading, rows = rows[first - 1][1] if first else [], rows[first:]
    is_whole = all(len(cells) == 2 and re.fullmatch(r"-?\d+", "".join(cells)) for _, cells in rows)
    if rows and is_whole and len(heading) != 2:
        raise ValueError("its commas may part columns or mark decimals; give each column a heading")
    last = max((n for _, cells in rows for n, cell in enumerate(cells) if cell), default=0)
    column = next((n for n, cell in enumerate(heading) if _SCORE_HEADING.fullmatch(cell)), last)
    for line, cells in rows:
        with _at_line(path, line):
            if len(cells) > len(heading) > 1 and any(cells[len(heading) :]):
                raise ValueError("it has more numbers than headings; are its commas decimal marks?")
            text = cells[column] if column < len(cells) else ""
            if not re.fullmatch(r"[-+]?\d*[.,]?\d+\.?(e[-+]?\d+)?", text, re.IGNORECASE):
                raise ValueError(f"{text!r} is not a score")
        yield float(text.replace(",", "."))


@contextmanager
def _at_line(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SkimreelError(f"{path}: line {line}: {error}") from error


def _rows(path: Path) -> _Rows:
    """Without the empty ones. The separator is the one that splits the most lines."""
    text = read_limited(path, MAX_TABLE_BYTES, errors="replace")  # only numbers and headings count
    if "\0" in text:
        raise SkimreelError(f"{path}: this is not a table in plain text; save it as CSV")
    lines = io.StringIO(text, newline=None).readlines()
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in unquoted))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise SkimreelError(
            f"{path}: by line {reader.line_num}, a quote is out of place"
        ) from error
    return [(line, cells) for line, cells in rows if any(cells)]


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=start|..end)(?=time))", " ", f"  {heading}")
    return re.findall(r"[^\W_]+", spaced.lower())


def _columns(cells: list[str]) -> dict[str, int]:
    """Where a heading has the start, and the end or the duration; empty if this is no heading."""
    found: dict[str, int] = {}
    for name, telling in _HEADINGS.items():
        for place, words in enumerate(map(_words, cells)):
            others = [word for word in words if word not in telling]
            if len(others) < len(words) and all(map(_FILLING_WORDS.fullmatch, others)):
                found.setdefault(name, place)
        if len(found) == 2:
            break
    return found if "start" in found and len(found) == 2 else {}


def _without_heading(path: Path, rows: _Rows) -> tuple[_Rows, dict[str, int]]:
    """Other words above the times may name a unit or a meaning that would be missed."""
    for first, (line, cells) in enumerate(rows):
        times = [
            n for n, cell in enumerate(cells) if re.fullmatch(r"[\d.,][\d.,:;\shmsAP]*M?", cell)
        ]
        is_headed = first and all(
            n < len(rows[first - 1][1]) and rows[first - 1][1][n] for n in times
        )
        if len(times) == 2 and not is_headed:
            return rows[first:], dict(zip(("start", "end"), times, strict=True))
        if times:
            raise SkimreelError(f"{path}: line {line}: head the columns of times start and end")
    if rows:
        raise SkimreelError(f"{path}: it has no columns of start and end times")
    return [], {}


def _unit(heading: str, frame_rate: Fraction) -> float:
    units = _UNITS | {"frames?": float(1 / frame_rate)}
    return next(
        (s for name, s in units.items() for w in _words(heading) if re.fullmatch(name, w)), 1
    )


def _seconds(text: str, unit: float, frame_rate: Fraction) -> float:
    """The heading's unit is that of bare numbers."""
    text = text.lstrip("'")
    timecode = re.fullmatch(r"(\d+:\d\d:\d\d)[:;](\d\d)", text)
    if timecode and int(timecode[2]) < frame_rate:
        return parse_seconds(timecode[1]) + float(int(timecode[2]) / frame_rate)
    # A spreadsheet may show a length as a time of day.
    if morning := re.fullmatch(r"(\d+)(:\d\d:[\d.,]+)\s*am", text, re.IGNORECASE):
        return parse_seconds(f"{int(morning[1]) % 12}{morning[2]}")
    return parse_seconds(text) * (unit if re.fullmatch(r"[\d.,]+", text) else 1)
