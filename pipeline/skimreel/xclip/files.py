"""Filling the shipped X-CLIP graphs with the published weights, once, in 8 bits."""

import hashlib
import json
import math
import shutil
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.errors import SkimreelError, naming
from skimreel.folders import cache_folder
from skimreel.model import WEIGHTS

HUB_NAME = "microsoft/xclip-base-patch32"
BLOCK = 128  # weights that share a scale

BUNDLE = WEIGHTS / "xclip.zip"
_CHECKPOINT, _TOKENIZER = "model.safetensors", "tokenizer.json"


def prepared(source: Path | None) -> Path:
    """The folder of runnable graphs, made from a folder of the hub's files or from the hub."""
    digest = hashlib.sha256(BUNDLE.read_bytes())
    if source:
        with naming(source / _CHECKPOINT):
            status = (source / _CHECKPOINT).stat()
        digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
    folder = cache_folder() / f"xclip-{digest.hexdigest()[:12]}"
    if folder.exists():
        return folder

    from filelock import FileLock

    with naming(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                unfinished = folder.with_suffix(".unfinished")
                shutil.rmtree(unfinished, ignore_errors=True)
                _fill(unfinished, *(_file(source, name) for name in (_CHECKPOINT, _TOKENIZER)))
                unfinished.rename(folder)
    return folder


def _file(source: Path | None, name: str) -> Path:
    if source:
        if not (source / name).is_file():
            raise SkimreelError(f"{source}: it has no {name}")
        return source / name

    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(HUB_NAME, name))
    except Exception as error:  # the hub passes on the errors of its HTTP libraries
        raise SkimreelError(
            f"{HUB_NAME}: it could not be downloaded ({type(error).__name__}); put its"
            f" {_CHECKPOINT} and {_TOKENIZER} in a folder, and give that as --xclip"
        ) from error


def _fill(folder: Path, checkpoint: Path, tokenizer: Path) -> None:
    from safetensors import SafetensorError, safe_open

    with zipfile.ZipFile(BUNDLE) as bundle:
        bundle.extractall(folder)
    shutil.copyfile(tokenizer, folder / _TOKENIZER)
    try:
        for file, shape in json.loads((folder / "weights.json").read_bytes()).items():
            name, ending = file.rsplit(".", 1)
            # Opened for each tensor, or all that was read would stay in memory.
            with safe_open(checkpoint, "numpy") as tensors:
                values = _derived(tensors.get_tensor(name), ending)
            (folder / file).write_bytes(values.reshape(math.prod(shape)).tobytes())
    except (SafetensorError, ValueError) as error:
        raise SkimreelError(f"{checkpoint}: this is not {HUB_NAME}, or it is damaged") from error


def _derived(weights: NDArray[Any], ending: str) -> NDArray[Any]:
    if ending in ("float", "half"):
        return weights.astype(np.float32 if ending == "float" else np.float16)
    blocks = weights.astype(np.float32).reshape(-1, BLOCK)
    scales = np.abs(blocks).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
    return np.asarray(
        scales if ending == "scales" else (np.round(blocks / scales) + 128).astype(np.uint8)
    )
