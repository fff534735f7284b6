"""Tables for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

EVENT_COLUMNS = ("event", "start", "end", "score", "layers", "labels", "quote", "source")

_FORMULA_STARTS = ("=", "+", "-", "@")


def event_row(
    number: int,
    start: float,
    end: float,
    score: float,
    layers: Iterable[str],
    labels: Iterable[str],
    quote: str | None,
    source: str,
) -> list[object]:
    return [
        number,
        f"{start:.3f}",
        f"{end:.3f}",
        score,
        "; ".join(layers),
        "; ".join(labels),
        quote or "",
        source,
    ]


def spreadsheet(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
