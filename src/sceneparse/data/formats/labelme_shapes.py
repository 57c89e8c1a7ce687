"""The shapes of LabelMe and X-AnyLabeling, drawn as those programs' own exports draw them."""

import base64
import math
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from sceneparse.data.images.reading import open_image

STROKE_WIDTH = 10  # LabelMe's own
LINES, POINTS = ("line", "linestrip"), ("point", "points")
_POLYGONS = ("polygon", "oriented_rectangle", "rotation", "quadrilateral")
_ELLIPSE_CORNERS = 128


def draw_shape(canvas: Image.Image, shape: dict[str, Any], xy: np.ndarray, value: int, path: str) -> None:
    """`xy` is the shape's points, N×2."""
    draw, kind, points = ImageDraw.Draw(canvas), shape.get("shape_type") or "polygon", xy.ravel().tolist()
    if kind in _POLYGONS and len(xy) >= 3:
        draw.polygon(points, fill=value, outline=value)
    elif kind == "rectangle" and len(xy) in (2, 4):
        draw.rectangle([*xy.min(axis=0), *xy.max(axis=0)], fill=value)
    elif kind == "circle" and len(xy) == 2:
        radius = math.dist(*xy)
        draw.ellipse([*(xy[0] - radius), *(xy[0] + radius)], fill=value)
    elif kind == "ellipse" and len(xy) == 4:
        draw.polygon(_ellipse_in(xy).ravel().tolist(), fill=value, outline=value)
    elif kind == "mask" and len(xy) == 2:
        with open_image(f"{path}, a mask of '{shape['label']}'", base64.b64decode(shape["mask"])) as patch:
            inside = Image.fromarray(np.asarray(patch.convert("L")) > 0)
        draw.bitmap(xy.min(axis=0).round().astype(int).tolist(), inside, fill=value)
    elif kind in LINES:
        draw.line(points, fill=value, width=STROKE_WIDTH, joint="curve")
    elif kind in POINTS:
        for point in xy:
            draw.ellipse([*(point - STROKE_WIDTH / 2), *(point + STROKE_WIDTH / 2)], fill=value)
    else:
        raise ValueError(f"'{shape['label']}' is a {kind} of {len(xy)} points, which cannot be drawn")


def _ellipse_in(corners: np.ndarray) -> np.ndarray:
    """The outline of the ellipse that fills a rectangle, which may be rotated."""
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)[:, None]
    across, down = (corners[[1, 3]] - corners[0]) / 2
    return corners.mean(axis=0) + np.cos(angles) * across + np.sin(angles) * down
