"""Joining the processes that torchrun started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sceneparse.core.errors import require
from sceneparse.parallel.cores import usable_cores
from sceneparse.parallel.process_group import ProcessGroup, communicating, current_group, set_current_group

# One process may spend hours on a video while the rest wait. A dead one is noticed at once.
_PATIENCE = timedelta(days=7)


def follows() -> bool:
    """Whether torchrun started this process, and not as its first."""
    return "LOCAL_RANK" in os.environ and os.environ.get("RANK", "0") != "0"


@contextmanager
def distributed() -> Iterator[ProcessGroup]:
    """Under torchrun, `train`, `evaluate` and `predict_files` share their work within this block."""
    if current_group().size > 1 or "LOCAL_RANK" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        yield current_group()
        return
    torch = require("torch", extra="train", purpose="torchrun")
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    group = ProcessGroup(*(int(os.environ.get(name, 1)) for name in names))
    on_gpus = torch.cuda.is_available() and torch.distributed.is_nccl_available()
    if torch.cuda.is_available():
        torch.cuda.set_device(group.local_rank % torch.cuda.device_count())
    with communicating() as engine:
        engine.init_process_group("cpu:gloo,cuda:nccl" if on_gpus else "gloo", timeout=_PATIENCE)
    set_current_group(group)
    if os.environ.get("OMP_NUM_THREADS") == "1":  # torchrun's own choice, however many cores there are
        torch.set_num_threads(usable_cores())
    try:
        yield group
    finally:
        set_current_group(ProcessGroup())
        engine.destroy_process_group()
