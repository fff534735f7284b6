"""Finding the files in a folder, and the folder for what can be made again."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from skimreel.errors import SkimreelError, naming

VIDEO_SUFFIXES = frozenset(
    f".{ending}"
    for ending in (
        *("mp4", "m4v", "mov", "qt", "3gp", "3g2", "f4v", "mkv", "webm", "avi", "divx", "flv"),
        *("mpg", "mpeg", "m2v", "vob", "ts", "m2t", "m2ts", "mts", "mxf", "dv"),
        *("wmv", "asf", "wtv", "ogv", "ogm", "rm", "rmvb", "y4m", "nut", "gxf", "h264", "hevc"),
    )
)


def cache_folder() -> Path:
    return Path(os.environ.get("SKIMREEL_CACHE") or user_cache_path("skimreel"))


def files_below(folder: Path, suffixes: Collection[str], **walking: Any) -> Iterator[Path]:
    return (Path(entry.path) for entry in entries_below(folder, suffixes, **walking))


def entries_below(
    folder: Path,
    suffixes: Collection[str],
    *,
    skips: Callable[[Path], bool] = lambda folder: False,
    on_error: Callable[[Path, OSError], None] | None = None,
) -> Iterator[os.DirEntry[str]]:
    """In order, without hidden ones. Links are followed last, and each folder is entered once."""
    entered: set[tuple[int, int]] = set()
    pending, linked = [folder], list[Path]()
    while pending or linked:
        current = pending.pop() if pending else linked.pop(0)
        with naming(current):
            try:
                status = current.stat()
                entries = sorted(os.scandir(current), key=lambda entry: entry.name)
            except OSError as error:
                if not on_error or current == folder:
                    raise
                on_error(current, error)
                continue
        if (status.st_dev, status.st_ino) in entered:
            continue
        entered.add((status.st_dev, status.st_ino))
        folders: list[Path] = []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if Path(entry).is_dir() if entry.is_symlink() else entry.is_dir():
                if not skips(path := Path(entry)):
                    (linked if entry.is_symlink() else folders).append(path)
            elif entry.name[entry.name.rfind(".") :].lower() in suffixes:
                yield entry
        pending += reversed(folders)


def find_below(root: Path, name: str) -> Path:
    """Copies of a corpus differ in how deep its files lie."""
    if found := min(root.rglob(name), default=None):
        return found
    raise SkimreelError(f"{root}: no {name} is in this folder or below it")
