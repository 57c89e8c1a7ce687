"""The layer sizes of the recurrent paper's three networks, and the geometry that follows. No PyTorch."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """One instance: two layers of convolution, max pooling and tanh, then a convolution to the classes."""

    kernels: tuple[int, int, int]
    pools: tuple[int, int, int]

    @property
    def stride(self) -> int:
        return math.prod(self.pools)

    def patch_size(self, instances: int) -> int:
        """The side of the square of pixels that one label depends on."""
        size = 1
        for kernel, pool in zip(self.kernels[::-1] * instances, self.pools[::-1] * instances, strict=True):
            size = size * pool + kernel - 1
        return size

    def reach(self, instances: int) -> int:
        """From a patch's centre to its edge."""
        return self.patch_size(instances) // 2


LAYOUTS = {
    "cnn1": Layout(kernels=(6, 3, 7), pools=(8, 2, 1)),
    "rcnn2": Layout(kernels=(8, 8, 1), pools=(2, 2, 1)),
    "rcnn3": Layout(kernels=(8, 8, 1), pools=(2, 1, 1)),
}

# What surrounds an image. A colour that no photo has tells the network how near the border is.
PADDINGS = {"grey": (128, 128, 128), "magenta": (255, 0, 255)}
