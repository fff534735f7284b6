"""What this process may use of its machine."""

import ctypes
import os
import sys

CORES_VARIABLE = "SKIMREEL_CORES"


def usable_cores() -> int:
    if (share := os.environ.get(CORES_VARIABLE, "")).isdigit():
        return max(int(share), 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def give_back_memory() -> None:
    """glibc keeps what one thread has freed, where the others cannot use it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
