"""How long jobs tell their callers where they are."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with the stage's name, the seconds of video done, and the total if it is known."""


def unwatched(stage: str, done_seconds: float, total_seconds: float | None) -> None:
    """Report to nobody."""
