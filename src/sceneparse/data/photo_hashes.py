"""Short hashes by which a model knows the photos that it learned from, without their names or pixels."""

from collections.abc import Iterable, Mapping
from typing import Any

from sceneparse.data.dataset import Dataset

_BYTES = 6


def photo_hashes(dataset: Dataset) -> list[str]:
    """Of each image's file or array, whatever its labels."""
    return [scan.photo.digest[:_BYTES].hex() for scan in dataset.scans]


def packed(hashes: Iterable[str]) -> str:
    """For a training record's `photos`."""
    return " ".join(sorted(set(hashes)))


def learned_photos(record: Mapping[str, Any]) -> set[str]:
    """From a model's training record, with those of the models that it went on from."""
    earlier = record.get("started_from", {}).get("training")
    return set(record.get("photos", "").split()) | (learned_photos(earlier) if earlier else set())
