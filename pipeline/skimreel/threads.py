"""Running a producer beside its consumer."""

import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

_Item = TypeVar("_Item")


@contextmanager
def in_background(items: Generator[_Item, None, None], *, ahead: int) -> Iterator[Iterator[_Item]]:
    """The same items, made in a thread that gets at most so many ahead and ends with the block."""
    made: queue.Queue[tuple[_Item] | BaseException | None] = queue.Queue(ahead)
    stop = threading.Event()

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    made.put((item,))
                    if stop.is_set():
                        return
            made.put(None)
        except BaseException as error:
            made.put(error)

    def consume() -> Iterator[_Item]:
        while (message := made.get()) is not None:
            if isinstance(message, BaseException):
                raise message
            yield message[0]

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        yield consume()
    finally:
        stop.set()
        while thread.is_alive():
            with suppress(queue.Empty):
                made.get_nowait()
            thread.join(0.002)
