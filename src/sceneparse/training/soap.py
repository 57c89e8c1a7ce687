"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each gradient's covariance."""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.95, 0.98
_LONGEST_JOINED = 200  # a filter with no more numbers than this is whitened as a whole
# The bases turn quickly at first, and are renewed more often then.
_EARLY_STEPS, _EARLY_PERIOD, _PERIOD = 200, 10, 40


class Soap(torch.optim.Optimizer):
    """A filter bank has a covariance along its outputs, its inputs and its taps.

    Neighbouring pixels are so alike that plain Adam spends most of each step on their mean.
    """

    def __init__(self, groups: list[dict[str, Any]], rate: float, decay: float) -> None:
        super().__init__(groups, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    update = _update(self.state[weight], weight.grad.reshape(_axes(weight)))
                    weight.mul_(1 - group["lr"] * group["decay"])
                    weight.sub_(update.view(weight.shape), alpha=group["lr"])


def _axes(weight: Tensor) -> tuple[int, ...]:
    if weight[0].numel() <= _LONGEST_JOINED or weight[0, 0].numel() == 1:
        return len(weight), -1
    return *weight.shape[:2], -1


def _update(state: dict[str, Any], gradient: Tensor) -> Tensor:
    if not state:
        # The first gradient only sets the bases: in those of its own making, it would be mostly noise.
        covariances = [_covariance(gradient, axis) for axis in range(gradient.ndim)]
        bases = [torch.linalg.eigh(each.double())[1].flip(1).to(each.dtype) for each in covariances]
        mean, square = gradient.new_zeros(2, *gradient.shape)
        state.update(steps=0, covariances=covariances, bases=bases, mean=mean, square=square)
        return torch.zeros_like(mean)
    steps = state["steps"] = state["steps"] + 1
    if steps < _EARLY_STEPS or steps % 2 == 0:
        for axis, covariance in enumerate(state["covariances"]):
            covariance.lerp_(_covariance(gradient, axis), 1 - _MEMORY)
    if steps % (_EARLY_PERIOD if steps < _EARLY_STEPS else _PERIOD) == 0:
        _renew_bases(state)
    turned = _rotated(gradient, state["bases"])
    mean = state["mean"].lerp_(turned, 1 - _MOMENTUM)
    square = state["square"].lerp_(turned.square(), 1 - _MEMORY)
    unbiased = (1 - _MEMORY**steps) ** 0.5 / (1 - _MOMENTUM**steps)
    return _rotated(unbiased * mean / square.sqrt().add_(1e-10), [basis.T for basis in state["bases"]])


def _renew_bases(state: dict[str, Any]) -> None:
    """One round of power iteration. The squares stay with their directions, which barely move."""
    mean = _rotated(state["mean"], [basis.T for basis in state["bases"]])
    for axis, (covariance, basis) in enumerate(zip(state["covariances"], state["bases"], strict=True)):
        stretched = covariance @ basis
        order = (stretched * basis).sum(0).argsort(descending=True, stable=True)
        state["square"] = state["square"].index_select(axis, order)
        state["bases"][axis] = torch.linalg.qr((stretched + 1e-12 * basis)[:, order])[0]
    state["mean"] = _rotated(mean, state["bases"])


def _covariance(gradient: Tensor, axis: int) -> Tensor:
    rows = gradient.movedim(axis, 0).flatten(1)
    return rows @ rows.T


def _rotated(tensor: Tensor, bases: list[Tensor]) -> Tensor:
    """Each product moves the first axis to the end, so they finish in their old order."""
    shape = tensor.shape
    for basis in bases:
        tensor = tensor.reshape(len(basis), -1).T @ basis
    return tensor.view(shape)
