"""Watch and listen to a video, and find its highlights."""

from importlib import import_module
from typing import TYPE_CHECKING

from skimreel.errors import SkimreelError, SkimreelWarning, UsageError
from skimreel.version import __version__

if TYPE_CHECKING:
    from skimreel.api import analyze, summarize
    from skimreel.archive.annotate import annotate
    from skimreel.archive.search import search
    from skimreel.evaluation.evaluate import evaluate
    from skimreel.mapping import saliency_map, write_maps
    from skimreel.records import Analysis
    from skimreel.training.train import train

__all__ = [
    "Analysis",
    "SkimreelError",
    "SkimreelWarning",
    "UsageError",
    "__version__",
    "analyze",
    "annotate",
    "evaluate",
    "saliency_map",
    "search",
    "summarize",
    "train",
    "write_maps",
]

# Imported on first use, so that `--help` does not wait for the decoders and the networks.
_LAZY_MODULES = {
    "Analysis": "records",
    "analyze": "api",
    "summarize": "api",
    "annotate": "archive.annotate",
    "search": "archive.search",
    "evaluate": "evaluation.evaluate",
    "saliency_map": "mapping",
    "write_maps": "mapping",
    "train": "training.train",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'skimreel' has no attribute {name!r}")
    return getattr(import_module(f"skimreel.{_LAZY_MODULES[name]}"), name)
