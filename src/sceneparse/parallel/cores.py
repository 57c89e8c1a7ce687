"""What this machine has, for choosing threads and for the record in a model file."""

import os
import platform

from sceneparse.parallel.process_group import current_group


def usable_cores() -> int:
    """This process's part of the cores that it may run on, which `taskset` can limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores // current_group().local_size)


def describe_cpu(threads: int) -> str:
    return f"{platform.machine()} CPU, {threads} thread{'s' * (threads > 1)}"
