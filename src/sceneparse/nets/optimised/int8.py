"""A convolution in 8-bit integers, for predicting on x86 processors that have VNNI."""

from functools import cache

import torch
from torch import Tensor, nn

# oneDNN can be told to leave VNNI unused, and then sums pairs in 16 bits. 7-bit weights cannot overflow that.
_LARGEST_WEIGHT = 63
_GEOMETRY = ([1, 1], [0, 0], [1, 1], 1)  # stride, padding, dilation, groups
_PLAIN_OUTPUT: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")  # unscaled, with nothing fused


class Int8Conv(nn.Module):
    """An unpadded `layer`, for input that is never negative. It does not learn, and cannot be saved."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        assert layer.bias is not None
        weight = layer.weight.detach().float()
        self._steps = weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / _LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        self._bias = layer.bias.detach().float()
        whole = (weight / self._steps[:, None, None, None]).round().to(torch.int8).contiguous()
        typical = [1, layer.in_channels, 64, 64]
        self._weight = torch.ops.onednn.qconv_prepack(whole, self._steps, 1.0, 0, *_GEOMETRY, typical)

    def forward(self, planes: Tensor) -> Tensor:
        """N×C×H×W, channels last → float32. The input's own maximum sets its scale: no calibration."""
        step = max(float(planes.permute(0, 2, 3, 1).amax()), 1e-12) / 255
        whole = planes.float().div(step).round_().to(torch.uint8)
        weights = (self._weight, self._steps, self._zeros, self._bias)
        return torch.ops.onednn.qconv2d_pointwise(whole, step, 0, *weights, *_GEOMETRY, *_PLAIN_OUTPUT)


@cache
def int8_works() -> bool:
    """Whether `Int8Conv` matches a float convolution. It rests on operators that PyTorch may change."""
    random = torch.Generator().manual_seed(0)  # the caller's random numbers stay as they are
    layer = nn.utils.skip_init(nn.Conv2d, 16, 8, 7).requires_grad_(False)
    layer.weight.normal_(generator=random)
    layer.bias.normal_(std=10, generator=random)
    planes = torch.rand(1, 9, 10, 16, generator=random).permute(0, 3, 1, 2)
    expected = layer(planes)
    try:
        return torch.allclose(Int8Conv(layer)(planes), expected, rtol=0, atol=0.1 * float(expected.std()))
    except (AttributeError, RuntimeError, TypeError):
        return False
