"""Prepared examples, kept on disk so that a stopped run resumes without its teachers."""

import logging
import shutil
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from torch import Tensor

from skimreel.arrays import Integers

Columns = Mapping[str, NDArray[Any]]
Batch = dict[str, Tensor]

_log = logging.getLogger(__name__)


def is_held_out(source_name: str) -> bool:
    """One source in ten is kept for validation, with every example that is made from it."""
    return zlib.crc32(source_name.encode()) % 10 == 0


def stored(folder: Path, count: int, make_batches: Callable[[], Iterable[Columns]]) -> Columns:
    """The arrays in a folder, made first if it is not there."""
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        _fill(unfinished, count, make_batches())
        unfinished.rename(folder)
    return {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}


def rows(columns: Columns, indices: Integers) -> Batch:
    tensors = {name: torch.from_numpy(column[indices]) for name, column in columns.items()}
    return {name: t.float() if t.is_floating_point() else t for name, t in tensors.items()}


def _fill(folder: Path, count: int, batches: Iterable[Columns]) -> None:
    files: dict[str, NDArray[Any]] = {}
    done = 0
    for batch in batches:
        size = len(next(iter(batch.values())))
        for name, values in batch.items():
            if name not in files:
                dtype = np.float16 if values.dtype.kind == "f" else values.dtype
                shape = (count, *values.shape[1:])
                files[name] = open_memmap(folder / f"{name}.npy", "w+", dtype, shape)
            files[name][done : done + size] = values
        if (done + size) * 20 // count > done * 20 // count:
            _log.info("%s: %d of %d examples", folder.stem, done + size, count)
        done += size
