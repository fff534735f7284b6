"""Which videos there are, and where the files of each belong."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from skimreel.errors import SkimreelError, UsageError
from skimreel.folders import VIDEO_SUFFIXES, files_below

STATE_FOLDER = ".skimreel"
ENDINGS = {
    "reels": ".highlights.mp4",
    "keyframes": ".keyframes",
    "reports": ".html",
    "cognimuse": ".cognimuse",
}


@dataclass(frozen=True)
class Entry:
    source: Path  # absolute, like the archive
    archive: Path
    name: str  # the relative path

    def file(self, ending: str = ".json") -> Path:
        return self.archive / f"{self.name}{ending}"

    def note(self, kind: str) -> Path:
        """Where a run remembers something about this video for the next."""
        return self.archive / STATE_FOLDER / kind / self.name


def absolute(path: Path) -> Path:
    """A link keeps its own name, which is the one that its user knows."""
    return Path(os.path.normpath(path.absolute()))


def find_entries(paths: list[Path], archive: Path, unreadable: dict[Path, str]) -> list[Entry]:
    """The paths are absolute. Folders that cannot be listed are put into `unreadable`."""
    given = list(dict.fromkeys(paths))
    entries: dict[str, Entry] = {}
    for path in given:
        if not path.exists():
            raise SkimreelError(f"{path}: there is no such file or folder")
        top = path if path.is_dir() and len(given) == 1 else path.parent
        for source in _videos_in(path, archive, unreadable) if path.is_dir() else [path]:
            entry = Entry(source, archive, source.relative_to(top).as_posix())
            if (other := entries.setdefault(entry.name, entry)) != entry:
                raise _collision(entry, other)
    if not entries:
        raise SkimreelError(f"{paths[0]}: it holds no videos")
    return list(entries.values())


def check_letter_case(entries: list[Entry]) -> None:
    """Where the archive's disk does not tell A from a, neither may two names."""
    if (entries[0].archive / STATE_FOLDER.upper()).exists():
        folded: dict[str, Entry] = {}
        for entry in entries:
            if (other := folded.setdefault(entry.name.casefold(), entry)) != entry:
                raise _collision(entry, other)


def _collision(entry: Entry, other: Entry) -> UsageError:
    return UsageError(
        f"{entry.source} and {other.source} would both be written to {entry.file()};"
        " give a folder that holds both"
    )


def _videos_in(folder: Path, archive: Path, unreadable: dict[Path, str]) -> Iterator[Path]:
    def note(path: Path, error: OSError) -> None:
        unreadable[path] = str(error.strerror).lower()

    for path in files_below(
        folder,
        VIDEO_SUFFIXES | {".ogg"},
        skips=lambda inner: inner.resolve() == archive.resolve(),
        on_error=note,
    ):
        stem = Path(path.name.removesuffix(ENDINGS["reels"]))
        is_own_reel = stem.name != path.name and stem.suffix.lower() in VIDEO_SUFFIXES | {".ogg"}
        if not is_own_reel and (path.suffix.lower() != ".ogg" or _holds_theora(path)):
            yield path


def _holds_theora(path: Path) -> bool:
    """Most .ogg files are only sound."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return True  # so that it is named among the failures
    with path.open("rb") as file:
        return b"\x80theora" in file.read(1024)
