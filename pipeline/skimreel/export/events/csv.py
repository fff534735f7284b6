"""Events as CSV, for a spreadsheet."""

from pathlib import Path

from skimreel.export.table import EVENT_COLUMNS, event_row, spreadsheet
from skimreel.records import Analysis


def render(analysis: Analysis, video: Path) -> bytes:
    rows = (
        event_row(
            n,
            e.start,
            e.end,
            e.score,
            e.layers,
            (label.name for label in e.labels),
            e.quote,
            analysis.source.name,
        )
        for n, e in enumerate(analysis.events, 1)
    )
    return spreadsheet([EVENT_COLUMNS, *rows])
