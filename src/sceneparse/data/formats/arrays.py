"""Any sequence of (image, labels) from Python."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from sceneparse.core.errors import SceneParseError
from sceneparse.data.images.reading import pixels_of
from sceneparse.data.labels.masks import Mask, mask_from_array, mask_from_image, read_mask
from sceneparse.data.source import Item, Source

LAYOUT = "arrays"


def read(data: Sequence[tuple[Any, Any]]) -> Source:
    try:
        # By index where there is a length, since a PyTorch-style set need not raise IndexError at its end.
        pairs = (data[i] for i in range(len(data))) if hasattr(data, "__len__") else data
        items = [_item(str(number), image, labels) for number, (image, labels) in enumerate(pairs)]
    except (TypeError, ValueError, KeyError) as error:
        raise SceneParseError(f"data must be a folder, or a sequence of (image, labels): {error}") from error
    if not items:
        raise SceneParseError("the data is empty; give at least one (image, labels)")
    return Source(LAYOUT, items)


def _item(name: str, image: Any, labels: Any) -> Item:
    if isinstance(image, str | os.PathLike):
        where, content = os.fspath(image), None
    else:
        where, content = f"image {name}", pixels_of(image)
    if isinstance(labels, str | os.PathLike):
        return Item(name, where, os.fspath(labels), None, read_mask, content)
    labels = labels if isinstance(labels, Image.Image) else np.asarray(labels)
    return Item(name, where, f"labels {name}", None, partial(_read_labels, labels), content)


def _read_labels(labels: Image.Image | np.ndarray, where: str) -> Mask:
    try:
        return mask_from_image(labels) if isinstance(labels, Image.Image) else mask_from_array(labels)
    except (SceneParseError, OSError) as error:
        raise SceneParseError(f"{where}: {error}") from error
