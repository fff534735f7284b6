"""What this process may use of its machine."""

import os

CORES_VARIABLE = "SKIMREEL_CORES"


def usable_cores() -> int:
    if (share := os.environ.get(CORES_VARIABLE, "")).isdigit():
        return max(int(share), 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
