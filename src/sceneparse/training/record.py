"""What a stage of gradient descent leaves in the model file: its loss, and its parts' gradient strengths."""

from typing import Any

import torch
from torch import Tensor, nn

_POINTS = 40


class Record:
    """Means over equal stretches of the stage, after a first point for the first step alone."""

    def __init__(self, stage: dict[str, Any], module: nn.Module) -> None:
        """Writes into `stage`, and goes on from what is there."""
        several = isinstance(module, nn.ModuleDict) and len(module) > 1
        self._parts = dict(module.named_children()) if several else {}
        self._curve = stage.setdefault("curve", [])
        self._gradients = stage.setdefault("gradients", {name: [] for name in self._parts})
        self._stretch: list[Tensor] = []

    def add(self, loss: Tensor, progress: float, seconds: float) -> None:
        """Call it between the backward pass and any clipping."""
        strengths = [_strength(part).to(loss.device) for part in self._parts.values()]
        self._stretch.append(torch.stack([loss.detach(), *strengths]))
        if progress * _POINTS >= len(self._curve):
            mean_loss, *means = torch.stack(self._stretch).mean(0).tolist()
            self._curve.append([round(seconds, 1), round(mean_loss, 4)])
            for name, mean in zip(self._parts, means, strict=True):
                self._gradients[name].append(float(f"{mean:.3g}"))
            self._stretch.clear()


def _strength(part: nn.Module) -> Tensor:
    """The gradient's L1 norm over the number of weights, as in Fig. 3 of Sharma, Tuzel and Jacobs."""
    sums = [weight.grad.abs().sum() for weight in part.parameters() if weight.grad is not None]
    return sum(sums, torch.zeros(())) / sum(weight.numel() for weight in part.parameters())
