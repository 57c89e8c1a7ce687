"""A mask's values as its file holds them, before anyone has said what they mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from sceneparse.core.classes import Color
from sceneparse.core.errors import SceneParseError
from sceneparse.data.images.depth import deep_samples, keep_netpbm_values
from sceneparse.data.images.limits import check_size
from sceneparse.data.images.orientation import upright
from sceneparse.data.images.reading import open_image

# What a pixel holds: a number, a colour, a class name, or None where nothing was drawn.
Value = int | Color | str | None
Kind = Literal["index", "1-bit", "palette", "color", "shapes"]

BLANK = -1  # in a mask of colours or shapes, where nothing was drawn


@dataclass(frozen=True)
class Mask:
    """`pixels` is H×W integers: numbers, 0xBBGGRR colours, or indices into `names`."""

    pixels: np.ndarray
    kind: Kind = "index"
    palette: np.ndarray | None = None  # 256×4 RGBA
    names: Sequence[str] = ()
    lossy: bool = False

    def value(self, pixel: int) -> Value:
        if self.kind == "color":
            return None if pixel == BLANK else (pixel & 255, pixel >> 8 & 255, pixel >> 16)
        if self.kind == "shapes":
            return None if pixel == BLANK else self.names[pixel]
        return pixel

    def shown(self, pixel: int) -> Color | None:
        """The colour that a viewer shows for a palette index, or None if it is transparent."""
        assert self.palette is not None
        red, green, blue, alpha = self.palette[pixel].tolist()
        return (red, green, blue) if alpha else None


def read_mask(path: str) -> Mask:
    with open_image(path) as image:
        if image.format == "TIFF" and getattr(image, "is_animated", False):
            raise SceneParseError("this mask has several pages; save one page with a value for each class")
        keep_netpbm_values(image)
        return mask_from_image(image)


def mask_from_image(image: Image.Image) -> Mask:
    lossy = image.format in ("JPEG", "MPO") or image.info.get("compression") == "jpeg"
    if (deep := deep_samples(image)) is not None:
        return mask_from_array(deep)
    image = upright(image)
    if image.mode == "P":
        ramp = image.crop((0, 0, 256, 1))  # keeps the palette and its transparency
        ramp.frombytes(bytes(range(256)))
        return Mask(np.asarray(image), "palette", np.asarray(ramp.convert("RGBA"))[0])
    if image.mode in ("1", "L"):
        return Mask(
            np.asarray(image).astype(np.uint8), "index" if image.mode == "L" else "1-bit", lossy=lossy
        )
    if image.mode == "RGB" and "transparency" in image.info:
        image = image.copy()
        del image.info["transparency"]  # a colour that is merely hidden still names its class
    return Mask(_pack(np.asarray(image.convert("RGBA"))), "color", lossy=lossy)


def mask_from_array(labels: np.ndarray) -> Mask:
    """From H×W whole numbers, or H×W×3 or H×W×4 colours."""
    if labels.ndim == 3 and labels.shape[2] == 1:
        labels = labels[..., 0]
    if labels.size == 0 or not (labels.ndim == 2 or (labels.ndim == 3 and labels.shape[2] in (3, 4))):
        raise SceneParseError(f"labels must be H×W class ids or H×W×3 colours, not of shape {labels.shape}")
    check_size(*labels.shape[:2])
    if labels.dtype.kind == "f" and (np.abs(labels) < 2**31).all() and (labels == labels.round()).all():
        labels = labels.astype(np.int32)
    if labels.dtype.kind not in "biu":
        raise SceneParseError(f"labels must be whole numbers, and these {labels.dtype} values are not")
    if labels.ndim == 2:
        return Mask(labels.astype(np.uint8), "1-bit") if labels.dtype == bool else Mask(labels)
    if labels.dtype != np.uint8 and (labels[..., :3] == labels[..., :1]).all():
        return Mask(labels[..., 0].astype(np.int64))
    if labels.dtype == bool or labels.min() < 0 or labels.max() > 65535:
        raise SceneParseError("labels with three channels must be colours from 0 to 255")
    colors = (labels >> 8 if labels.max() > 255 else labels).astype(np.uint8)
    return Mask(_pack(np.asarray(Image.fromarray(colors).convert("RGBA"))), "color")


def _pack(rgba: np.ndarray) -> np.ndarray:
    pixels = rgba.view("<i4")[..., 0] & 0xFFFFFF
    clear = rgba[..., 3] == 0
    # Some programs write colours and leave the whole alpha channel at zero.
    if clear.any() and not (clear.all() and pixels.min() != pixels.max()):
        pixels[clear] = BLANK
    return pixels
