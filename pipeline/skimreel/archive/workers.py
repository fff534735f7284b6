"""Running a job in a process of its own, which may crash or hang without harm to the others."""

import gc
import multiprocessing
import os
import signal
import tempfile
import threading
import time
from concurrent.futures import BrokenExecutor, wait
from pathlib import Path

import psutil
from loky import ProcessPoolExecutor, cpu_count

from skimreel.archive.work import Job, Outcome
from skimreel.machine import CORES_VARIABLE
from skimreel.xclip.files import prepared

_BYTES_PER_WORKER = 2**30
_CGROUP_MEMORY = Path("/sys/fs/cgroup/memory.max")
_STARTING_SECONDS = 30
_SLOWEST_SPEED = 20  # times real time, for the steps that report nothing until they end

_own = threading.local()


class Worker:
    """One process, which keeps its networks loaded. A shared pool would fail all jobs at once."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._pool: ProcessPoolExecutor | None = None
        self._is_closed = False

    def run(self, job: Job) -> Outcome:
        # It may have been killed from outside, so a crash gets a second try.
        for _ in range(2):
            try:
                return self._try(job)
            except BrokenExecutor:
                self._stop()
            except TimeoutError:
                self._stop()
                stalled = f"{job.order.options.timeout:g} s"
                return Outcome("failed", cause=f"it made no progress for {stalled}; see --timeout")
            except Exception as error:  # a fault of ours must not stop the other videos either
                return Outcome("failed", cause=f"{type(error).__name__}: {error}")
        return Outcome("failed", cause="it crashed its worker twice")

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _try(self, job: Job) -> Outcome:
        if self._is_closed:
            raise BrokenExecutor
        allowed = job.order.options.timeout + _STARTING_SECONDS * (not self._pool)
        self._pool = pool = self._pool or ProcessPoolExecutor(
            1,
            initializer=_start,
            initargs=(os.getpid(),),
            env={CORES_VARIABLE: str(self._cores), "OMP_NUM_THREADS": "1"},
        )
        with tempfile.TemporaryDirectory() as folder:
            deadline = Path(folder, "deadline")  # its time of change, which the job keeps moving on
            deadline.touch()
            _allow(deadline, allowed)
            future = pool.submit(_run, job, deadline)
            while not wait([future], 0.25).done:
                if time.time() > deadline.stat().st_mtime:
                    raise TimeoutError
        outcome: Outcome = future.result()
        return outcome

    def _stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)


def default_jobs() -> int:
    memory = psutil.virtual_memory().available
    if _CGROUP_MEMORY.exists() and (limit := _CGROUP_MEMORY.read_text().strip()).isdigit():
        memory = min(memory, int(limit))
    return max(min(int(cpu_count()), memory // _BYTES_PER_WORKER), 1)


def cores_for_each(jobs: int) -> int:
    """Twice its share, so that the last long videos can use the cores that fall idle."""
    return min(-(-2 * int(cpu_count()) // jobs), int(cpu_count()))


def run_on_a_node(job: Job) -> Outcome:
    """A task for Dask, which has no time limit of its own. Each of its threads keeps a Worker."""
    if not hasattr(_own, "worker"):
        # Dask's workers are daemons, which Python forbids children. Ours end with their parent.
        multiprocessing.current_process().daemon = False
        _own.worker = Worker(2)
    if job.order.settings.semantic:
        prepared(job.order.settings.xclip)
    outcome: Outcome = _own.worker.run(job)
    return outcome


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()  # so that collecting after each video is quick

    def end_with_the_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _run(job: Job, deadline: Path) -> Outcome:
    timeout = job.order.options.timeout

    def progress(stage: str, done: float, total: float | None) -> None:
        _allow(deadline, timeout + ((total or 0) if stage == "Writing" else done / _SLOWEST_SPEED))

    _allow(deadline, timeout)
    outcome = job.run(progress)
    gc.collect()  # decoders lie in cycles, and hold memory that the collector does not count
    return outcome


def _allow(deadline: Path, seconds: float) -> None:
    os.utime(deadline, (time.time() + seconds,) * 2)
