"""Writing files whole or not at all, and never over something that should stay."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from skimreel.errors import SkimreelError, UsageError, naming
from skimreel.times import clock

_STAGE_PREFIX = ".skimreel-"
_LONGEST_STEM_BYTES = 200


@dataclass(frozen=True)
class Series:
    """Files in a folder, each named for a video and a time in it. Other files are left alone."""

    folder: Path
    video: Path
    suffix: str

    def name(self, seconds: float) -> str:
        time = clock(seconds, decimals=3, always_hours=True).replace(":", "-")
        return f"{self._stem}_{time}{self.suffix}"

    def existing(self) -> list[Path]:
        pattern = rf"{re.escape(self._stem)}_\d\d-\d\d-\d\d\.\d\d\d{re.escape(self.suffix)}"
        with naming(self.folder):
            paths = sorted(self.folder.iterdir()) if self.folder.exists() else []
        return [path for path in paths if re.fullmatch(pattern, path.name)]

    @property
    def _stem(self) -> str:
        return os.fsencode(self.video.stem)[:_LONGEST_STEM_BYTES].decode(errors="ignore")


def check_ending(path: Path, suffixes: Collection[str]) -> Path:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: this name must end in one of {', '.join(suffixes)}")
    return path


def check_targets(targets: Sequence[Path | Series], inputs: Sequence[Path], *, force: bool) -> None:
    """Refuse, before any work, what could not or should not be written."""
    files = [target for target in targets if isinstance(target, Path)]
    folders = [target.folder for target in targets if isinstance(target, Series)]
    files += [
        path for target in targets if isinstance(target, Series) for path in target.existing()
    ]
    kept = {_identity(path) for path in inputs} - {None}
    for path in files:
        with naming(path):
            if _identity(path) in kept:
                raise SkimreelError(f"{path}: this is an input, and is never overwritten")
            _check_replaceable(path, force=force)
    for folder, path in {_real(path).parent: path for path in files}.items():
        with naming(path):
            _check_writable(path, folder)
    for folder in folders:
        with naming(folder):
            _check_writable(folder, _real(folder))
    named: dict[Path, Path] = {}
    for path in (*(t for t in targets if isinstance(t, Path)), *dict.fromkeys(map(_real, folders))):
        if _real(path) in named:
            raise UsageError(f"{named[_real(path)]}: it is named for two outputs")
        named[_real(path)] = path
    for parent in {parent for real in named for parent in real.parents} - set(map(_real, folders)):
        if parent in named:
            raise UsageError(f"{named[parent]}: it is named both as a file and as a folder")


@contextmanager
def staged(path: Path, *, force: bool) -> Iterator[Path]:
    """A place to write a file, from which it is moved to the path once it is complete."""
    target = _real(path)
    with naming(path), _stage(target.parent) as stage:
        draft = stage / f"draft{path.suffix}"
        yield draft
        _check_replaceable(path, force=force)
        _publish(draft, target)


@contextmanager
def staged_series(series: Series, *, force: bool) -> Iterator[Path]:
    """A folder to write a series in. Once it is complete, it replaces the earlier series."""
    with naming(series.folder), _stage(series.folder) as stage:
        yield stage
        earlier = series.existing()
        for path in earlier:
            _check_replaceable(path, force=force)
        drafts = sorted(stage.iterdir())
        series.folder.mkdir(parents=True, exist_ok=True)
        for draft in drafts:
            _publish(draft, series.folder / draft.name)
        for path in set(earlier) - {series.folder / draft.name for draft in drafts}:
            path.unlink()


def write_whole(path: Path, content: bytes, *, force: bool) -> None:
    with staged(path, force=force) as draft:
        draft.write_bytes(content)


def remove_stages(folder: Path) -> None:
    """Those that killed processes left below a folder in which nothing else is being written."""
    for parent, folders, _ in os.walk(folder):
        for name in folders:
            if name.startswith(_STAGE_PREFIX):
                shutil.rmtree(Path(parent, name), ignore_errors=True)


@contextmanager
def _stage(folder: Path) -> Iterator[Path]:
    # On the target's own disk, where a move is atomic.
    with tempfile.TemporaryDirectory(prefix=_STAGE_PREFIX, dir=_nearest(_real(folder))) as stage:
        yield Path(stage)


def _publish(draft: Path, target: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())  # a full disk may not show before this
    if target.exists():
        draft.chmod(target.stat().st_mode)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(target)


def _identity(path: Path) -> tuple[int, int] | None:
    return ((status := path.stat()).st_dev, status.st_ino) if path.exists() else None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _nearest(folder: Path) -> Path:
    return next(each for each in (folder, *folder.parents) if each.exists())


def _check_replaceable(path: Path, *, force: bool) -> None:
    if path.exists() and not path.is_file():
        raise SkimreelError(f"{path}: this is a folder or a device, not a file")
    if path.exists() and not force:
        raise SkimreelError(f"{path}: it exists already; use --force to replace it")


def _check_writable(path: Path, folder: Path) -> None:
    if not _nearest(folder).is_dir():
        raise SkimreelError(f"{path}: {_nearest(folder)} is not a folder")
    with _stage(folder):
        pass
