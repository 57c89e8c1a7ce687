"""The processes that torchrun started for one job. Without torchrun, a team of one that does it all."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from sceneparse.errors import SceneParseError, require

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")

# One process may spend hours on a video while the rest wait. A dead one is noticed at once.
_PATIENCE = timedelta(days=7)


@dataclass(frozen=True)
class Team:
    """Every process must make the same calls, in the same order."""

    rank: int = 0
    size: int = 1
    # The same, among the processes on this machine.
    local_rank: int = 0
    local_size: int = 1

    @property
    def leads(self) -> bool:
        """The leader speaks, and writes whatever there is only one of."""
        return self.rank == 0

    def share(self, items: Sequence[Value]) -> Sequence[Value]:
        return items[self.rank :: self.size]

    def portion(self, count: int) -> int:
        """How many of `count` things each process takes, rounded up."""
        return -(-count // self.size)

    def gather(self, value: Value) -> list[Value]:
        """Every process's value, by rank."""
        values = [value] * self.size
        if self.size > 1:
            with _together() as engine:
                engine.all_gather_object(values, value)
        return values

    def leaders(self, value: Value) -> Value:
        """The leader's value, for all."""
        return self.gather(value if self.leads else None)[0]  # type: ignore[return-value]

    def check_same(self, fingerprint: object, what: str) -> None:
        if any(each != fingerprint for each in self.gather(fingerprint)):
            raise SceneParseError(f"the processes were given different {what}; give every machine the same")

    def merged(self, results: Iterable[Value], at_once: int = 32) -> Iterator[Value]:
        """From the results for each one's `share` of some items, all the results in the items' order."""
        results, count = iter(results), at_once if self.size > 1 else 1
        while any(parts := self.gather(list(islice(results, count)))):
            yield from (part[place] for place in range(count) for part in parts if place < len(part))

    def average(self, tensors: Sequence["Tensor"]) -> None:
        """Replace each tensor with its mean over the processes, in one exchange."""
        if self.size == 1 or not tensors:
            return
        import torch

        flat = torch.cat([tensor.flatten() for tensor in tensors]) / self.size
        with _together() as engine:
            engine.all_reduce(flat)
        for tensor, mean in zip(tensors, flat.split([each.numel() for each in tensors]), strict=True):
            tensor.copy_(mean.view(tensor.shape))


_current = Team()


def current_team() -> Team:
    return _current


def follows() -> bool:
    """Whether torchrun started this process, and not as its first."""
    return "LOCAL_RANK" in os.environ and os.environ.get("RANK", "0") != "0"


@contextmanager
def distributed() -> Iterator[Team]:
    """Under torchrun, `train`, `evaluate` and `predict_files` share their work within this block."""
    global _current
    if _current.size > 1 or "LOCAL_RANK" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        yield _current
        return
    torch = require("torch", extra="train", purpose="torchrun")
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    team = Team(*(int(os.environ.get(name, 1)) for name in names))
    on_gpus = torch.cuda.is_available() and torch.distributed.is_nccl_available()
    if torch.cuda.is_available():
        torch.cuda.set_device(team.local_rank % torch.cuda.device_count())
    with _together() as engine:
        engine.init_process_group("cpu:gloo,cuda:nccl" if on_gpus else "gloo", timeout=_PATIENCE)
    _current = team
    if os.environ.get("OMP_NUM_THREADS") == "1":  # torchrun's own choice, however many cores there are
        from sceneparse.hardware import usable_cores

        torch.set_num_threads(usable_cores())
    try:
        yield team
    finally:
        _current = Team()
        engine.destroy_process_group()


@contextmanager
def _together() -> Iterator[Any]:
    import torch.distributed

    try:
        yield torch.distributed
    except RuntimeError as error:
        raise SceneParseError(
            f"lost touch with another process ({str(error).splitlines()[0]}). "
            "Run the same command again to go on from here"
        ) from error
