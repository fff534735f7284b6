"""The optional parts of an installation."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from skimreel.errors import SkimreelError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a missing library into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SkimreelError(
            f"this needs {str(error.name).partition('.')[0]}, from the {extra} extra; in"
            f' skimreel\'s source folder, run: pip install ".[{extra}]"'
        ) from error


def require(extra: str, *modules: str) -> None:
    """Fail before the work, for libraries that are imported only at its end."""
    with needing(extra):
        for module in modules:
            import_module(module)
