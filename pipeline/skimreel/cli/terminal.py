"""Lines and progress bars."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from skimreel.progress import Progress, unwatched


def say(line: str, stream: TextIO | None = None) -> None:
    """Print one line, whatever a file's name or a subtitle holds."""
    _write(_printable(line), stream or sys.stdout)


def _printable(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def show_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Plain columns that are never wrapped or cut, so that a pipe gets them whole."""
    table = [heading, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    _write("\n".join(map(_printable, lines)), sys.stdout)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield unwatched
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        *progress.Progress.get_default_columns(),
        "left",
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def show(stage: str, done: float, total: float | None) -> None:
            name = stage.partition(":")[0]
            if name not in tasks:
                for earlier in tasks.values():
                    bars.update(earlier, visible=False)
                tasks[name] = bars.add_task(stage, total=total)
            bars.update(tasks[name], description=stage, completed=done)

        yield show
