"""The two places where jobs run: this machine, or a Dask cluster."""

import queue
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from skimreel.archive.work import Job, Outcome
from skimreel.archive.workers import Worker, cores_for_each, run_on_a_node
from skimreel.errors import SkimreelError, SkimreelWarning
from skimreel.extras import needing

_CONNECTING_SECONDS = 15
_MOST_CLUSTER_JOBS = 5000


class Executor(NamedTuple):
    submit: Callable[[Job], "Future[Outcome]"]
    capacity: int  # how many jobs to keep submitted
    check: Callable[[], None] = lambda: None  # raises if no more can end


@contextmanager
def on_this_machine(jobs: int) -> Iterator[Executor]:
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()

    def run(job: Job) -> Outcome:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(jobs) as threads, ExitStack() as workers:
        for _ in range(jobs):
            idle.put(worker := Worker(cores_for_each(jobs)))
            workers.callback(worker.close)
        yield Executor(lambda job: threads.submit(run, job), 2 * jobs)


@contextmanager
def on_a_cluster(scheduler: str, jobs: int | None) -> Iterator[Executor]:
    with needing("cluster"):
        from distributed import Client

    where = {"scheduler_file" if Path(scheduler).is_file() else "address": scheduler}
    try:
        client = Client(**where, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SkimreelError(f"{scheduler}: no Dask scheduler answers there") from error

    def check() -> None:
        if client.status != "running":
            raise SkimreelError(f"{scheduler}: the scheduler was lost; run this again to go on")

    with client:
        if not client.nthreads():
            warnings.warn(
                f"{scheduler}: waiting for its first worker", SkimreelWarning, stacklevel=5
            )
        # Without pure=False, Dask would answer a repeated job from its memory.
        executor = client.get_executor(pure=False)

        def submit(job: Job) -> "Future[Outcome]":
            check()
            return executor.submit(run_on_a_node, job)

        yield Executor(submit, jobs or _MOST_CLUSTER_JOBS, check)
