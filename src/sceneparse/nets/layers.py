"""Input scaling and a fast convolution, shared by the networks that see raw pixels."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sceneparse.nets.optimised.fourier import fourier_conv


def centred(images: Tensor) -> Tensor:
    """N×H×W×3 uint8 → N×3×H×W in about ±0.5, channels last. Mid grey is 0, like the padding."""
    return (images.permute(0, 3, 1, 2).float() - 128) / 255


def even_planes(planes: Tensor) -> Tensor:
    """Add a plane of zeros to an odd number: bfloat16 kernels take channels in pairs, or just three."""
    if torch.jit.is_tracing() or planes.shape[1] % 2 == 0 or planes.shape[1] == 3:
        return planes
    return F.pad(planes, (0, 0, 0, 0, 0, 1))


def convolve(planes: Tensor, layer: nn.Conv2d, *, stride: int = 1, dilation: int = 1) -> Tensor:
    """Apply `layer` unpadded, giving an even number of planes.

    Planes that the input lacks count as zeros, and a spare output plane is all zeros.
    """
    assert layer.bias is not None
    missing = layer.in_channels - int(planes.shape[1])
    if torch.jit.is_tracing():  # An ONNX graph is float32, and wants its weights as they are.
        planes = F.pad(planes, (0, 0, 0, 0, 0, missing)) if missing else planes
        return F.conv2d(planes, layer.weight, layer.bias, stride=stride, dilation=dilation)
    spare = layer.out_channels % 2
    weight = F.pad(layer.weight, (0, 0, 0, 0, 0, -missing, 0, spare))
    bias = F.pad(layer.bias, (0, spare))
    if stride == 1 and _transform_pays(planes, weight):
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else planes.dtype
        return fourier_conv(planes.to(dtype), weight, bias, dilation)
    weight = weight.contiguous(memory_format=torch.channels_last)
    return F.conv2d(planes, weight, bias, stride=stride, dilation=dilation)


def _transform_pays(planes: Tensor, weight: Tensor) -> bool:
    """Its cost grows with the sum of the layer's widths, and its gain with their product."""
    outputs, inputs, taps, _ = weight.shape
    return planes.is_cpu and taps == 8 and outputs * inputs >= 2000 and planes[:, 0].numel() >= 5000
