"""What a Parser returns for one image."""

import io
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from sceneparse.core.classes import SceneClass
from sceneparse.core.scaling import resize_nearest, resize_planes
from sceneparse.core.stopwatch import stage
from sceneparse.methods.estimate import Estimate
from sceneparse.model.trees import Tree, split_forest
from sceneparse.outputs.areas import count_pixels
from sceneparse.outputs.masks import class_ids
from sceneparse.outputs.overlays import overlay
from sceneparse.outputs.panels import Panel, side_by_side
from sceneparse.regions.enlargement import enlarge_labels


class Parse:
    """Everything but the labels is worked out when it is first asked for."""

    def __init__(
        self,
        image: np.ndarray,
        classes: tuple[SceneClass, ...],
        estimate: Estimate,
        earlier_instances: Sequence[Callable[[], Estimate]] = (),
        stage_seconds: dict[str, float] | None = None,
    ) -> None:
        self.image = image  # H×W×3 uint8 RGB
        self.classes = classes
        self.stage_seconds = stage_seconds  # by name; superpixels and features may run side by side
        with stage("resizing"):
            # H×W uint8: each pixel's class, as its position in `classes`.
            self.class_indices = enlarge_labels(estimate.labels, image)
        self._estimate = estimate
        self._earlier_instances = earlier_instances

    @cached_property
    def labels(self) -> np.ndarray:
        """H×W class ids as they were in the training labels: uint8, or wider if an id needs it."""
        return class_ids(self.class_indices, self.classes)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """H×W×C float32, in the order of `classes`."""
        return resize_planes(self._estimate.probabilities(), self.class_indices.shape)

    @cached_property
    def confidence(self) -> np.ndarray:
        """H×W uint8: the likeliest class's probability, from 0 to 255. It needs far less memory."""
        if self._estimate.gather:
            return self._estimate.gather(_confidence)
        small = Image.fromarray(_confidence(self._estimate.probabilities()))
        return np.array(small.resize(self.class_indices.shape[::-1], Image.Resampling.BILINEAR))

    @property
    def areas(self) -> dict[str, int]:
        """Each class's number of pixels, by name."""
        counts = count_pixels(self.class_indices, self.classes)
        return {each.name: count for each, count in zip(self.classes, counts, strict=True)}

    @cached_property
    def superpixels(self) -> np.ndarray | None:
        """H×W int32 ids counted from 0, or None for a method without superpixels and for tiles."""
        found = self._estimate.superpixels
        return None if found is None else resize_nearest(found, self.class_indices.shape)

    @cached_property
    def trees(self) -> list[Tree]:
        """The parse trees; none for a method without trees and for tiles."""
        scores, superpixels = self._estimate.trees, self._estimate.superpixels
        if scores is None or superpixels is None:
            return []
        return split_forest(scores(), superpixels, self.class_indices.shape, self.classes)

    @property
    def tree(self) -> Tree | None:
        """The first of `trees`."""
        return self.trees[0] if self.trees else None

    def overlay(self) -> Image.Image:
        """The photo under its classes' colours, with a legend."""
        return overlay(self.image, self.class_indices, self.classes)

    def explain(self) -> Image.Image:
        """The steps side by side: superpixels and merged regions, or a recurrent network's instances."""
        panels = [Panel("Photo")]
        if (superpixels := self._estimate.superpixels) is not None:
            panels.append(Panel(f"{superpixels.max() + 1} superpixels", regions=superpixels))
            panels += self._levels(superpixels)
        for number, estimate in enumerate(self._earlier_instances, 1):
            panels.append(Panel(f"Instance {number}", estimate().labels))
        last = f"Instance {len(panels)}: result" if self._earlier_instances else "Result"
        return side_by_side(self.image, [*panels, Panel(last, self.class_indices)], self.classes)

    def _levels(self, superpixels: np.ndarray) -> list[Panel]:
        if not self._estimate.trees_voted or self.tree is None:
            return []
        leaves, panels = int(superpixels.max()) + 1, []
        for count in sorted({round(leaves**power) for power in (0.8, 0.6, 0.35)} - {leaves}, reverse=True):
            class_indices, regions = np.empty(leaves, np.uint8), np.empty(leaves, np.int32)
            for node in self.tree.level(count):
                members = node.superpixels
                class_indices[members], regions[members] = node.probabilities.argmax(), node.number
            panels.append(Panel(f"Merged to {count}", class_indices[superpixels], regions[superpixels]))
        return panels

    def _repr_jpeg_(self) -> bytes:
        """What a notebook shows."""
        file = io.BytesIO()
        self.overlay().save(file, "JPEG", quality=90)
        return file.getvalue()

    def __repr__(self) -> str:
        height, width = self.class_indices.shape
        largest = sorted(self.areas.items(), key=lambda each: -each[1])[:5]
        shares = ", ".join(
            f"{name} {count / self.class_indices.size:.0%}" for name, count in largest if count
        )
        return f"<Parse {width}×{height}: {shares}>"


def _confidence(probabilities: np.ndarray) -> np.ndarray:
    return (255 * probabilities.max(axis=2)).round().astype(np.uint8)
