"""The failures that users can cause, each with a message of one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class SkimreelError(Exception):
    """A job cannot be done. The message names the file, if there is one, and the cause."""


class UsageError(SkimreelError):
    """An option is unknown or has an impossible value."""


class AccessError(SkimreelError):
    """The operating system refused a file. Its content may be sound, and a later try may work."""


class SkimreelWarning(UserWarning):
    """A job was done, but its user should know something about the result."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn the operating system's complaints about a file into one line that names it."""
    try:
        yield
    except OSError as error:
        raise AccessError(f"{path}: {(error.strerror or str(error)).lower()}") from error
