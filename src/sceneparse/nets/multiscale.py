"""The multi-scale CNN of Sharma, Tuzel and Jacobs, section 5.1."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn import functional as F

from sceneparse.nets.layers import centred, convolve

# A feature sees 47 × 47 pixels of its scale: its own 4 × 4 cell and this much around it.
_REACH = 22


class MultiScaleCNN(nn.Module):
    """Three convolutions, shared by the image at scales 1, 1/2 and 1/4."""

    def __init__(self, scales: int) -> None:
        super().__init__()
        self.scales = scales
        self.channels = [256] * scales
        self.margin = _REACH * 2 ** (scales - 1)
        self.multiple = 4 * 2 ** (scales - 1)
        self.conv1 = nn.Conv2d(3, 16, 8)
        self.conv2 = nn.Conv2d(16, 64, 7)
        self.conv3 = nn.Conv2d(64, 256, 7)
        for layer in (self.conv1, self.conv2, self.conv3):
            nn.init.kaiming_normal_(layer.weight)

    def forward(self, images: Tensor) -> list[Tensor]:
        """N×H×W×3 uint8 → one N×h×w×256 grid a scale, at a quarter of that scale's size."""
        levels = self._pyramid(centred(images))
        return [self._stages(F.pad(level, (_REACH,) * 4)) for level in levels]

    def training_grids(self, windows: Tensor) -> list[Tensor]:
        """Like `forward`, for windows that bring `margin` pixels of real context on each side.

        Neighbouring features say nearly the same, so the finest grid keeps every second one. That
        takes three quarters off the dearest convolution.
        """
        grids = []
        for scale, level in enumerate(self._pyramid(centred(windows))):
            spare = (self.margin >> scale) - _REACH
            level = level[..., spare : level.shape[2] - spare, spare : level.shape[3] - spare]
            # Two pixels off the corner centre the kept features on their 8 × 8 cells.
            grids.append(self._stages(level) if scale else self._stages(level[..., 2:, 2:], stride=2))
        return grids

    def replace_wide_layers(self, faster: Callable[[nn.Conv2d], nn.Module]) -> None:
        """For predicting only. The 7 × 7 convolutions are nearly all of the work."""
        for name in ("conv2", "conv3"):
            setattr(self, name, faster(getattr(self, name)))

    def _pyramid(self, planes: Tensor) -> list[Tensor]:
        return [F.avg_pool2d(planes, 2**scale) if scale else planes for scale in range(self.scales)]

    def _stages(self, planes: Tensor, stride: int = 1) -> Tensor:
        # ReLU and max pooling commute, and pooling first leaves a quarter of the values.
        planes = F.max_pool2d(convolve(planes, self.conv1), 2).relu_()
        planes = F.max_pool2d(self.conv2(planes), 2).relu_()
        planes = self.conv3(planes) if stride == 1 else convolve(planes, self.conv3, stride=stride)
        return planes.relu_().permute(0, 2, 3, 1)
