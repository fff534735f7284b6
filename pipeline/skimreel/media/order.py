"""Keeping pictures' times rising, whatever a damaged file says."""

from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar


class _Timed(Protocol):
    @property
    def seconds(self) -> float: ...


_Item = TypeVar("_Item", bound=_Timed)


class Rising(Generic[_Item]):
    """Each item waits for the next, which exposes one that is stamped far too late."""

    def __init__(self) -> None:
        self.waiting: _Item | None = None
        self.has_stepped_back = False
        self._last_seconds = -float("inf")

    def add(self, item: _Item | None) -> Iterator[_Item]:
        """None lets the last one go."""
        if item and item.seconds <= self._last_seconds:
            self.has_stepped_back |= item.seconds < self._last_seconds - 1
            return
        waiting, self.waiting = self.waiting, item
        if waiting and (not item or waiting.seconds < item.seconds):
            self._last_seconds = waiting.seconds
            yield waiting
