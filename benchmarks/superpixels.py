"""The superpixel methods beside their peers, and the scores that they leave reachable.

fast-slic joins in if it is installed.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from public_data import open_split
from skimage.segmentation import felzenszwalb

import sceneparse
from sceneparse.core.classes import UNLABELLED
from sceneparse.data import Dataset
from sceneparse.experiments.benchmark_sets import spread
from sceneparse.experiments.tables import markdown
from sceneparse.training.scores import count_pairs

Segmenter = Callable[[np.ndarray], np.ndarray]


@dataclass
class Tally:
    seconds: float = 0
    regions: int = 0
    right: int = 0
    labelled: int = 0

    def add(self, seconds: float, ids: np.ndarray, labels: np.ndarray) -> None:
        _, ids = np.unique(ids.ravel(), return_inverse=True)
        regions = int(ids.max()) + 1
        votes = count_pairs(ids, labels, (regions, UNLABELLED))
        self.seconds += seconds
        self.regions += regions
        self.right += int(votes.max(axis=1).sum())
        self.labelled += int(votes.sum())


def ours(method: str, count: int) -> dict[str, Segmenter]:
    return {f"{method} {count}": lambda image: sceneparse.superpixels(image, count, method=method)}


def fast_slic(count: int) -> dict[str, Segmenter]:
    """fast-slic with its default settings, in its AVX2 build where there is one."""
    try:
        import fast_slic
    except ImportError:
        return {}
    if "x64/avx2" in fast_slic.supported_archs:
        from fast_slic.avx2 import SlicAvx2 as Slic
    else:
        from fast_slic import Slic
    # An instance would start from the previous image's centres, so each image gets a new one.
    return {f"fast-slic {count}": lambda image: Slic(num_components=count).iterate(image)}


def measure(data: Dataset, segmenters: dict[str, Segmenter], repeats: int) -> dict[str, Tally]:
    """Run every segmenter on one image before the next, so that all meet the same conditions."""
    for segment in segmenters.values():
        segment(np.array(data.image(0)))
    tallies = {name: Tally() for name in segmenters}
    for index in range(len(data)):
        image, labels = np.array(data.image(index)), data.labels(index)
        for name, segment in segmenters.items():
            times = []
            for _ in range(repeats):
                start = time.perf_counter()
                ids = segment(image)
                times.append(time.perf_counter() - start)
            tallies[name].add(min(times), ids, labels)
    return tallies


def run(scratch: Path, everything: bool) -> Iterator[str]:
    # The unit runs first and fast-slic last, so that its threads stop spinning while the next image is read.
    unit: dict[str, Segmenter] = {"felzenszwalb": partial(felzenszwalb, scale=100)}
    rows = []
    for name, segmenters in {
        "stanford": unit | ours("ers", 100) | ours("slic", 600) | fast_slic(600),
        "camvid": ours("slic", 2000) | fast_slic(2000),
    }.items():
        data = spread(open_split(name, "test"), 1000 if everything else 60)
        for method, tally in measure(data, segmenters, repeats=3).items():
            means = f"{tally.regions / len(data):.0f}", f"{1000 * tally.seconds / len(data):.2f}"
            rows.append([f"{name}, {len(data)}", method, *means, f"{100 * tally.right / tally.labelled:.2f}"])
    yield markdown(["test images", "method", "regions", "ms", "ceiling, %"], rows)
