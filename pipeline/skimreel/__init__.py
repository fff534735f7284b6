"""Watch and listen to a video, and find its highlights."""

from importlib import import_module
from typing import TYPE_CHECKING

from skimreel.errors import SkimreelError, SkimreelWarning, UsageError
from skimreel.version import __version__

if TYPE_CHECKING:
    from skimreel.api import analyze, summarize
    from skimreel.records import Analysis

__all__ = [
    "Analysis",
    "SkimreelError",
    "SkimreelWarning",
    "UsageError",
    "__version__",
    "analyze",
    "summarize",
]

# Imported on first use, so that `--help` does not wait for the decoders and the networks.
_LAZY_MODULES = {"Analysis": "records", "analyze": "api", "summarize": "api"}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'skimreel' has no attribute {name!r}")
    return getattr(import_module(f"skimreel.{_LAZY_MODULES[name]}"), name)
