"""The frozen network's features of the training images, extracted once and kept in the feature cache."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from sceneparse.core.hashing import digest
from sceneparse.core.scaling import resize_nearest
from sceneparse.methods.context import TrainingContext
from sceneparse.methods.hierarchical.predict import HierarchicalPredictor, RegionFeatures
from sceneparse.parallel.overlap import overlapped
from sceneparse.regions.graph import RegionGraph
from sceneparse.training.cache import Arrays, FeatureCache
from sceneparse.training.examples import Example
from sceneparse.training.scores import count_pairs
from sceneparse.training.trainer import StageBudget

# Raise this when augmentation, superpixels or pooling change, so that older entries are not reused.
_CACHE_VERSION = 2


@dataclass(frozen=True)
class View(RegionFeatures):
    counts: np.ndarray  # S×C float32: each superpixel's labelled pixels of each class


class Views:
    """View n shows each image as it is, then each mirrored, then each augmented, and so on.

    A network is surer of the images it was trained on than of new ones, and a head fitted on those
    alone would learn to distrust context. Augmented views narrow that gap.

    Under torchrun, each process extracts and learns from its own share of the views, numbered from 0.
    """

    def __init__(self, context: TrainingContext, predictor: HierarchicalPredictor, identity: str) -> None:
        """`identity` must change with anything that changes what `predictor.region_features` returns."""
        self._context = context
        self._predictor = predictor
        self._identity = identity
        self._cache = FeatureCache()
        self._order = _rare_classes_first(
            context.examples.dataset.pixel_counts, context.trainer.random("views")
        )
        self._count = 0

    def collect(self, budget: StageBudget) -> None:
        """Extract as many views as the budget and the cache have room for."""
        trainer, name = self._context.trainer, "Extracting features"
        room = self._cache.entries_that_fit(sum(array.nbytes for array in self._arrays(0).values()) + 4096)
        steps, most = (min(trainer.group.portion(limit), room) for limit in (budget.steps, budget.most))
        wanted = range(trainer.steps_done(name), max(1, steps if trainer.seconds is None else most))
        with closing(overlapped(self._arrays, wanted)) as extracted:
            self._count = trainer.repeat(
                name, StageBudget(budget.share, steps, most), lambda *_: next(extracted, None)
            )
        if (total := self._count * trainer.group.size) < len(self._order):
            limit = (
                "cache (SCENEPARSE_CACHE_GB, or free disk space)" if self._count == room else "time or steps"
            )
            trainer.progress.say(f"The {limit} sufficed for {total} of {len(self._order)} images.")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, view: int) -> View:
        arrays = self._arrays(view)
        graph = RegionGraph(arrays["edges"], arrays["areas"], arrays["appearance"])
        return View(arrays["superpixels"], graph, arrays["visual"], arrays["counts"])

    def example(self, view: int) -> Example:
        return self._context.examples.view(*self._source(view))

    def _source(self, view: int) -> tuple[int, int]:
        group = self._context.trainer.group
        variant, place = divmod(int(view) * group.size + group.rank, len(self._order))
        return int(self._order[place]), variant

    def _arrays(self, view: int) -> Arrays:
        index, variant = self._source(view)
        key = digest(
            _CACHE_VERSION,
            self._identity,
            self._context.classes,
            self._context.examples.dataset.digests[index],
            variant,
        )
        return self._cache.get(key, lambda: self._extract(*self.example(view)))

    def _extract(self, image: np.ndarray, labels: np.ndarray) -> Arrays:
        regions = self._predictor.region_features(image)
        superpixels = resize_nearest(regions.superpixels, labels.shape)
        counts = count_pairs(superpixels, labels, (len(regions.graph), self._context.classes))
        return vars(regions.graph) | {
            "superpixels": superpixels.astype(np.uint16),
            "visual": regions.visual.clip(-6e4, 6e4).astype(np.float16),
            "counts": counts.astype(np.float32),
        }


def _rare_classes_first(pixel_counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random order that leans to images of rare classes, for when time allows only some."""
    shares = pixel_counts / np.maximum(pixel_counts.sum(axis=0), 1)
    return np.argsort(random.exponential(size=len(shares)) / (shares.sum(axis=1) + 1e-12))
