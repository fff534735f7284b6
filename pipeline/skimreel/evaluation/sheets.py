"""Spans and scores, as spreadsheets and other programs save them."""

import csv
import io
import json
import re
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.documents import read_limited
from skimreel.errors import SkimreelError, naming
from skimreel.limits import MAX_TABLE_BYTES
from skimreel.records import Span
from skimreel.times import clock, parse_seconds

_Rows = list[tuple[int, list[str]]]

_HEADINGS = {
    "start": r"start|begin|beginning|from|in|onset",
    "end": r"end|stop|finish|to|out|until|offset",
    "duration": r"duration|length",
}
_UNITS = r"ms|msec|milliseconds?", r"frames?", r"min|mins|minutes?"
_MOST_OVERRUN_SECONDS = 1


def read_spans(path: Path, duration: float, frame_rate: Fraction) -> list[Span]:
    """In order, with those that overlap joined."""
    rows = _rows(path)
    place = next((n for n, (_, cells) in enumerate(rows) if _columns(cells)), None)
    if place is None:
        rows, columns = _without_heading(path, rows)
        units = [1.0, 1.0]
    else:
        columns, heading, rows = _columns(rows[place][1]), rows[place][1], rows[place + 1 :]
        units = [_unit(heading[column], frame_rate) for column in columns.values()]
    pairs = []
    for line, cells in rows:
        texts = [cells[n] if n < len(cells) else "" for n in columns.values()]
        if not any(texts) or _columns(cells):  # a note, or the heading again
            continue
        try:
            start, end = (
                _seconds(text, unit, frame_rate) for text, unit in zip(texts, units, strict=True)
            )
            end += start * ("duration" in columns)
            if end <= start:
                raise ValueError(f"the end ({texts[1]}) must come after the start ({texts[0]})")
            if start >= duration or end > duration + _MOST_OVERRUN_SECONDS:
                raise ValueError(
                    f"{' to '.join(texts)} runs past the video's end at {clock(duration)};"
                    " a spreadsheet takes 1:30 for hours and minutes, so type 0:01:30 there"
                )
        except ValueError as error:
            raise SkimreelError(f"{path}: line {line}: {error}") from error
        pairs.append(Span(start=start, end=min(end, duration)))
    return joined(pairs)


def joined(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(start=merged[-1].start, end=max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def read_scores(path: Path) -> Floats:
    """Evenly spaced scores: a NumPy or JSON list, an analysis, or a table's last column."""
    try:
        if path.suffix.lower() == ".npy":
            with naming(path):
                values = np.load(path)
        elif path.suffix.lower() == ".json":
            saved = json.loads(read_limited(path, MAX_TABLE_BYTES))
            values = saved["curves"]["fused"] if isinstance(saved, dict) else saved
        else:
            values = _last_column([list(filter(None, cells)) for _, cells in _rows(path)])
        scores = np.array(values, float).squeeze()
        if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
            raise ValueError("it must hold one finite score for each step")
    except (ValueError, KeyError, TypeError, EOFError) as error:
        raise SkimreelError(f"{path}: its scores cannot be read: {error}") from error
    return scores


def _last_column(rows: list[list[str]]) -> list[float]:
    first = next((n for n, cells in enumerate(rows) if re.match(r"-?[.\d]+\b", cells[-1])), 0)
    heading, rows = rows[first - 1] if first else [], rows[first:]
    is_whole = all(len(cells) == 2 and re.fullmatch(r"-?\d+", "".join(cells)) for cells in rows)
    if is_whole and len(heading) != 2:
        raise ValueError("its commas may part columns or mark decimals; give each column a heading")
    texts = rows[0] if len(rows) == 1 else [cells[-1] for cells in rows]
    return [float(text.replace(",", ".")) for text in texts]


def _rows(path: Path) -> _Rows:
    """Without the empty ones. The separator is the one that splits the most rows."""
    text = read_limited(path, MAX_TABLE_BYTES, errors="replace")  # only times and headings count
    tables = []
    for separator in "\t;|,":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True
        )
        with suppress(csv.Error):
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
            tables.append([(n, cells) for n, cells in rows if any(cells)])
    if not tables or "\0" in text:
        raise SkimreelError(f"{path}: this is not a table in plain text; save it as CSV")
    return max(tables, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))


def _columns(cells: list[str]) -> dict[str, int]:
    """Where a heading has the start, and the end or the duration; empty if this is no heading."""
    found: dict[str, int] = {}
    for name, words in _HEADINGS.items():
        pattern = rf"(?:t|time|clip|event|highlight)?[\W_]*(?:{words})(?:time|secs?|[\W_].*)?"
        places = [n for n, cell in enumerate(cells) if re.fullmatch(pattern, cell, re.IGNORECASE)]
        if places and len(found) < 2:
            found[name] = places[0]
    return found if "start" in found and len(found) == 2 else {}


def _without_heading(path: Path, rows: _Rows) -> tuple[_Rows, dict[str, int]]:
    for first, (line, cells) in enumerate(rows):
        times = [
            n for n, cell in enumerate(cells) if re.fullmatch(r"[\d.,][\d.,:;\shmsAP]*M?", cell)
        ]
        if len(times) == 2:
            return rows[first:], dict(zip(("start", "end"), times, strict=True))
        if times:
            raise SkimreelError(f"{path}: line {line}: head the columns of times start and end")
    if rows:
        raise SkimreelError(f"{path}: it has no columns of start and end times")
    return [], {}


def _unit(heading: str, frame_rate: Fraction) -> float:
    for words, seconds in zip(_UNITS, (0.001, float(1 / frame_rate), 60), strict=True):
        if re.search(rf"[\W_](?:{words})\W*$", heading, re.IGNORECASE):
            return seconds
    return 1


def _seconds(text: str, unit: float, frame_rate: Fraction) -> float:
    text = text.lstrip("'")
    if timecode := re.fullmatch(r"(\d+:\d\d:\d\d)[:;](\d\d)", text):
        return parse_seconds(timecode[1]) + float(int(timecode[2]) / frame_rate)
    # A spreadsheet may show a length as a time of day.
    if morning := re.fullmatch(r"(\d+)(:\d\d:[\d.,]+)\s*am", text, re.IGNORECASE):
        return parse_seconds(f"{int(morning[1]) % 12}{morning[2]}")
    return parse_seconds(text) * (1 if ":" in text else unit)
