"""The two kinds of MATLAB file in which corpora are published."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skimreel.errors import SkimreelError

if TYPE_CHECKING:
    import h5py


@contextmanager
def variables(path: Path) -> Iterator[dict[str, Any]]:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with _as_published(path, MatReadError, NotImplementedError, MemoryError, zlib.error):
        yield loadmat(path, simplify_cells=True)


@contextmanager
def group(path: Path, name: str) -> Iterator["h5py.Group"]:
    """A structure in a file of version 7.3."""
    import h5py

    with _as_published(path), h5py.File(path) as file:
        yield file[name]


def cells(parent: "h5py.Group", name: str) -> list[Any]:
    return [parent.file[reference][:] for reference in parent[name][:].ravel()]


def texts(parent: "h5py.Group", name: str) -> list[str]:
    return ["".join(map(chr, cell.ravel())) for cell in cells(parent, name)]


@contextmanager
def _as_published(path: Path, *also: type[Exception]) -> Iterator[None]:
    errors: tuple[type[Exception], ...] = (
        OSError,
        KeyError,
        IndexError,
        TypeError,
        ValueError,
        *also,
    )
    try:
        yield
    except errors as error:
        raise SkimreelError(f"{path}: it is damaged, or not as published: {error}") from error
