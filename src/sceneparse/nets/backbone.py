"""Pre-trained timm networks as feature extractors."""

import logging
import math
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sceneparse.nets.optimised.depthwise import speed_up_depthwise

_PYRAMID_WIDTH = 64

# timm warns that the classifier's weights go unused, which is the intent.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)


class Backbone(nn.Module):
    """Gives a few normalised layers as they are or, with `pyramid`, merges the deepest into one grid."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, *, pyramid: bool, global_context: bool = False, **weights: Any) -> None:
        """`weights` are timm's arguments for where to load them from. Without any, they are random."""
        super().__init__()
        config: Any = timm.models.get_pretrained_cfg(name)
        self.fixed_size: tuple[int, int] | None = None
        try:
            self.trunk = _trunk(name, config.fixed_input_size, weights)
        except TypeError:  # This architecture takes no `dynamic_img_size`.
            self.trunk, self.fixed_size = _trunk(name, False, weights), config.input_size[1:]
        speed_up_depthwise(self.trunk)
        stages = self.trunk.feature_info
        self.channels_last = getattr(self.trunk, "output_fmt", "NCHW") == "NHWC"
        self.stride = math.lcm(*stages.reduction())
        # The pyramid copes with half a cell at its deepest layer, which spares 320 × 240 a resize.
        self.multiple = math.lcm(*stages.reduction()[:-1]) if pyramid else self.stride
        self.register_buffer("mean", 255 * torch.tensor(config.mean).reshape(3, 1, 1))
        self.register_buffer("deviation", 255 * torch.tensor(config.std).reshape(3, 1, 1))
        self.pyramid = FeaturePyramid(stages.channels(), global_context) if pyramid else None
        self.channels = [_PYRAMID_WIDTH] if pyramid else stages.channels()
        self.margin = 0

    def forward(self, images: Tensor) -> list[Tensor]:
        """N×H×W×3 uint8, with sides that are multiples of `multiple` → N×h×w×D grids, the finest first."""
        planes = (images.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
        if self.fixed_size:
            planes = F.interpolate(planes, self.fixed_size, mode="bilinear")
        grids = [grid.permute(0, 3, 1, 2) if self.channels_last else grid for grid in self.trunk(planes)]
        if self.pyramid is not None:
            return [self.pyramid(grids).permute(0, 2, 3, 1)]
        return [
            F.layer_norm(grid.permute(0, 2, 3, 1), (width,))
            for grid, width in zip(grids, self.channels, strict=True)
        ]

    training_grids = forward


def _trunk(name: str, dynamic: bool, weights: dict[str, Any]) -> Any:
    options: dict[str, Any] = {"dynamic_img_size": True} if dynamic else {}
    with torch.device("meta"):
        strides = timm.create_model(name, **options).feature_info
    layers: tuple[int, ...] = (-3, -2, -1)
    # A plain transformer has one stride throughout: its early blocks know texture, its late ones things.
    if isinstance(strides, list) and len(strides) > 3 and len({stage["reduction"] for stage in strides}) == 1:
        layers = (len(strides) // 4 - 1, 2 * len(strides) // 3 - 1, len(strides) - 1)
    return timm.create_model(name, features_only=True, out_indices=layers, **options, **weights)


class FeaturePyramid(nn.Module):
    """Adds each coarse layer into the next finer one, with a cheap 3 × 3 convolution after each sum."""

    def __init__(self, channels: list[int], global_context: bool) -> None:
        super().__init__()
        width = _PYRAMID_WIDTH
        self.lateral = nn.ModuleList(_normalised(nn.Conv2d(each, width, 1, bias=False)) for each in channels)
        self.whole = nn.Conv2d(channels[-1], width, 1) if global_context else None
        self.mixing = nn.ModuleList(
            nn.Sequential(
                nn.ReLU(),
                _normalised(nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False)),
                _normalised(nn.Conv2d(width, width, 1, bias=False)),
                nn.ReLU(),
            )
            for _ in channels[1:]
        )

    def forward(self, grids: list[Tensor]) -> Tensor:
        merged = self.lateral[-1](grids[-1])
        if self.whole is not None:
            merged = merged + self.whole(F.adaptive_avg_pool2d(grids[-1], 1))
        for level in reversed(range(len(self.mixing))):
            above = F.interpolate(merged, grids[level].shape[2:], mode="bilinear")
            merged = self.mixing[level](self.lateral[level](grids[level]) + above)
        return merged


def _normalised(conv: nn.Conv2d) -> nn.Module:
    return nn.Sequential(conv, nn.BatchNorm2d(conv.out_channels))
