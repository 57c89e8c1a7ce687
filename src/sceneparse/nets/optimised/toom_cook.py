"""A wide convolution in fewer multiplications, for predicting on a processor without fast integers.

Down the columns, a convolution is a product of polynomials. Toom and Cook's method evaluates both at a few
points, multiplies there, and interpolates: 8 rows of output from a 7-row filter take 14 products, not 56.
Each product is an ordinary convolution along the rows. It needs float32, and is right to four digits.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_BAND = 8  # rows of output computed together; more would cost digits


class ToomCookConv(nn.Module):
    """An unpadded `layer`. It does not learn, and cannot be saved."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        assert layer.bias is not None
        taps = layer.kernel_size[0]
        points = _BAND + taps - 1
        self._evaluate = _powers(points, points).inverse().T.float().contiguous()
        self._interpolate = _powers(points, _BAND).T.float().contiguous()
        filters = torch.einsum("pi,ocij->pojc", _powers(points, taps), layer.weight.detach().cpu().double())
        self._filters = filters.float().contiguous()[:, :, None].permute(0, 1, 4, 2, 3).unbind()
        # The first point's powers are all equal, so it alone can bring the bias to every row.
        self._biases = [layer.bias.detach().cpu() / self._interpolate[0, 0], *[None] * (points - 1)]

    def forward(self, planes: Tensor) -> Tensor:
        """N×C×H×W float32, channels last."""
        points, (count, channels, height, width) = len(self._filters), planes.shape
        rows = height - points + _BAND
        padded = F.pad(planes.permute(0, 2, 3, 1), (0, 0, 0, 0, 0, -rows % _BAND))
        bands = padded.flatten(2).unfold(1, points, _BAND).permute(3, 0, 1, 2)
        # Each band is an image of its own, since PyTorch would take one small image to a slow kernel.
        evaluated = (self._evaluate @ bands.flatten(1)).view(points, -1, 1, width, channels)
        products = [
            F.conv2d(values.permute(0, 3, 1, 2), weight, bias).permute(0, 2, 3, 1)
            for values, weight, bias in zip(evaluated, self._filters, self._biases, strict=True)
        ]
        outputs = self._interpolate @ torch.cat(products, 1).flatten(2)
        return outputs.view(count, -1, *products[0].shape[2:])[:, :rows].permute(0, 3, 1, 2)


def _powers(points: int, terms: int) -> Tensor:
    """Points×terms: xⁱ·yⁿ⁻ⁱ at points (x, y) spread over half a circle, which keeps rounding errors small."""
    angles = math.pi * (0.25 + torch.arange(points, dtype=torch.float64)[:, None] / points)
    return angles.sin() ** torch.arange(terms) * angles.cos() ** torch.arange(terms).flip(0)
