"""Labels brought up to a photo's size along its edges, by joint bilateral upsampling at the borders only."""

import numpy as np

from sceneparse.core.kernels import kernel

# A difference in colour counts once it stands out from noise, and from the texture within a class.
_NOISE, _TEXTURE = 24.0, 2.0
# Added to the bilinear weights. It lets three neighbours outvote a corner, which rounds off stairs.
_ROUNDING = 0.3
_MOST_SAMPLES = 3  # along each side of a block whose mean colour is needed


def enlarge_labels(labels: np.ndarray, image: np.ndarray) -> np.ndarray:
    """h×w uint8 labels → H×W, for an H×W×3 uint8 image of the same scene.

    Each step at most doubles the size. That keeps regions in one piece where a single leap would speckle
    them, and the work grows with the length of the borders.
    """
    height, width = image.shape[:2]
    if labels.shape == (height, width):
        return labels
    sizes = [(height, width)]
    while height > 2 * labels.shape[0] or width > 2 * labels.shape[1]:
        height, width = max(labels.shape[0], (height + 1) // 2), max(labels.shape[1], (width + 1) // 2)
        sizes.append((height, width))
    # Numba compiles again for read-only arrays, so every image is made one.
    image = np.ascontiguousarray(image).view()
    image.flags.writeable = False
    labels = np.array(labels, order="C")
    for size in reversed(sizes):
        labels, coarse = np.empty(size, np.uint8), labels
        rows, columns = (_first_in_cells(*sides) for sides in zip(coarse.shape, size, strict=True))
        _step(coarse, image, rows, columns, labels)
    return labels


def _first_in_cells(coarse: int, fine: int) -> np.ndarray:
    """Along one axis: the first fine pixel of each of the `coarse` + 1 cells, and then the end."""
    firsts = (np.arange(-1, 2 * coarse + 2, 2) * fine + (coarse - 1)) // (2 * coarse)
    firsts[0], firsts[-1] = 0, fine
    return firsts


@kernel(fastmath=True, error_model="numpy")
def _step(
    coarse: np.ndarray, image: np.ndarray, rows: np.ndarray, columns: np.ndarray, fine: np.ndarray
) -> None:
    """Fill `fine`. A cell is the square between four coarse pixels' centres, its corners."""
    height, width = coarse.shape
    column_of = np.empty(fine.shape[1], np.uint32)
    for column in range(width + 1):
        for x in range(columns[column], columns[column + 1]):
            column_of[x] = min(column, width - 1)
    corners, colors, votes = np.empty(4, np.uint8), np.empty((4, 3)), np.empty(256)
    for row in range(height + 1):
        above, below = coarse[max(row - 1, 0)], coarse[min(row, height - 1)]
        for y in range(rows[row], rows[row + 1]):
            line = fine[y]
            for x in range(len(line)):
                line[x] = above[column_of[x]]
        b, d = above[0], below[0]
        for column in range(width + 1):
            a, b, c, d = b, above[min(column, width - 1)], d, below[min(column, width - 1)]
            if (a ^ b) | (a ^ c) | (a ^ d) == 0:
                continue
            corners[0], corners[1], corners[2], corners[3] = a, b, c, d
            texture = pairs = 0.0
            for corner in range(4):
                down, right = corner >> 1, corner & 1
                y, x = _within(row - 1 + down, height), _within(column - 1 + right, width)
                # A pixel on the border mixes both sides' colours; the one behind it does not.
                back_y, back_x = _within(y + 2 * down - 1, height), _within(x + 2 * right - 1, width)
                if coarse[back_y, back_x] == corners[corner]:
                    y, x = back_y, back_x
                color = _color(image, y, x, coarse.shape)
                colors[corner, 0], colors[corner, 1], colors[corner, 2] = color
                for other in range(corner):
                    alike = corners[other] == corners[corner]
                    texture, pairs = texture + alike * _difference(color, colors, other), pairs + alike
            floor = _NOISE**2 + _TEXTURE**2 * texture / max(pairs, 1.0)
            for y in range(rows[row], rows[row + 1]):
                lower = (y + 0.5) * height / fine.shape[0] + 0.5 - row
                for x in range(columns[column], columns[column + 1]):
                    further = (x + 0.5) * width / fine.shape[1] + 0.5 - column
                    color, best = _color(image, y, x, fine.shape), a
                    votes[a] = votes[b] = votes[c] = votes[d] = 0
                    for corner in range(4):
                        near = (lower if corner >> 1 else 1 - lower) + _ROUNDING
                        near *= (further if corner & 1 else 1 - further) + _ROUNDING
                        votes[corners[corner]] += near / (_difference(color, colors, corner) + floor)
                        best = corners[corner] if votes[corners[corner]] > votes[best] else best
                    fine[y, x] = best


@kernel
def _within(index: int, length: int) -> int:
    return min(max(index, 0), length - 1)


@kernel(fastmath=True)
def _difference(color: tuple[float, float, float], colors: np.ndarray, row: int) -> float:
    return (
        (color[0] - colors[row, 0]) ** 2 + (color[1] - colors[row, 1]) ** 2 + (color[2] - colors[row, 2]) ** 2
    )


@kernel(fastmath=True, error_model="numpy")
def _color(image: np.ndarray, y: int, x: int, size: tuple[int, int]) -> tuple[float, float, float]:
    """The mean colour of pixel (y, x) if the image were shrunk to `size`, from a few samples."""
    tall, wide = image.shape[0] / size[0], image.shape[1] / size[1]
    samples = min(max(int(tall) // 2, 1), _MOST_SAMPLES)
    share = 1 / samples
    red = green = blue = 0.0
    for i in range(samples):
        row = np.uint32((y + (i + 0.5) * share) * tall)
        for j in range(samples):
            column = np.uint32((x + (j + 0.5) * share) * wide)
            red += image[row, column, 0]
            green += image[row, column, 1]
            blue += image[row, column, 2]
    return red * share**2, green * share**2, blue * share**2
