"""Prepared examples, kept on disk so that a stopped run resumes without its teachers."""

import hashlib
import logging
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.lib.format import dtype_to_descr, write_array_header_1_0
from numpy.typing import NDArray
from pydantic_core import to_json

Columns = Mapping[str, NDArray[Any]]

_REPORT_EVERY_SECONDS = 30

_log = logging.getLogger(__name__)


def is_held_out(source_name: str) -> bool:
    """One source in ten is kept for validation, with every example that is made from it."""
    return zlib.crc32(source_name.encode()) % 10 == 0


def work_name(name: str, *made_from: object) -> str:
    """A name that changes with what a thing is made from, so that nothing stale is resumed."""
    return f"{name}-{hashlib.sha256(to_json(made_from)).hexdigest()[:8]}"


def stored(folder: Path, make_batches: Callable[[], Iterable[Columns]]) -> Columns:
    """The arrays in a folder, made first if it is not there."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            unfinished = folder.with_suffix(".unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            _fill(unfinished, make_batches())
            unfinished.rename(folder)
    return {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}


def one_row(**values: Any) -> Columns:
    return {name: np.asarray(value)[None] for name, value in values.items()}


def stacked(rows: Iterable[Mapping[str, Any]]) -> dict[str, NDArray[Any]]:
    listed = list(rows)
    return {name: np.stack([row[name] for row in listed]) for name in listed[0]}


def _fill(folder: Path, batches: Iterable[Columns]) -> None:
    count, reported = 0, time.monotonic()
    with ExitStack() as stack:
        files = {}
        for batch in batches:
            count += len(next(iter(batch.values())))
            for name, values in batch.items():
                rows = values.astype(np.float16) if values.dtype.kind == "f" else values
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.npy").open("wb"))
                # NumPy pads a header so that the count can grow in place.
                files[name].seek(0)
                kind, shape = dtype_to_descr(rows.dtype), (count, *rows.shape[1:])
                header = {"descr": kind, "fortran_order": False, "shape": shape}
                write_array_header_1_0(files[name], header)
                files[name].seek(0, 2)
                files[name].write(rows.tobytes())
            if time.monotonic() > reported + _REPORT_EVERY_SECONDS:
                _log.info("%s: %d examples", folder.stem, count)
                reported = time.monotonic()
