"""The four modules of the recursive context propagation network (Sharma, Tuzel and Jacobs, section 3).

The residual combiner and decombiner are ours. They start out passing features through unchanged,
so context is only ever a learned correction.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class SemanticMapper(nn.Module):
    """Equation 1. Features are standardised first, which is a linear step and adds no capacity."""

    mean: Tensor
    scale: Tensor

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.layer = nn.Linear(features, width)

    def standardise_for(self, visual: Tensor) -> None:
        spread = visual.std(0, correction=0)
        self.mean.copy_(visual.mean(0))
        # The floor keeps a feature that is nearly always zero from being blown up.
        self.scale.copy_(1 / (spread + 0.1 * spread.mean() + 1e-6))

    def forward(self, visual: Tensor, dropout: float = 0.0) -> Tensor:  # one image's S×D → S×d
        # Dropout hides the same features throughout an image: context would average away any other noise.
        scale = F.dropout(self.scale, dropout) if dropout else self.scale
        return self.layer(torch.addcmul(-self.mean * scale, visual, scale)).relu()


class Combiner(nn.Module):
    """Equation 2: two children → their parent."""

    def __init__(self, width: int, *, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.layer = _layer(width, residual)

    def forward(self, children: Tensor, shares: Tensor) -> Tensor:  # m×2×d, m → m×d
        mixed = self.layer(children.flatten(1))
        if not self.residual:
            return mixed.relu_()
        upper, lower = children.unbind(1)
        return lower + shares[:, None].to(mixed.dtype) * (upper - lower) + mixed.tanh()


class Decombiner(nn.Module):
    """Equation 3: a child and its enhanced parent → the enhanced child, for both children at once."""

    def __init__(self, width: int, *, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.layer = _layer(width, residual)

    def forward(self, children: Tensor, parents: Tensor) -> Tensor:  # m×2×d, m×d → m×2×d
        # The layer's two halves apart, because the parent's is the same for both children.
        own, inherited = self.layer.weight.chunk(2, 1)
        mixed = F.linear(children, own).add_(F.linear(parents, inherited, self.layer.bias)[:, None])
        return children + mixed.tanh() if self.residual else mixed.relu_()


class Categorizer(nn.Module):
    """Equation 4, as log-probabilities."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.layer = nn.Linear(width, classes)

    def forward(self, enhanced: Tensor) -> Tensor:  # n×d → n×C
        # Classes first: over a few values that lie side by side, the softmax does not vectorise.
        scores = torch.addmm(self.layer.bias[:, None], self.layer.weight, enhanced.T)
        return scores.float().log_softmax(0).T


def _layer(width: int, residual: bool) -> nn.Linear:
    """2d → d, starting as no change if residual, and else as about the mean of its two inputs.

    Random weights would lose the signal over the thirty layers of a tree.
    """
    layer = nn.Linear(2 * width, width)
    with torch.no_grad():
        layer.bias.zero_()
        layer.weight.mul_(0.2).add_(0.5 * torch.eye(width).repeat(1, 2)).mul_(not residual)
    return layer
