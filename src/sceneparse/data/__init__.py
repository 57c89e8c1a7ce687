"""Files in; images, labels and classes out."""

import importlib
from typing import TYPE_CHECKING, Any

from sceneparse.data.folders import IMAGE_SUFFIXES, find_images
from sceneparse.data.images.reading import read_image

if TYPE_CHECKING:
    from sceneparse.data.opening import Dataset, Survey, open_dataset, survey_dataset

__all__ = [
    "IMAGE_SUFFIXES",
    "Dataset",
    "Survey",
    "find_images",
    "open_dataset",
    "read_image",
    "survey_dataset",
]


def __getattr__(name: str) -> Any:
    """Predicting needs only images, so the label readers load on first use."""
    if name in __all__:
        return getattr(importlib.import_module("sceneparse.data.opening"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
