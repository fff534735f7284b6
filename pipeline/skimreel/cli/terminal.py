"""Lines and progress bars."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from skimreel.progress import Progress, unwatched


def say(line: str, stream: TextIO | None = None) -> None:
    """Print one line, whatever a file's name or a subtitle holds."""
    stream = stream or sys.stdout
    shown = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)
    encoding = stream.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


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

        def show(stage: str, done_seconds: float, total_seconds: float | None) -> None:
            if stage not in tasks:
                for earlier in tasks.values():
                    bars.update(earlier, visible=False)
                tasks[stage] = bars.add_task(stage, total=total_seconds)
            bars.update(tasks[stage], completed=done_seconds)

        yield show
