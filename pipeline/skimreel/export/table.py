"""Events as CSV, for a spreadsheet."""

import csv
import io

from skimreel.records import Analysis

_FORMULA_STARTS = ("=", "+", "-", "@")


def events_csv(analysis: Analysis) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["event", "start", "end", "score", "layers", "labels", "quote", "source"])
    for number, event in enumerate(analysis.events, 1):
        labels = "; ".join(label.name for label in event.labels)
        texts = "; ".join(event.layers), labels, event.quote or "", analysis.source.name
        times = f"{event.start:.3f}", f"{event.end:.3f}"
        writer.writerow([number, *times, event.score, *map(_inert, texts)])
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
