"""COCO's three ways to write a region: polygons, run lengths, and run lengths packed into a string."""

from typing import Any

import numpy as np

from sceneparse.data.formats.annotations import coordinates


def draw_segmentation(canvas: np.ndarray, segmentation: Any, value: int) -> None:
    if isinstance(segmentation, dict):
        canvas[_decode_runs(segmentation, canvas.shape)] = value
        return
    for xy in _polygons(segmentation, canvas):
        _fill_polygon(canvas, xy, value)


def area_of(segmentation: Any, canvas: np.ndarray) -> float:
    """Measured here, since exporters often leave an annotation's own `area` at zero."""
    if isinstance(segmentation, dict):
        return float(_lengths(segmentation)[1::2].sum())
    sides = (xy.T for xy in _polygons(segmentation, canvas))
    return sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in sides)


def stretched(segmentation: Any, across: float, down: float) -> Any:
    """Polygons with their x and y multiplied. Run lengths state their own size, and stay."""
    if isinstance(segmentation, dict):
        return segmentation
    return [(np.reshape(part, (-1, 2)) * (across, down)).ravel().tolist() for part in _parts(segmentation)]


def _polygons(segmentation: Any, canvas: np.ndarray) -> list[np.ndarray]:
    return [coordinates(polygon, canvas) for polygon in _parts(segmentation)]


def _parts(segmentation: Any) -> Any:
    # Some exporters write a single polygon without the list around it, or as pairs.
    single = not isinstance(segmentation[0], list) or all(len(part) == 2 for part in segmentation)
    return [segmentation] if single else segmentation


def _fill_polygon(canvas: np.ndarray, xy: np.ndarray, value: int) -> None:
    """Fill the pixels whose centres are inside. Pillow would add the outline, and fatten thin objects."""
    if len(xy) < 3:
        return
    height, width = canvas.shape
    start, end = xy, np.roll(xy, -1, axis=0)
    first, last = np.sort(np.ceil([start[:, 1] - 0.5, end[:, 1] - 0.5]).clip(0, height).astype(int), axis=0)
    # One crossing for each edge and each row of centres that it spans.
    spans = last - first
    edge = np.arange(len(xy)).repeat(spans)
    if not len(edge):
        return
    rows = first[edge] + np.arange(len(edge)) - (spans.cumsum() - spans)[edge]
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    columns = np.floor(x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0) + 0.5).clip(0, width).astype(int)
    top, left = rows.min(), columns.min()
    crossings = np.zeros((rows.max() + 1 - top, columns.max() + 1 - left), bool)
    np.logical_xor.at(crossings, (rows - top, columns - left), True)
    inside = np.logical_xor.accumulate(crossings, axis=1)[:, :-1]
    canvas[top : top + inside.shape[0], left : left + inside.shape[1]][inside] = value


def _decode_runs(segmentation: dict[str, Any], shape: tuple[int, ...]) -> np.ndarray:
    """H×W bool. The runs go down the columns, and the first is outside the region."""
    lengths = _lengths(segmentation)
    height, width = shape
    if [int(side) for side in segmentation["size"]] != [height, width]:
        raise ValueError(f"a region's size is {segmentation['size']}, and its image's is {[height, width]}")
    if lengths.min() < 0 or lengths.max() > height * width or lengths.sum() != height * width:
        raise ValueError("a region's run lengths do not add up to its image")
    return (np.arange(len(lengths)) % 2 == 1).repeat(lengths).reshape(width, height).T


def _lengths(segmentation: dict[str, Any]) -> np.ndarray:
    counts = segmentation["counts"]
    return np.array(_unpack(counts) if isinstance(counts, str) else counts, np.int64).ravel()


def _unpack(text: str) -> list[int]:
    """Five bits a character, low bits first, and a sixth that says that more follow."""
    lengths: list[int] = []
    number = shift = 0
    for character in text.encode("ascii"):
        bits = character - ord("0")
        number |= (bits & 0b11111) << shift
        shift += 5
        if bits & 0b100000:
            continue
        if bits & 0b10000:
            number -= 1 << shift
        # From the fourth on, each is the difference from the last run of its own kind.
        lengths.append(number + lengths[-2] if len(lengths) > 2 else number)
        number = shift = 0
    return lengths
