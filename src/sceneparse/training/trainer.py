"""The one loop: a run is a series of stages that share a clock, a checkpoint and a progress bar."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from sceneparse.core.errors import SceneParseError
from sceneparse.core.progress import Progress
from sceneparse.parallel.overlap import overlapped
from sceneparse.parallel.process_group import current_group
from sceneparse.runtime.device import CPU, choose_device, mixed_precision
from sceneparse.training.checkpoint import Checkpoint
from sceneparse.training.optimizers import OptimizerSettings
from sceneparse.training.record import Record

CHECKPOINT_SECONDS = 30.0
_GRADIENT_LIMIT = 5.0
_TOO_FEW_STEPS = 0.05

Value = TypeVar("Value")


@dataclass(frozen=True)
class StageBudget:
    """How long a stage lasts.

    On the clock it takes `share` of the time that is left, but no more than `most` steps. In a run
    without a time limit it takes `steps`.
    """

    share: float
    steps: int
    most: int = 10**9


class Trainer:
    """Runs the stages of one training. Started again with the same checkpoint, it goes on where it stopped.

    Under torchrun, each process takes every step on its part of the batch. The leader keeps the checkpoint.
    """

    def __init__(
        self, checkpoint: Path, *, seed: int, seconds: float | None, started: float, progress: Progress
    ) -> None:
        self.seed = seed
        self.seconds = seconds
        self.progress = progress
        self.device = choose_device()
        self.group = current_group()
        if self.device.type == "cuda" and self.group.local_size > torch.cuda.device_count():
            raise SceneParseError(
                f"training needs a GPU for each process; give --nproc-per-node {torch.cuda.device_count()}"
            )
        self._checkpoint = Checkpoint(checkpoint, progress) if self.group.leads else None
        saved = self.group.leaders(self._checkpoint.read() if self._checkpoint else None)
        self._state: dict[str, Any] = saved or {"elapsed": 0.0, "stages": {}, "choices": {}}
        self._started = started - self._state["elapsed"]
        self._saved = time.monotonic()

    @property
    def elapsed(self) -> float:
        """Seconds spent, those before an interruption included."""
        return time.monotonic() - self._started

    @property
    def seconds_left(self) -> float:
        return float("inf") if self.seconds is None else max(0.0, self.seconds - self.elapsed)

    def random(self, *key: str | int) -> np.random.Generator:
        """A generator fixed by the seed and `key` alone, so that resuming changes no draw."""
        return np.random.default_rng([self.seed, crc32(repr(key).encode())])

    def decide(self, name: str, choose: Callable[[], Value]) -> Value:
        """Make a choice that depends on the clock once, and keep to it after an interruption."""
        if name not in self._state["choices"]:
            self._state["choices"][name] = self.group.leaders(choose())
        return self._state["choices"][name]

    def steps_done(self, name: str) -> int:
        return self._state["stages"].get(name, {}).get("step", 0)

    def repeat(
        self,
        name: str,
        budget: StageBudget,
        work: Callable[[int, float], object],
        snapshot: Callable[[], dict[str, Any]] = dict,
    ) -> int:
        """Call `work(step, progress)` until the budget is spent, at least once. Returns the count."""
        stage = self._stage(name, budget)
        steps = max(1, budget.steps if self.seconds is None else budget.most)
        with self.progress.bar(name, self.seconds and self._started + self.seconds) as show:
            while stage["progress"] < 1:
                before = self.elapsed
                work(stage["step"], stage["progress"])
                now = self.elapsed
                stage["step"] += 1
                # Stop while one more step would still fit. The first may include compiling.
                ahead = (now - before) * (stage["step"] > 1)
                on_clock = (now + ahead - stage["start"]) / max(stage["seconds"], 1e-9)
                done = max(stage["progress"], stage["step"] / steps, on_clock)
                stage["progress"] = min(1.0, max(self.group.gather(done)))
                show(stage["progress"], now - stage["start"])
                if stage["progress"] == 1 or time.monotonic() - self._saved > CHECKPOINT_SECONDS:
                    stage.update(snapshot())
                    self._save()
        return stage["step"]

    def optimise(
        self,
        name: str,
        budget: StageBudget,
        module: nn.Module,
        draw: Callable[[np.random.Generator], Value],
        loss_of: Callable[[Value], Tensor],
        optimizer_settings: OptimizerSettings,
    ) -> None:
        """Train `module` by gradient descent, on the batches that `draw` makes from random numbers."""
        stage = self._stage(name, budget)
        optimizers = optimizer_settings.optimizers(module.to(self.device).train())
        if "weights" in stage:
            module.load_state_dict(stage["weights"])
            for optimizer, saved in zip(optimizers, stage["optimizers"], strict=True):
                optimizer.load_state_dict(saved)
        self._copy_leader(module)
        record = Record(stage, module)

        def drawn(step: int) -> tuple[int, Value]:
            random = self.random(name, step * self.group.size + self.group.rank)
            return int(random.integers(2**31)), draw(random)

        # A GPU leaves the cores free to draw ahead.
        steps = count(self.steps_done(name))
        batches = (drawn(step) for step in steps) if self.device == CPU else overlapped(drawn, steps)

        def descend(step: int, progress: float) -> None:
            seed, batch = next(batches)
            torch.manual_seed(seed)
            with mixed_precision(self.device):
                loss = loss_of(batch)
            module.zero_grad()
            loss.backward()
            self._average_gradients(module)
            record.add(loss, progress, self.elapsed)
            nn.utils.clip_grad_norm_(module.parameters(), _GRADIENT_LIMIT, error_if_nonfinite=True)
            for optimizer in optimizers:
                (group,) = optimizer.param_groups
                group["lr"] = group["pace"] * optimizer_settings.rate_at(progress)
                optimizer.step()

        def snapshot() -> dict[str, Any]:
            return {"weights": module.state_dict(), "optimizers": [each.state_dict() for each in optimizers]}

        try:
            with closing(batches):
                taken = self.repeat(name, budget, descend, snapshot)
        except RuntimeError as error:
            if "non-finite" not in str(error):
                raise
            self.finish()
            raise SceneParseError(
                f"training diverged in '{name}': try another seed or a lower rate"
            ) from error
        module.eval()
        self._copy_leader(module)  # each process has gathered its own batch statistics
        if taken < _TOO_FEW_STEPS * budget.steps:
            self.progress.say(
                f"There was time for {taken} of the usual {budget.steps} steps; give more --time."
            )

    def history(self) -> list[dict[str, Any]]:
        """Each stage's name, step count and `Record`, for the model file."""
        return [
            {"name": name, "steps": stage["step"], "curve": []}
            | {key: stage[key] for key in ("curve", "gradients") if stage.get(key)}
            for name, stage in self._state["stages"].items()
        ]

    def finish(self) -> None:
        if self._checkpoint:
            self._checkpoint.remove()

    def _copy_leader(self, module: nn.Module) -> None:
        if self.group.size > 1:
            state = {name: value.cpu() for name, value in module.state_dict().items()}
            module.load_state_dict(self.group.leaders(state))

    def _average_gradients(self, module: nn.Module) -> None:
        if self.group.size > 1:
            # A weight may have a gradient in one process only: a tree of one leaf never combines.
            for weight in module.parameters():
                weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
            self.group.average([weight.grad for weight in module.parameters() if weight.grad is not None])

    def _stage(self, name: str, budget: StageBudget) -> dict[str, Any]:
        fresh = {
            "step": 0,
            "progress": 0.0,
            "start": self.elapsed,
            "seconds": self.seconds_left * budget.share,
        }
        return self._state["stages"].setdefault(name, fresh)

    def _save(self) -> None:
        self._state["elapsed"] = self.elapsed
        if self._checkpoint:
            self._checkpoint.write(self._state)
        self._saved = time.monotonic()
