"""The optimisers on offer, and the learning-rate schedule."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from sceneparse.runtime.device import fast_dtype
from sceneparse.training.soap import Soap

_WARM_UP = 0.03
_PRETRAINED_PACE = 0.1
# Directions this much weaker than the strongest are rounding noise, and are not amplified.
_SPECTRUM_FLOOR = 1e-5
# Jordan's odd polynomial, which five rounds of Newton and Schulz's iteration apply to each singular value.
_QUINTIC, _ROUNDS = (3.4445, -4.7750, 2.0315), 5


@dataclass(frozen=True)
class OptimizerSettings:
    """How a stage descends. Plain "sgd" keeps its rate fixed, as the recurrent CNN's authors did."""

    optimizer: Literal["soap", "muon", "adamw", "sgd"]
    rate: float
    decay: float = 0.1
    # A part that moves more slowly than the rest, so that it keeps what it knows.
    pretrained: nn.Module | None = None

    def rate_at(self, progress: float) -> float:
        """The rate when `progress` of the stage, 0 to 1, is behind: a short rise, then a straight fall."""
        if self.optimizer == "sgd":
            return self.rate
        return self.rate * min(0.1 + progress / _WARM_UP, 1.0, 1.4 * (1 - progress))

    def optimizers(self, module: nn.Module) -> list[torch.optim.Optimizer]:
        """Each has one group of weights, whose "pace" multiplies the rate."""
        pretrained = set(self.pretrained.parameters()) if self.pretrained else set()
        groups: dict[tuple[bool, float], list[Tensor]] = {}
        for weight in module.parameters():
            # A depthwise filter bank is a set of unrelated vectors, not a matrix.
            is_matrix = weight.ndim > 1 and weight.shape[1] > 1
            groups.setdefault((is_matrix, _PRETRAINED_PACE if weight in pretrained else 1.0), []).append(
                weight
            )
        return [
            self._optimizer([{"params": weights, "pace": pace}], is_matrix)
            for (is_matrix, pace), weights in groups.items()
        ]

    def _optimizer(self, group: list[dict[str, Any]], is_matrix: bool) -> torch.optim.Optimizer:
        if self.optimizer == "sgd":
            return torch.optim.SGD(group, self.rate)
        if self.optimizer == "soap" and is_matrix:
            return Soap(group, self.rate, self.decay)
        if self.optimizer == "muon" and is_matrix:
            # Exact updates are too slow on a GPU, and for a backbone's dozens of matrices.
            exact = self.pretrained is None and not group[0]["params"][0].is_cuda
            return Muon(group, self.rate, self.decay, exact=exact)
        return torch.optim.AdamW(
            group, self.rate, (0.9, 0.99), weight_decay=self.decay * is_matrix, fused=True
        )


class Muon(torch.optim.Optimizer):
    """Nesterov momentum with each update made orthogonal, and scaled to the size of Adam's.

    PyTorch's own Muon refuses convolution filters, and needs fast bfloat16.
    """

    def __init__(
        self,
        groups: list[dict[str, Any]],
        rate: float,
        decay: float,
        momentum: float = 0.9,
        *,
        exact: bool = True,
    ) -> None:
        self._orthogonalised = orthogonalised if exact else nearly_orthogonalised
        super().__init__(groups, {"lr": rate, "decay": decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                if "velocity" not in self.state[weight]:
                    self.state[weight]["velocity"] = torch.zeros_like(weight)
                velocity = self.state[weight]["velocity"].lerp_(weight.grad, 1 - group["momentum"])
                update = self._orthogonalised(weight.grad.lerp(velocity, group["momentum"]).flatten(1))
                weight.mul_(1 - group["lr"] * group["decay"])
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(update.shape) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with the same singular vectors, and its singular values brought to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-20)
    # Float64, because LAPACK's float32 routine can fail on the many zero rows of dead units.
    values, vectors = torch.linalg.eigh((matrix @ matrix.T).double())
    scales = (values.clamp(min=0) + _SPECTRUM_FLOOR * values[-1] + 1e-20).rsqrt()
    return ((vectors * scales) @ vectors.T).to(matrix.dtype) @ matrix


def nearly_orthogonalised(matrix: Tensor) -> Tensor:
    """The same with matrix products alone, which bring the singular values to between 0.7 and 1.2."""
    if matrix.shape[0] > matrix.shape[1]:
        return nearly_orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    result = (matrix / (matrix.norm() + 1e-20)).to(fast_dtype(matrix.device)).contiguous()
    for _ in range(_ROUNDS):
        gram = result @ result.T
        result = torch.addmm(
            result, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), result, beta=linear
        )
    return result.to(matrix.dtype)
