"""A database of an archive's events. It is only a cache: it follows the JSON files."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from skimreel.archive.heads import read_head
from skimreel.errors import SkimreelError, SkimreelWarning, naming
from skimreel.folders import cache_folder, entries_below

# File names are bytes, because not all of them are text.
_SCHEMA = """
create table if not exists files (
    id integer primary key, name blob unique, version text, source text, duration real);
create table if not exists events (
    file integer, start real, end real, score real, layers text, labels text, quote text);
create table if not exists looks (
    file integer, start real, end real, labels text, meanings blob);
create index if not exists events_by_file on events (file);
create index if not exists looks_by_file on looks (file);
"""
_WAIT_SECONDS = 600


@contextmanager
def opened_index(archive: Path) -> Iterator[sqlite3.Connection]:
    """It lies on this machine, so the archive may be read-only or on a network disk."""
    if not archive.is_dir():
        raise SkimreelError(f"{archive}: there is no such folder")
    digest = hashlib.sha256(os.fsencode(archive.resolve()) + _SCHEMA.encode()).hexdigest()[:16]
    with closing(_connect(cache_folder() / "archives" / f"{digest}.sqlite")) as database, database:
        database.execute("begin immediate")
        _follow(database, archive)
        yield database


def _connect(path: Path) -> sqlite3.Connection:
    """One that cannot be written, or is damaged, gives way to one in memory."""
    with suppress(OSError, sqlite3.Error):
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=_WAIT_SECONDS)
        database.executescript(_SCHEMA)
        return database
    database = sqlite3.connect(":memory:")
    database.executescript(_SCHEMA)
    return database


def _follow(database: sqlite3.Connection, archive: Path) -> None:
    known = {
        name: (n, version)
        for n, name, version in database.execute("select id, name, version from files")
    }
    prefix = len(os.fsencode(archive / "x")) - 1
    for entry in entries_below(archive, (".json",)):
        with naming(archive), suppress(FileNotFoundError):
            status, name = entry.stat(), os.fsencode(entry.path).removeprefix(b"./")[prefix:]
            version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            number, known_version = known.pop(name, (None, None))
            if version != known_version:
                _forget(database, number)
                _learn(database, entry.path, name, version)
    for number, _ in known.values():
        _forget(database, number)


def _forget(database: sqlite3.Connection, number: int | None) -> None:
    for table, column in (("files", "id"), ("events", "file"), ("looks", "file")) if number else ():
        database.execute(f"delete from {table} where {column} = ?", [number])


def _learn(database: sqlite3.Connection, path: str, name: bytes, version: str) -> None:
    try:
        head = read_head(path) or {}
        source = (head.get("filing") or {}).get("source")
        duration = float(head["source"]["duration"])
        events = [
            (
                *(float(event[key]) for key in ("start", "end", "score")),
                ";".join(event["layers"]),
                f";{';'.join([label['name'] for label in event['labels']])};",
                event.get("quote"),
            )
            for event in head["events"]
        ]
    except (KeyError, TypeError, ValueError, AttributeError):
        if Path(path).with_suffix("").suffix:  # named for a video
            warnings.warn(
                f"{path}: it is no analysis, and is left out", SkimreelWarning, stacklevel=2
            )
        return
    added = database.execute(
        "insert into files values (null, ?, ?, ?, ?)", (name, version, source, duration)
    )
    database.executemany(f"insert into events values ({added.lastrowid}, ?, ?, ?, ?, ?, ?)", events)


def video_name(name: bytes) -> str:
    return os.fsdecode(name).replace(os.sep, "/")[: -len(".json")]


def names_in(joined: str) -> list[str]:
    return [name for name in joined.split(";") if name]
