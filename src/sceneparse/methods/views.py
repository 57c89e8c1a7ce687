"""Training images described by the frozen feature network, once each, and kept in the feature cache."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from sceneparse.hashing import digest
from sceneparse.methods.hierarchical import Description, HierarchicalPredictor
from sceneparse.methods.job import Job
from sceneparse.metrics import count_pairs
from sceneparse.regions.graph import RegionGraph
from sceneparse.runtime.overlap import overlapped
from sceneparse.scaling import resize_nearest
from sceneparse.training.cache import Arrays, FeatureCache
from sceneparse.training.examples import Example
from sceneparse.training.loop import Allowance

# Raise this when augmentation, superpixels or pooling change, so that older entries are not reused.
_RECIPE_VERSION = 2


@dataclass(frozen=True)
class View(Description):
    counts: np.ndarray  # S×C float32: each superpixel's labelled pixels of each class


class Views:
    """View n shows each image as it is, then each mirrored, then each augmented, and so on.

    A network is surer of the images it was trained on than of new ones, and a head fitted on those
    alone would learn to distrust context. Augmented views narrow that gap.

    In a team, each process describes and learns from its own share of the views, and numbers those from 0.
    """

    def __init__(self, job: Job, predictor: HierarchicalPredictor, identity: str) -> None:
        """`identity` must change with anything that changes what `predictor.describe` returns."""
        self._job = job
        self._predictor = predictor
        self._identity = identity
        self._cache = FeatureCache()
        self._order = _rare_classes_first(job.examples.dataset.pixel_counts, job.run.random("views"))
        self._count = 0

    def collect(self, allowance: Allowance) -> None:
        """Describe as many views as the allowance and the cache have room for."""
        run, name = self._job.run, "Describing superpixels"
        room = self._cache.entries_that_fit(sum(array.nbytes for array in self._arrays(0).values()) + 4096)
        steps, most = (min(run.team.portion(limit), room) for limit in (allowance.steps, allowance.most))
        wanted = range(run.steps_done(name), max(1, steps if run.seconds is None else most))
        with closing(overlapped(self._arrays, wanted)) as described:
            self._count = run.repeat(
                name, Allowance(allowance.share, steps, most), lambda *_: next(described, None)
            )
        if (total := self._count * run.team.size) < len(self._order):
            limit = "cache (SCENEPARSE_CACHE_GB)" if self._count == room else "time or steps"
            run.progress.say(f"The {limit} sufficed for {total} of {len(self._order)} images.")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, view: int) -> View:
        arrays = self._arrays(view)
        graph = RegionGraph(arrays["edges"], arrays["areas"], arrays["appearance"])
        return View(arrays["superpixels"], graph, arrays["visual"], arrays["counts"])

    def example(self, view: int) -> Example:
        return self._job.examples.view(*self._source(view))

    def _source(self, view: int) -> tuple[int, int]:
        team = self._job.run.team
        variant, place = divmod(int(view) * team.size + team.rank, len(self._order))
        return int(self._order[place]), variant

    def _arrays(self, view: int) -> Arrays:
        index, variant = self._source(view)
        key = digest(
            _RECIPE_VERSION,
            self._identity,
            self._job.classes,
            self._job.examples.dataset.digests[index],
            variant,
        )
        return self._cache.get(key, lambda: self._describe(*self.example(view)))

    def _describe(self, image: np.ndarray, labels: np.ndarray) -> Arrays:
        description = self._predictor.describe(image)
        superpixels = resize_nearest(description.superpixels, labels.shape)
        counts = count_pairs(superpixels, labels, (len(description.graph), self._job.classes))
        return vars(description.graph) | {
            "superpixels": superpixels.astype(np.uint16),
            "visual": description.visual.clip(-6e4, 6e4).astype(np.float16),
            "counts": counts.astype(np.float32),
        }


def _rare_classes_first(pixel_counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random order that leans to images of rare classes, for when time allows only some."""
    shares = pixel_counts / np.maximum(pixel_counts.sum(axis=0), 1)
    return np.argsort(random.exponential(size=len(shares)) / (shares.sum(axis=1) + 1e-12))
