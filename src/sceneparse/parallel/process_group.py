"""The processes that torchrun started for one job. The same code runs with and without torchrun."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from sceneparse.core.errors import SceneParseError
from sceneparse.core.progress import Progress

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")


@dataclass(frozen=True)
class ProcessGroup:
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

    def progress(self, *, quiet: bool) -> Progress:
        """Only the leader's is shown."""
        return Progress(quiet=quiet or not self.leads)

    def share(self, items: Sequence[Value]) -> Sequence[Value]:
        return items[self.rank :: self.size]

    def portion(self, count: int) -> int:
        """How many of `count` things each process takes, rounded up."""
        return -(-count // self.size)

    def gather(self, value: Value) -> list[Value]:
        """Every process's value, by rank."""
        values = [value] * self.size
        if self.size > 1:
            with communicating() as engine:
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
        with communicating() as engine:
            engine.all_reduce(flat)
        for tensor, mean in zip(tensors, flat.split([each.numel() for each in tensors]), strict=True):
            tensor.copy_(mean.view(tensor.shape))


_current = ProcessGroup()


def current_group() -> ProcessGroup:
    return _current


def set_current_group(group: ProcessGroup) -> None:
    global _current
    _current = group


@contextmanager
def communicating() -> Iterator[Any]:
    """Yield `torch.distributed`, and turn its failures into our error."""
    import torch.distributed

    try:
        yield torch.distributed
    except RuntimeError as error:
        raise SceneParseError(
            f"lost touch with another process ({str(error).splitlines()[0]}). "
            "Run the same command again to go on from here"
        ) from error
