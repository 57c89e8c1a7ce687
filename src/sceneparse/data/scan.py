"""One pass over the files, on all cores, that keeps only a summary of each."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from PIL import Image

from sceneparse.core.classes import Color
from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.images.depth import brightest_of, deep_samples
from sceneparse.data.images.orientation import orientation_of, upright
from sceneparse.data.images.reading import open_image, to_rgb, without_alpha
from sceneparse.data.labels.masks import Kind, Mask, Value
from sceneparse.data.labels.pieces import count_pieces, is_one_piece
from sceneparse.data.labels.run_lengths import RunLengths, encode_runs
from sceneparse.data.source import Item
from sceneparse.data.text_files import read_bytes
from sceneparse.parallel.cores import usable_cores

# Labels past this many bytes are read from their files again when they are asked for.
KEPT_BYTES = 48 * 2**20
THUMBNAIL_SIDE = 12
_MOST_VALUES = 1000

# `use` keeps the labels; `check` keeps a thumbnail instead; `values` reads no image.
Depth = Literal["use", "check", "values"]


@dataclass(frozen=True, slots=True)
class Photo:
    size: tuple[int, int]  # height and width, upright
    digest: bytes
    file_size: int = 0
    orientation: int = 1  # EXIF
    brightest: int | None = None  # only for more than 8 bits
    thumbnail: bytes = b""


@dataclass(slots=True, eq=False)
class Scan:
    item: Item
    photo: Photo
    kind: Kind
    values: tuple[Value, ...]
    counts: tuple[int, ...]  # pixels of each value
    shown: tuple[Color | None, ...]  # a palette mask's colour for each value
    between: tuple[int, ...]  # pixels of each value that look like a blend of their neighbours
    turned: bool  # whether the mask fitted only the photo as stored, and so takes its EXIF rotation
    digest: bytes
    runs: RunLengths | None

    def read_runs(self) -> RunLengths:
        if self.runs:
            return self.runs
        mask = self.item.read_labels(self.item.labels)
        distinct, runs = encode_runs(_turn(mask.pixels, self.photo.orientation if self.turned else 1))
        if _digest(runs) != self.digest or tuple(map(mask.value, distinct.tolist())) != self.values:
            raise SceneParseError(f"{self.item.labels}: changed while it was in use; run the command again")
        return runs


def scan_items(items: Sequence[Item], depth: Depth, findings: Findings, *, blends: bool) -> list[Scan]:
    """Scan the items, leaving out and reporting those that fail. `blends` fills `Scan.between`."""
    scans, lossy, room = [], [], KEPT_BYTES if depth == "use" else 0
    cores = usable_cores()
    with ThreadPoolExecutor(cores) as pool:
        for start in range(0, len(items), 64 * cores):  # in batches, so that results never pile up
            batch = items[start : start + 64 * cores]
            for result in pool.map(partial(_scan, depth=depth, blends=blends), batch):
                if isinstance(result, Scan):
                    room -= result.read_runs().nbytes
                    scans.append(result if room >= 0 else replace(result, runs=None))
                    continue
                for error in result:
                    if isinstance(error, _LossyMaskError):
                        lossy.append(error)
                    else:
                        findings.problem(str(error))
    if lossy:
        findings.problem(
            f"saved as JPEG, which changes a mask's values (the first has {lossy[0]}); "
            "export the masks again as PNG",
            [error.path for error in lossy],
        )
    return scans


def digest_of(content: bytes | memoryview) -> bytes:
    return hashlib.sha256(content).digest()[:16]


class _LossyMaskError(SceneParseError):
    def __init__(self, path: str, values: str) -> None:
        super().__init__(values)
        self.path = path


def _scan(item: Item, depth: Depth, blends: bool) -> Scan | list[SceneParseError]:
    errors = []
    try:
        photo = None if depth == "values" else _scan_photo(item, thumbnail=depth == "check")
    except SceneParseError as error:
        photo, errors = None, [error]
    try:
        mask = item.read_labels(item.labels)
        scan = scan_mask(item, mask, photo or Photo(mask.pixels.shape, b""), blends)
    except SceneParseError as error:
        return [error] if [str(e) for e in errors] == [str(error)] else [*errors, error]
    return errors or scan


def _scan_photo(item: Item, *, thumbnail: bool) -> Photo:
    if isinstance(item.content, np.ndarray):
        try:
            pixels = np.ascontiguousarray(without_alpha(item.content))
            brightest = None if pixels.dtype == np.uint8 else brightest_of(pixels)
        except SceneParseError as error:
            raise SceneParseError(f"{item.image}: {error}") from error
        return Photo(pixels.shape[:2], digest_of(pixels.data), brightest=brightest)
    content = item.content() if item.content else read_bytes(item.image)
    with open_image(item.image, content) as image:
        size, brightest = (image.height, image.width), None
        deep = deep_samples(image)
        if deep is None:
            image.draft("L", (2 * THUMBNAIL_SIDE,) * 2)  # a JPEG shows any damage at an eighth of its size
            image.load()
        orientation = orientation_of(image)
        if deep is not None:
            size, brightest = deep.shape[:2], brightest_of(without_alpha(deep))
        elif orientation >= 5:
            size = (size[1], size[0])
        small = (
            _thumbnail(image if deep is None else Image.fromarray(to_rgb(deep, None))) if thumbnail else b""
        )
    return Photo(size, digest_of(content), len(content), orientation, brightest, small)


def _thumbnail(image: Image.Image) -> bytes:
    image = upright(image)
    image.info.pop("transparency", None)
    grey = image.getchannel(0) if image.mode == "LAB" else image.convert("L")
    return grey.resize((THUMBNAIL_SIDE,) * 2, Image.Resampling.BILINEAR).tobytes()


def scan_mask(item: Item, mask: Mask, photo: Photo, blends: bool) -> Scan:
    pixels = mask.pixels
    turned = pixels.shape != photo.size and photo.orientation >= 5 and pixels.shape == photo.size[::-1]
    if turned:
        pixels = _turn(pixels, photo.orientation)
    if pixels.shape != photo.size:
        sizes = [f"{width}×{height}" for height, width in (pixels.shape, photo.size)]
        raise SceneParseError(
            f"{item.labels}: the labels are {sizes[0]} but {item.image} is {sizes[1]}; "
            "export them at the image's size"
        )
    distinct, runs = encode_runs(pixels)
    if mask.lossy and len(distinct) > 1:
        raise _LossyMaskError(item.labels, some(map(mask.value, distinct.tolist()), 4))
    counts = np.bincount(runs.codes, runs.lengths).astype(np.int64)
    if len(distinct) > _MOST_VALUES and not _may_be_objects(pixels, distinct, counts):
        raise SceneParseError(
            f"{item.labels}: has {len(distinct):,} different values, like a photo or a mask with blended "
            "edges; export it with one exact value for each class"
        )
    found = distinct.tolist()
    return Scan(
        item,
        photo,
        mask.kind,
        values=tuple(map(mask.value, found)),
        counts=tuple(counts.tolist()),
        shown=tuple(map(mask.shown, found)) if mask.kind == "palette" else (),
        between=_count_between(pixels, distinct) if blends else (),
        turned=turned,
        digest=_digest(runs),
        runs=runs,
    )


def _may_be_objects(pixels: np.ndarray, distinct: np.ndarray, counts: np.ndarray) -> bool:
    """A mask may number thousands of cells. A photo has no background, and its values are scattered."""
    on_background = distinct[counts.argmax()] <= 0 and np.median(counts) > 2
    return bool(on_background and is_one_piece(count_pieces(pixels, distinct)).mean() > 0.5)


def _digest(runs: RunLengths) -> bytes:
    return digest_of(runs.codes.tobytes() + runs.lengths.tobytes())


def _turn(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Apply one of the EXIF orientations that swap height and width."""
    if orientation < 5:
        return pixels
    return pixels.T[:: -1 if orientation in (7, 8) else 1, :: -1 if orientation in (6, 7) else 1]


def _count_between(pixels: np.ndarray, distinct: np.ndarray) -> tuple[int, ...]:
    """For each value, how many of its pixels lie strictly between two opposite neighbours."""
    between = np.zeros(pixels.shape, bool)
    for grid, marks in ((pixels, between), (pixels.T, between.T)):
        rises, falls = grid[1:] > grid[:-1], grid[1:] < grid[:-1]
        marks[1:-1] |= (rises[1:] & rises[:-1]) | (falls[1:] & falls[:-1])
    return tuple(np.bincount(distinct.searchsorted(pixels[between]), minlength=len(distinct)).tolist())
