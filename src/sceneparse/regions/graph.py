"""Superpixels as a graph: which ones touch, how large they are, and their mean colour and place."""

from dataclasses import dataclass

import numpy as np

from sceneparse.core.kernels import kernel


@dataclass(frozen=True)
class RegionGraph:
    edges: np.ndarray  # E×2 int32, each pair of regions that share a side, once
    areas: np.ndarray  # S float32, in pixels
    appearance: np.ndarray  # S×5 float32 in 0-1: mean red, green, blue, row and column

    def __len__(self) -> int:
        return len(self.areas)


def region_graph(image: np.ndarray, superpixels: np.ndarray) -> RegionGraph:
    """From an H×W×3 uint8 image and its H×W int32 superpixels, which are connected and count from 0."""
    count = int(superpixels.max()) + 1
    sums = np.zeros((count, 6), np.int64)
    _sum_pixels(np.require(image, requirements=["C", "W"]), superpixels, sums)
    areas = sums[:, 5]
    appearance = sums[:, :5] / (areas[:, None] * np.array([255, 255, 255, *superpixels.shape]))
    return RegionGraph(_touching(superpixels, count), areas.astype(np.float32), appearance.astype(np.float32))


@kernel
def _sum_pixels(image: np.ndarray, superpixels: np.ndarray, sums: np.ndarray) -> None:
    for y in range(superpixels.shape[0]):
        for x in range(superpixels.shape[1]):
            region = superpixels[y, x]
            for channel in range(3):
                sums[region, channel] += image[y, x, channel]
            sums[region, 3] += y
            sums[region, 4] += x
            sums[region, 5] += 1


@kernel
def _touching(superpixels: np.ndarray, count: int) -> np.ndarray:
    # Connected regions form a planar graph, which has fewer than three edges a region.
    edges = np.empty((3 * count, 2), np.int32)
    # A linked list for each region, of its edges to regions with smaller ids.
    newest = np.full(count, -1, np.int32)
    older = np.empty(3 * count, np.int32)
    found = 0
    for y in range(superpixels.shape[0]):
        for x in range(superpixels.shape[1]):
            here = superpixels[y, x]
            for other in (superpixels[y, max(x - 1, 0)], superpixels[max(y - 1, 0), x]):
                if other == here:
                    continue
                low, high = min(here, other), max(here, other)
                edge = newest[high]
                while edge >= 0 and edges[edge, 0] != low:
                    edge = older[edge]
                if edge < 0:
                    if found == len(edges):
                        raise ValueError("superpixels must be connected")
                    edges[found, 0], edges[found, 1] = low, high
                    older[found], newest[high] = newest[high], found
                    found += 1
    return edges[:found]
