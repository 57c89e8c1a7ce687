"""Images with their labels, checked and ready to train on or to score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from sceneparse.core.classes import UNLABELLED, SceneClass
from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.scan import Scan, digest_of
from sceneparse.data.source import name_key


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Made by `open_dataset`. It never changes, so threads may share it."""

    source: str
    classes: tuple[SceneClass, ...]
    scans: Sequence[Scan]
    tables: Sequence[np.ndarray]  # for each item, the class index of each of its mask's values
    known_by: Literal["name", "id", "color"] = "name"  # what the user gave to tell the classes apart
    white_level: int | None = None
    validation: "Dataset | None" = None
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.scans)

    def __repr__(self) -> str:
        return f"<Dataset {self.source}: {len(self)} images, {len(self.classes)} classes>"

    def image(self, index: int) -> np.ndarray:
        """H×W×3 uint8 RGB."""
        return self.scans[index].item.read_image(self.white_level)

    def labels(self, index: int) -> np.ndarray:
        """H×W uint8 indices into `classes`; 255 is unlabelled."""
        scan = self.scans[index]
        runs = scan.read_runs()
        return self.tables[index][runs.codes].repeat(runs.lengths).reshape(scan.photo.size)

    @cached_property
    def names(self) -> list[str]:
        return [scan.item.name for scan in self.scans]

    @cached_property
    def sizes(self) -> np.ndarray:
        """N×2 int64: height and width."""
        return np.array([scan.photo.size for scan in self.scans], np.int64).reshape(-1, 2)

    @cached_property
    def pixel_counts(self) -> np.ndarray:
        """N×C int64: each image's pixels of each class."""
        counts = np.zeros((len(self), len(self.classes)), np.int64)
        for row, scan, table in zip(counts, self.scans, self.tables, strict=True):
            row[:] = np.bincount(table, scan.counts, UNLABELLED + 1)[: len(row)]
        return counts

    @property
    def labelled_share(self) -> float:
        """Of all pixels, those that have a class."""
        return float(self.pixel_counts.sum() / self.sizes.prod(axis=1).sum())

    @cached_property
    def digests(self) -> list[str]:
        """For each item, a hash that changes whenever `image` or `labels` would."""
        digests = []
        for scan, table in zip(self.scans, self.tables, strict=True):
            photo = scan.photo
            reading = f"{photo.size} {photo.brightest and self.white_level}".encode()
            digests.append(digest_of(photo.digest + scan.digest + table.tobytes() + reading).hex())
        return digests

    def subset(self, indices: Iterable[int]) -> "Dataset":
        """These items, in this order, without `validation`."""
        chosen = list(indices)
        scans, tables = [self.scans[i] for i in chosen], [self.tables[i] for i in chosen]
        return replace(self, scans=scans, tables=tables, validation=None)

    def with_white_level(self, level: int | None) -> "Dataset":
        """Scale 16-bit images as a model's training data was. None keeps this set's own level."""
        if level is None:
            return self
        validation = self.validation and self.validation.with_white_level(level)
        return replace(self, white_level=level, validation=validation)

    def with_classes(self, model_classes: Sequence[SceneClass]) -> "Dataset":
        """The same labels, as indices into a model's classes. Every class with pixels must be one of them."""
        theirs = {self._identity(c): class_index for class_index, c in enumerate(model_classes)}
        if self.known_by == "id" and len(model_classes) > 2:
            theirs.setdefault(255, UNLABELLED)  # a few masks of only 0 and 255 looked binary, and are not
        moves = np.full(UNLABELLED + 1, UNLABELLED, np.uint8)
        missing = []
        for class_index, scene_class in enumerate(self.classes):
            if (identity := self._identity(scene_class)) in theirs:
                moves[class_index] = theirs[identity]
            elif self.pixel_counts[:, class_index].any():
                missing.append(scene_class)
        if missing:
            lacks, has = some(map(self._describe, missing)), some(map(self._describe, model_classes), 12)
            raise SceneParseError(
                f"{self.source}: its classes do not match the model, which lacks {lacks} and has {has}; "
                "give a class file that uses the model's names, and void for the rest"
            )
        return replace(
            self,
            classes=tuple(model_classes),
            tables=[moves[table] for table in self.tables],
            validation=self.validation and self.validation.with_classes(model_classes),
            known_by="name",
        )

    def _identity(self, scene_class: SceneClass) -> object:
        return name_key(scene_class.name) if self.known_by == "name" else getattr(scene_class, self.known_by)

    def _describe(self, scene_class: SceneClass) -> str:
        detail = "" if self.known_by == "name" else f" ({self.known_by} {self._identity(scene_class)})"
        return f"'{scene_class.name}'{detail}"
