"""How long jobs tell their callers where they are."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with the stage, the seconds of video or the items done, and the total if it is known.

Details may follow the stage's name, after a colon.
"""


def unwatched(stage: str, done: float, total: float | None) -> None:
    """Report to nobody."""
