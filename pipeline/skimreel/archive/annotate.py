"""Annotating many videos: one loop, wherever the jobs run."""

import queue
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from skimreel.analysis import resolved
from skimreel.archive.catalogue import check_catalogue, write_catalogue
from skimreel.archive.executors import Executor, on_a_cluster, on_this_machine
from skimreel.archive.layout import STATE_FOLDER, Entry, absolute, check_letter_case, find_entries
from skimreel.archive.options import AnnotateOptions
from skimreel.archive.work import Job, Order, Outcome
from skimreel.archive.workers import default_jobs
from skimreel.errors import SkimreelWarning, naming
from skimreel.extras import require
from skimreel.media.subtitles import Sidecars
from skimreel.model import Model
from skimreel.options import PathLike, as_paths
from skimreel.outputs import remove_stages
from skimreel.progress import Progress, unwatched
from skimreel.settings import Settings
from skimreel.xclip.files import prepared

_Ended = tuple[Entry, Future[Outcome]]


@dataclass
class Tally:
    """What a run did with each video. All are known by their paths."""

    annotated: list[Path] = field(default_factory=list)
    current: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # stale, but a person has edited the analysis
    failed: dict[Path, str] = field(default_factory=dict)  # with the cause
    video_seconds: float = 0

    def add(self, source: Path, outcome: Outcome) -> None:
        self.video_seconds += outcome.seconds
        if outcome.state == "failed":
            self.failed[source] = outcome.cause
        else:
            getattr(self, outcome.state).append(source)
        for message in outcome.warnings:
            warnings.warn(message, SkimreelWarning, stacklevel=4)


def annotate(
    paths: PathLike | Iterable[PathLike],
    *,
    config: PathLike | None = None,
    progress: Progress = unwatched,
    **options: Any,
) -> Tally:
    """Analyse files and folders into the folder `out`, doing only what is missing or stale.

    The options are the command line's. A video that fails raises nothing: it is in the tally.
    """
    own, options = AnnotateOptions.split(options)
    order, tally = _order(own, Settings.gather(config, options)), Tally()
    archive, given = absolute(own.out), list(map(absolute, as_paths(paths)))
    entries = find_entries(given, archive, tally.failed)
    check_catalogue(archive, force=own.force)
    with _only_run_in(archive):
        check_letter_case(entries)
        sidecars, jobs = lru_cache(64)(Sidecars), []
        for entry in entries:
            job = Job(entry, sidecars(entry.source.parent).of(entry.source), order)
            if outcome := job.known_outcome():
                tally.add(entry.source, outcome)
            else:
                jobs.append(job)
        if jobs:
            with _executor(order, len(jobs)) as executor:
                _run_all(jobs, executor, tally, progress)
        write_catalogue(archive, tally.failed, given)
    return tally


def _order(options: AnnotateOptions, asked: Settings) -> Order:
    if options.cognimuse:
        require("evaluate", "scipy")
    # The nodes of a cluster find out about their own devices.
    checked = resolved(asked.model_copy(update={"device": "cpu"}) if options.scheduler else asked)
    files = {name: value.absolute() for name, value in checked if isinstance(value, Path)}
    settings = checked.model_copy(update={"device": asked.device, **files})
    recorded = {group: settings.recorded(group) for group in ("analysis", "selection", "rendering")}
    return Order(options, settings, Model.load(settings.model).digest, recorded)


def _executor(order: Order, count: int) -> AbstractContextManager[Executor]:
    if order.options.scheduler:
        return on_a_cluster(order.options.scheduler, order.options.jobs)
    if order.settings.semantic:
        prepared(order.settings.xclip)
    return on_this_machine(min(order.options.jobs or default_jobs(), count))


def _run_all(jobs: list[Job], executor: Executor, tally: Tally, progress: Progress) -> None:
    sizes = {job.entry: _size(job.entry) for job in jobs}
    waiting = iter(sorted(jobs, key=lambda job: -sizes[job.entry]))  # the longest must not be last
    ended: queue.SimpleQueue[_Ended] = queue.SimpleQueue()

    def submit(job: Job) -> None:
        executor.submit(job).add_done_callback(lambda future: ended.put((job.entry, future)))

    for job in islice(waiting, executor.capacity):
        submit(job)
    start, done_bytes, total_bytes = time.monotonic(), 0, sum(sizes.values())
    for done in range(len(jobs)):
        speed = tally.video_seconds / max(time.monotonic() - start, 1e-3)
        hours = tally.video_seconds / 3600
        detail = f"{done} of {len(jobs)} files, {hours:.1f} h of video, {speed:.0f}x"
        progress(f"Annotating: {detail}", done_bytes, total_bytes)
        entry, future = _next_of(ended, executor)
        if following := next(waiting, None):
            submit(following)
        done_bytes += sizes[entry]
        if future.cancelled() or future.exception():
            cause = "it was cancelled" if future.cancelled() else future.exception()
            tally.add(entry.source, Outcome("failed", cause=f"on the cluster: {cause}"))
        else:
            tally.add(entry.source, future.result())


def _next_of(ended: "queue.SimpleQueue[_Ended]", executor: Executor) -> _Ended:
    while True:
        executor.check()
        with suppress(queue.Empty):
            return ended.get(timeout=1)


def _size(entry: Entry) -> int:
    return entry.source.stat().st_size if entry.source.exists() else 0


@contextmanager
def _only_run_in(archive: Path) -> Iterator[None]:
    """A second run waits for the first. Drafts that killed workers left behind are removed."""
    with naming(archive):
        (archive / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        lock = FileLock(archive / STATE_FOLDER / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            warnings.warn(
                f"{archive}: waiting for another run to end", SkimreelWarning, stacklevel=4
            )
            lock.acquire()
    try:
        yield
    finally:
        remove_stages(archive)
        lock.release()
