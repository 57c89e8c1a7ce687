"""How the hierarchical methods predict: pool features over superpixels, then label them through trees."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from PIL import Image

from sceneparse.core.errors import SceneParseError
from sceneparse.core.scaling import Size, resize_image, resize_nearest, resize_planes, size_with_area
from sceneparse.core.stopwatch import stage
from sceneparse.methods.estimate import Estimate, ForestScores, softmax
from sceneparse.methods.hierarchical.settings import HierarchicalSettings
from sceneparse.parallel.threads import beside
from sceneparse.regions.forest import grow_forest
from sceneparse.regions.graph import RegionGraph, region_graph
from sceneparse.regions.pooling import pool
from sceneparse.regions.propagation import propagate
from sceneparse.regions.superpixels import find_superpixels
from sceneparse.runtime.base import Runtime

DECODERS = ("vote", "mrf")
REFINER_MULTIPLE = 4
_TREE_SEED = 0  # fixed, so that an image always gets the same answer


@dataclass(frozen=True)
class RegionFeatures:
    """An image as the head sees it."""

    superpixels: np.ndarray  # h×w int32
    graph: RegionGraph
    visual: np.ndarray  # S×D


class HierarchicalPredictor:
    options = ("decode",)

    def __init__(
        self, settings: HierarchicalSettings, runtime: Runtime, *, runtime_resizes: bool = False
    ) -> None:
        self._settings = settings
        self._runtime = runtime
        self._runtime_resizes = runtime_resizes

    def estimate(self, image: np.ndarray, decode: str | None = None) -> Estimate:
        decode = decode or self._settings.decode
        if decode not in DECODERS:
            raise SceneParseError(f"decode is {decode!r}; it must be 'vote' or 'mrf'")
        if decode == "mrf" and self._settings.head != "trees":
            raise SceneParseError("decode 'mrf' needs parse trees, and this model has none; leave decode out")
        if self._settings.head == "pixels":
            grids = self._grids(image)
            with stage("head"):
                scores = resize_planes(self._runtime.run("pixel_classifier", *grids)[0][0], image.shape[:2])
                return Estimate(scores.argmax(axis=-1).astype(np.uint8), lambda: softmax(scores))
        return self.label(image, self.region_features(image), decode)

    def region_features(self, image: np.ndarray) -> RegionFeatures:
        with beside(partial(self._superpixels, image)) as found:
            grids = self._grids(image)
            superpixels, graph = found()
        with stage("pooling"):
            visual = [pool(grid[0], superpixels, graph.areas) for grid in grids]
        if self._settings.appearance:
            visual.append(graph.appearance)
        return RegionFeatures(superpixels, graph, np.concatenate(visual, axis=1))

    def label(self, image: np.ndarray, regions: RegionFeatures, decode: str) -> Estimate:
        labels, probabilities, trees = self.label_regions(regions, decode)
        superpixels = regions.superpixels
        estimate = partial(
            Estimate, superpixels=superpixels, trees=trees, trees_voted=self._trees_vote(decode)
        )
        if not self._settings.refine:
            return estimate(labels.take(superpixels), lambda: probabilities[superpixels])
        if decode == "mrf":
            probabilities = (probabilities + np.eye(probabilities.shape[1], dtype=np.float32)[labels]) / 2
        scores = self._refined(image, resize_nearest(superpixels, image.shape[:2]), probabilities)
        return estimate(scores.argmax(axis=-1).astype(np.uint8), lambda: softmax(scores))

    def label_regions(
        self, regions: RegionFeatures, decode: str
    ) -> tuple[np.ndarray, np.ndarray, Callable[[], ForestScores] | None]:
        """Each superpixel's label and class probabilities, and the trees behind them."""
        with stage("head"):
            (semantic,) = self._runtime.run("mapper", regions.visual)
        trees = (
            cache(lambda: self._parse(semantic, regions.graph)) if self._settings.head == "trees" else None
        )
        if trees is None or not self._trees_vote(decode):
            with stage("head"):
                (scores,) = self._runtime.run("categorizer", semantic)
            return scores.argmax(axis=1).astype(np.uint8), np.exp(scores), trees

        forest, scores = trees().forest, trees().log_probabilities
        leaf_scores = scores[: forest.leaves].reshape(-1, len(semantic), scores.shape[1])
        if decode == "mrf":
            from sceneparse.regions.mrf import decode_mrf

            with stage("mrf"):
                ballots = decode_mrf(forest, scores).reshape(leaf_scores.shape[:2])
        with stage("head"):
            ballots = ballots if decode == "mrf" else leaf_scores.argmax(axis=2)
            probabilities = np.exp(leaf_scores).mean(axis=0)
            return vote(ballots, probabilities), probabilities, trees

    def _trees_vote(self, decode: str) -> bool:
        return self._settings.head == "trees" and (self._settings.context or decode == "mrf")

    @stage("superpixels")
    def _superpixels(self, image: np.ndarray) -> tuple[np.ndarray, RegionGraph]:
        if self._settings.superpixel_step > 1:
            image = np.array(Image.fromarray(image).reduce(self._settings.superpixel_step))
        superpixels = find_superpixels(image, self._settings.superpixels, self._settings.superpixel_method)
        return superpixels, region_graph(image, superpixels)

    @stage("features")
    def _grids(self, image: np.ndarray) -> list[np.ndarray]:
        if not self._runtime_resizes:
            image = resize_image(image, feature_size(self._settings, image.shape[:2]))
        return self._runtime.run("features", image[None])

    @stage("head")
    def _parse(self, semantic: np.ndarray, graph: RegionGraph) -> ForestScores:
        settings, run = self._settings, self._runtime.run
        random = np.random.default_rng(_TREE_SEED)
        forest = grow_forest(
            [graph],
            settings.test_trees,
            random,
            similar_first=settings.similar_first,
            merge_chance=settings.merge_chance,
        )
        enhanced = propagate(
            semantic,
            forest,
            lambda children, shares: run("combiner", children, shares)[0],
            lambda children, parents: (
                run("decombiner", children, parents)[0] if settings.context else children
            ),
        )
        return ForestScores(forest, run("categorizer", enhanced)[0])

    @stage("refiner")
    def _refined(self, image: np.ndarray, superpixels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        height, width = superpixels.shape
        padding = ((0, -height % REFINER_MULTIPLE), (0, -width % REFINER_MULTIPLE))
        painted = probabilities.take(np.pad(superpixels, padding, "edge"), axis=0)
        (scores,) = self._runtime.run(
            "refiner", np.pad(image, (*padding, (0, 0)), "edge")[None], painted[None]
        )
        return scores[0, :height, :width]


def feature_size(settings: HierarchicalSettings, size: Size) -> Size:
    """The size at which the feature network sees an image of the working `size`."""
    # The paper's CNN knows textures at their own scale. A backbone knows things, so small images grow.
    area = settings.working_pixels * settings.feature_area if settings.backbone else size[0] * size[1]
    height, width = size_with_area(size, area, settings.size_multiple)
    # A backbone's deepest layer may have twice the stride.
    return max(height, 2 * settings.size_multiple), max(width, 2 * settings.size_multiple)


def vote(ballots: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Trees×S labels → the S commonest, with ties settled by the S×C mean probabilities."""
    regions, classes = probabilities.shape
    votes = np.bincount((ballots + classes * np.arange(regions)).ravel(), minlength=probabilities.size)
    return (votes.reshape(regions, classes) + probabilities / 2).argmax(axis=1).astype(np.uint8)
