"""Training images at the working size, and the augmented views and windows drawn from them."""

import numpy as np
from PIL import Image, ImageEnhance

from sceneparse.core.classes import UNLABELLED, Color
from sceneparse.core.scaling import Size, resize_image, resize_nearest, working_size
from sceneparse.data import Dataset
from sceneparse.training.losses import frequency_weights

Example = tuple[np.ndarray, np.ndarray]  # H×W×3 uint8 image, H×W uint8 class indices

_MEMORY_BYTES = 800 * 2**20
_GREY = (128, 128, 128)
_MOST_ODDS = 15
_ZOOM = (0.72, 1.38)


class Examples:
    """A data set's images, each decoded and scaled once as long as memory allows."""

    def __init__(self, dataset: Dataset, working_pixels: int) -> None:
        self.dataset = dataset
        self.sizes = [
            working_size((int(height), int(width)), working_pixels) for height, width in dataset.sizes
        ]
        self._kept: dict[int, Example] = {}
        self._room = _MEMORY_BYTES

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> Example:
        if index in self._kept:
            return self._kept[index]
        size = self.sizes[index]
        image = resize_image(self.dataset.image(index), size)
        labels = resize_nearest(self.dataset.labels(index), size)
        self._room -= image.nbytes + labels.nbytes
        if self._room > 0:
            self._kept[index] = image, labels
        return image, labels

    def typical_size(self, *, fraction: float, multiple: int, most: int) -> Size:
        """`fraction` of the median height and width, as multiples of `multiple` up to `most`."""
        sides = np.median(self.sizes, axis=0) * fraction / multiple
        height, width = (max(1, min(round(side), most // multiple)) * multiple for side in sides)
        return height, width

    def class_weights(self, balance: float) -> np.ndarray:
        return frequency_weights(self.dataset.pixel_counts.sum(axis=0), balance)

    def odds_for_rare_classes(self) -> np.ndarray:
        """A chance for each image, which is higher the larger its share of any class."""
        shares = np.sqrt(self.dataset.pixel_counts)
        odds = (shares / np.maximum(shares.sum(axis=0), 1)).sum(axis=1) ** 2
        odds = np.minimum(odds, _MOST_ODDS * np.median(odds))  # a class's only image must not take over
        return odds / odds.sum()

    def windows(
        self,
        random: np.random.Generator,
        count: int,
        size: Size,
        margin: int = 0,
        odds: np.ndarray | None = None,
        padding: Color = _GREY,
    ) -> Example:
        """A batch of augmented windows. The images have `margin` more pixels than the labels on each side."""
        drawn = [
            _window(self[int(i)], random, size, margin, padding=padding)
            for i in random.choice(len(self), count, p=odds)
        ]
        return np.stack([image for image, _ in drawn]), np.stack([labels for _, labels in drawn])

    def view(self, index: int, variant: int) -> Example:
        """Variant 0 is the image itself, 1 its mirror image, and later ones are augmented."""
        image, labels = self[index]
        if variant < 2:
            return (image[:, ::-1].copy(), labels[:, ::-1].copy()) if variant else (image, labels)
        # Seeded by content, so that a cached view stays right when the data set grows.
        random = np.random.default_rng([variant, *self.dataset.digests[index].encode()])
        zoom = random.uniform(0.8, 1.3)
        height, width = (max(1, int(side * min(zoom, 1))) for side in labels.shape)
        return _window((image, labels), random, (height, width), 0, zoom)


def _window(
    example: Example,
    random: np.random.Generator,
    size: Size,
    margin: int,
    zoom: float | None = None,
    padding: Color = _GREY,
) -> Example:
    """A zoomed, recoloured and perhaps mirrored part of an example, padded and unlabelled outside it."""
    image, labels = example
    zoom = zoom or float(np.exp(random.uniform(*np.log(_ZOOM))))
    top, bottom, rows = _place(labels.shape[0], zoom, size[0], margin, random)
    left, right, columns = _place(labels.shape[1], zoom, size[1], margin, random)
    shape, box = (columns.stop - columns.start, rows.stop - rows.start), (left, top, right, bottom)

    canvas = (size[0] + 2 * margin, size[1] + 2 * margin)
    window = Image.new("RGB", canvas[::-1], padding)
    part = Image.fromarray(image).resize(shape, Image.Resampling.BICUBIC, box)
    window.paste(_recoloured(part, random), (columns.start, rows.start))
    truth = np.full(canvas, UNLABELLED, np.uint8)
    truth[rows, columns] = np.asarray(Image.fromarray(labels).resize(shape, Image.Resampling.NEAREST, box))
    truth = truth[margin : margin + size[0], margin : margin + size[1]]
    direction = random.choice((1, -1))
    return np.array(
        window.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if direction < 0 else window
    ), np.ascontiguousarray(truth[:, ::direction])


def _place(
    length: int, zoom: float, size: int, margin: int, random: np.random.Generator
) -> tuple[float, float, slice]:
    """Along one axis: where a window starts and ends in the image, and where that lands on the canvas."""
    zoomed = max(1, round(length * zoom))
    slack = zoomed - size
    # Overshooting and clipping shows the image's borders about as often as its middle.
    start = int(np.clip(random.uniform(-0.25, 1.25), 0, 1) * slack) - margin
    first, last = max(0, start), min(zoomed, start + size + 2 * margin)
    return first * length / zoomed, last * length / zoomed, slice(first - start, last - start)


def _recoloured(image: Image.Image, random: np.random.Generator) -> Image.Image:
    gamma, gain, contrast, saturation = np.exp(random.uniform(-1, 1, 4) * (0.2, 0.12, 0.15, 0.25))
    tint = np.exp(random.uniform(-0.04, 0.04, (3, 1)))
    levels = (np.linspace(0, 1, 256) ** gamma - 0.5) * contrast + 0.5
    table = np.clip(levels * gain * tint * 255 + 0.5, 0, 255).astype(np.uint8)
    return ImageEnhance.Color(image.point(table.ravel().tolist())).enhance(saturation)
