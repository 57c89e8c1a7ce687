"""Depthwise convolutions that train in float32 on a CPU, where bfloat16's backward pass is far slower."""

import torch
from torch import Tensor, nn


class _Float32InTraining(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.device.type != "cpu":
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


def speed_up_depthwise(network: nn.Module) -> None:
    """Changes the layers in place, so their weights keep their names. Plain 3 × 3 is fast as it is."""
    for layer in network.modules():
        if (
            type(layer) is nn.Conv2d
            and layer.groups > 1
            and (layer.kernel_size, layer.stride) != ((3, 3), (1, 1))
        ):
            layer.__class__ = _Float32InTraining
