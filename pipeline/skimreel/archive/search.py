"""Finding events across an archive."""

import sqlite3
from pathlib import Path
from typing import Any

from skimreel.archive.index import names_in, opened_index, video_name
from skimreel.archive.match import Match
from skimreel.archive.options import SearchOptions
from skimreel.errors import SkimreelError
from skimreel.options import PathLike
from skimreel.progress import Progress, unwatched


def search(archive: PathLike, *, progress: Progress = unwatched, **options: Any) -> list[Match]:
    """The events of an annotated archive that match, best first. `out` cuts them into a reel.

    The options are the command line's: `label="applause"`, `query="a dog jumps"`, `limit=10`.
    """
    settings, archive = SearchOptions.checked(options), Path(archive)
    with opened_index(archive) as database:
        if not database.execute("select 1 from files").fetchone():
            raise SkimreelError(f"{archive}: it holds no analyses; skimreel annotate makes them")
        # The networks and the decoders take longer to import than a search by label takes.
        if settings.query:
            from skimreel.archive.queries import matching_text

            found = matching_text(database, archive, settings, progress)
            matches = [match for match in found if set(settings.label) <= set(match.labels)]
        else:
            matches = _with_labels(database, settings)
        files = database.execute("select source from files") if settings.out else ()
        sources = [url for (url,) in files if url]
    matches = matches[: settings.limit]
    if settings.out:
        from skimreel.archive.montage import write_montage

        write_montage(settings.out, archive, sources, matches, settings, progress)
    return matches


def _with_labels(database: sqlite3.Connection, settings: SearchOptions) -> list[Match]:
    files = database.execute("select id, name from files")
    videos = {number: video_name(name) for number, name in files}
    events = database.execute(
        "select file, start, end, score, labels from events join files on file = id where true"
        + " and instr(labels, ?)" * len(settings.label)
        + " order by score desc, name, start limit ?",
        [*(f";{label};" for label in settings.label), settings.limit or -1],
    )
    return [
        Match(videos[file], start, end, score, names_in(labels))
        for file, start, end, score, labels in events
    ]
