"""An archive's table of events, its index page, and its list of failures."""

import csv
import html
import os
import sqlite3
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from skimreel.archive.index import names_in, opened_index, video_name
from skimreel.archive.layout import ENDINGS, STATE_FOLDER
from skimreel.errors import SkimreelWarning
from skimreel.export.table import EVENT_COLUMNS, event_row, spreadsheet
from skimreel.outputs import check_targets, write_whole
from skimreel.records import path_of
from skimreel.times import clock

EVENTS, PAGE, FAILURES = "events.csv", "index.html", "failures.csv"

_LINKS = {ENDINGS["reports"]: "report", ENDINGS["reels"]: "reel", ".json": "analysis"}
_MOST_LABELS = 6
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Archive</title><link rel="icon" href="data:,">
<style>
:root {{ color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }}
body {{ margin: 2rem auto; max-width: 70rem; padding: 0 1rem }}
table {{ border-collapse: collapse; width: 100% }}
th, td {{ border-top: 1px solid #8884; padding: .35rem .6rem; text-align: left }}
td:first-child {{ overflow-wrap: anywhere }}
</style>
<h1>Archive</h1>
<p>{count} videos, {hours:.1f} hours. <a href="{events}">All events, as CSV</a>
<table><tr><th>Video<th>Length<th>Events<th>Most often<th>Open
{rows}</table></html>
"""


def check_catalogue(archive: Path, *, force: bool) -> None:
    """Files of these names are somebody else's, unless the folder is an archive already."""
    is_archive = (archive / STATE_FOLDER).exists()
    paths = [archive / name for name in (EVENTS, PAGE, FAILURES)]
    check_targets(paths, [], force=force or is_archive)


def write_catalogue(archive: Path, failures: dict[Path, str], given: list[Path]) -> None:
    """`failures` are those of a run over the `given` files and folders."""
    failures = {**_other_failures(archive / FAILURES, set(given)), **failures}
    with opened_index(archive) as database:
        files = database.execute("select id, name, duration from files order by name").fetchall()
        _warn_of_orphans(database, archive, set(given))
        _update(archive / EVENTS, spreadsheet(_event_rows(database, files)))
        page = _PAGE.format(
            count=len(files),
            hours=sum(duration for *_, duration in files) / 3600,
            events=EVENTS,
            rows="".join(_page_row(database, archive, *file) for file in files),
        )
    _update(archive / PAGE, page.encode(errors="replace"))
    if failures:
        rows = sorted((str(path), cause) for path, cause in failures.items())
        _update(archive / FAILURES, spreadsheet([("file", "cause"), *rows]))
    else:
        (archive / FAILURES).unlink(missing_ok=True)


def _other_failures(table: Path, given: set[Path]) -> dict[Path, str]:
    lines = table.read_text("utf-8-sig", "replace").splitlines(True) if table.exists() else []
    earlier = {Path(row[0]): row[-1] for row in list(csv.reader(lines))[1:] if row}
    return {
        path: cause for path, cause in earlier.items() if given.isdisjoint([path, *path.parents])
    }


def _warn_of_orphans(database: sqlite3.Connection, archive: Path, given: set[Path]) -> None:
    """They are not removed: the video may only be on a disk that is not mounted."""
    for name, url in database.execute("select name, source from files where source is not null"):
        if not (source := path_of(url)).exists() and not given.isdisjoint(source.parents):
            message = f"{archive / os.fsdecode(name)}: its video is gone from {source}"
            warnings.warn(message, SkimreelWarning, stacklevel=4)


def _event_rows(
    database: sqlite3.Connection, files: list[tuple[int, bytes, float]]
) -> Iterator[Sequence[object]]:
    yield EVENT_COLUMNS
    for file, name, _ in files:
        events = database.execute("select * from events where file = ? order by rowid", [file])
        for number, (_, start, end, score, layers, labels, said) in enumerate(events, 1):
            yield event_row(
                number,
                start,
                end,
                score,
                names_in(layers),
                names_in(labels),
                said,
                video_name(name),
            )


def _page_row(
    database: sqlite3.Connection, archive: Path, file: int, name: bytes, duration: float
) -> str:
    events = database.execute("select labels from events where file = ?", [file]).fetchall()
    counts, video = Counter(n for (labels,) in events for n in names_in(labels)), video_name(name)
    texts = (
        video,
        clock(duration),
        len(events),
        ", ".join(n for n, _ in counts.most_common(_MOST_LABELS)),
    )
    links = [
        f'<a href="./{quote(os.fsencode(video + ending))}">{text}</a>'
        for ending, text in _LINKS.items()
        if (archive / f"{video}{ending}").exists()
    ]
    cells = [*(html.escape(str(text)) for text in texts), " ".join(links)]
    return f"<tr>{''.join(f'<td>{cell}' for cell in cells)}\n"


def _update(path: Path, content: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == content):
        write_whole(path, content, force=True)
