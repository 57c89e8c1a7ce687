"""Masks with a value for each object, and masks of classes that resemble them."""

import numpy as np
import pytest
from data.made_up import legend, noted, refusal, write

from sceneparse.data import open_dataset
from sceneparse.data.labels.pieces import count_pieces

CELL = 8
COLORS = np.random.default_rng(0).integers(0, 256, (2000, 3), np.uint8)


def scene(seed, ids, *, grid=12, fixed=False, colored=False, sized=False, from_the_top=False):
    """A square for each id, on a grid. The options let the id decide its place, colour or size."""
    rng = np.random.default_rng(seed)
    cells = np.random.default_rng(0 if fixed else seed).permutation(grid**2)[: len(ids)]
    mask = np.zeros((grid * CELL,) * 2, np.uint16)
    image = rng.integers(0, 30, (*mask.shape, 3), np.uint8)
    for number, cell in zip(ids, np.sort(cells) if from_the_top else cells, strict=True):
        top, left, side = (
            cell // grid * CELL,
            cell % grid * CELL,
            2 + (number % 5 if sized else rng.integers(5)),
        )
        mask[top : top + side, left : left + side] = number
        image[top : top + side, left : left + side] = COLORS[number] if colored else rng.integers(120, 250)
    return image, mask


def counted(*counts, **options):
    return [scene(seed, range(1, count + 1), **options) for seed, count in enumerate(counts, 1)]


def saved(root, pairs, image="images/{}.png", mask="masks/{}.png"):
    for name, (pixels, labels) in enumerate(pairs):
        write(root, {image.format(name): pixels, mask.format(name): labels})
    return root


def assert_objects(data, pairs, name="object"):
    assert legend(data) == [(0, "background"), (1, name)]
    for index, (_, mask) in enumerate(pairs):
        np.testing.assert_array_equal(data.labels(index), mask > 0)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/{}.tif", "masks/{}.tif"),
        ("{}.tif", "{}_masks.tif"),
        ("{}_img.png", "{}_masks.png"),
        ("{}.png", "{}_cp_masks.png"),
    ],
    ids=["stardist", "cellpose", "cellpose with a filter", "cellpose's output"],
)
def test_instance_masks_are_object_and_background(tmp_path, image, mask):
    pairs = counted(86, 40, 61, 0)
    data = open_dataset(saved(tmp_path, pairs, image, mask))
    assert_objects(data, pairs)
    assert len(data.notes) == 1 and noted(data, "a value for each object")


@pytest.mark.parametrize(
    "pairs",
    [
        counted(87),
        counted(14, 22, 17, from_the_top=True),
        counted(*[2, 5, 3, 6] * 4),
        counted(60, 60, 60, fixed=True),
        counted(300, 256, grid=20),
        counted(1500, grid=40),
        [scene(seed, range(100 * seed, 100 * seed + 12)) for seed in (1, 3, 4)],
    ],
    ids=["one image", "from the top", "a few", "wells", "past 255", "past 1000", "never reused"],
)
def test_any_number_of_objects(pairs):
    assert_objects(open_dataset(pairs), pairs)


def test_an_object_may_be_larger_than_the_background():
    pairs = counted(40, 50, 45, grid=8)
    pairs = [
        (
            np.pad(image, [(0, 99), (0, 0), (0, 0)]),
            np.pad(mask, [(0, 99), (0, 0)], constant_values=mask.max() + 1),
        )
        for image, mask in pairs
    ]
    assert_objects(open_dataset(pairs), pairs)


def test_objects_in_colours_of_their_own(tmp_path):
    pairs = counted(50, 70)
    painted = [(image, COLORS[mask] * (mask > 0)[..., None]) for image, mask in pairs]
    assert_objects(open_dataset(saved(tmp_path, painted)), pairs)


def test_255_and_negative_values_stay_unlabelled():
    pairs = [(image, mask.astype(int)) for image, mask in counted(50, 70)]
    pairs[0][1][-1], pairs[1][1][-1] = 255, -1
    data = open_dataset(pairs)
    assert len(data.classes) == 2 and (data.labels(0)[-1] == 255).all() and (data.labels(1)[-1] == 255).all()


@pytest.mark.parametrize("classes", [None, ["cell"], ["background", "cell"]])
def test_every_split_is_read_alike(tmp_path, classes):
    pairs = counted(2, 50, 70)
    data = open_dataset(saved(tmp_path, pairs), split=["0"], classes=classes)
    assert_objects(data, pairs[:1], "cell" if classes else "object")


def scattered(seed):
    """Sixty classes, each in two places."""
    return scene(seed, [*range(1, 61)] * 2)


@pytest.mark.parametrize(
    ("pairs", "classes"),
    [
        ([scattered(seed) for seed in range(3)], 61),
        (counted(60, 60, 55, 60, colored=True), 61),
        (counted(32, 32, 30, 32, fixed=True, sized=True), 33),
        (counted(*[3, 5, 4] * 5, sized=True), 6),
        (counted(*[5] * 12), 6),
        ([(image, np.where(mask, mask, 70)) for image, mask in counted(50, 60)], 61),
        ([scene(seed, range(seed + 1, seed + 7)) for seed in range(20)], 26),
    ],
    ids=["in pieces", "by colour", "teeth", "organs", "one of each", "no background", "a few of many"],
)
def test_many_classes_stay_classes(pairs, classes):
    assert len(open_dataset(pairs).classes) == classes


def test_a_class_file_of_more_than_two_classes_is_always_believed():
    pairs = counted(50, 70)
    assert len(open_dataset(pairs, classes=[f"c{n}" for n in range(71)]).classes) == 71
    assert "no class has the values" in refusal(pairs, classes=["background", "cat", "dog"])


def test_a_class_file_of_two_does_not_swallow_classes():
    assert "no class has the values" in refusal([scattered(1), scattered(2)], classes=["background", "cat"])


@pytest.mark.parametrize(
    "pairs",
    [
        counted(17, 17, 17, fixed=True),
        counted(17),
        counted(50, 50, 50, fixed=True, sized=True),
        counted(6, 8, 5, 7),
    ],
    ids=["landmarks or wells", "one image", "parts or frames", "few"],
)
def test_what_could_be_either_is_asked_about(pairs):
    assert "may be classes, or may number objects" in refusal(pairs)
    assert_objects(open_dataset(pairs, classes=["background", "object"]), pairs)


@pytest.mark.parametrize("seed", range(5))
def test_pieces_are_regions_less_holes(seed):
    ndimage = pytest.importorskip("scipy.ndimage")
    pixels = np.random.default_rng(seed).choice([0, 0, 0, 3, 9], (15, 20))
    distinct = np.unique(pixels)
    for value, pieces in zip(distinct, count_pieces(pixels, distinct), strict=True):
        inside = np.pad(pixels == value, 1)
        assert pieces == ndimage.label(inside, np.ones((3, 3)))[1] - (ndimage.label(~inside)[1] - 1)
