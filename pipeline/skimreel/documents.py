"""Reading the files that people edit, and saying in one line what is wrong with them."""

import difflib
import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from skimreel.errors import SkimreelError, UsageError, naming
from skimreel.limits import MAX_SETTINGS_BYTES

_Model = TypeVar("_Model", bound=BaseModel)


def read_limited(path: Path, most_bytes: int, *, errors: str = "strict") -> str:
    with naming(path):
        if path.stat().st_size > most_bytes:
            raise SkimreelError(f"{path}: it is larger than the limit of {most_bytes >> 20} MB")
        try:
            content = path.read_bytes()
            return content.decode(json.detect_encoding(content), errors)
        except UnicodeDecodeError as error:
            raise SkimreelError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error


def read_toml(model: type[_Model], path: Path) -> _Model:
    try:
        table = tomllib.loads(read_limited(path, MAX_SETTINGS_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise SkimreelError(f"{path}: this is not valid TOML: {error}") from error
    with explained(model, path):
        return model.model_validate(table)


@contextmanager
def explained(model: type[BaseModel], path: Path | None = None) -> Iterator[None]:
    """Report the first bad value of a file or, without a path, of the options given."""
    try:
        yield
    except ValidationError as error:
        problems = error.errors()
        # A misspelt key is also a missing one, and the spelling is the better clue.
        problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
        key = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if problem["type"] == "extra_forbidden":
            guesses = difflib.get_close_matches(key, model.model_fields, 1)
            cause = "there is no such key" + "".join(f"; did you mean {g}?" for g in guesses)
        elif problem["type"] == "missing":
            cause = "it must be given"
        elif (
            key
            and problem["type"] != "value_error"
            and isinstance(problem["input"], str | int | float)
        ):
            cause += f", not {problem['input']!r:.40}"
        message = ": ".join(filter(None, [str(path or ""), key, cause]))
        raise (SkimreelError if path else UsageError)(message) from error
