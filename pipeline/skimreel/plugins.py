"""Folders in which each file is one cue, format, method or data set, known by the file's name."""

import pkgutil
from importlib import import_module
from types import ModuleType

from skimreel.errors import UsageError


def names_in(package: str) -> list[str]:
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return sorted(module.name.replace("_", "-") for module in modules)


def load(package: str, name: str) -> ModuleType:
    if name.lower() not in (names := names_in(package)):
        raise UsageError(f"there is no {name!r}; choose one of {', '.join(names)}")
    return import_module(f"{package}.{name.lower().replace('-', '_')}")
