import numpy as np
import pytest
from scenes import NAMES, scenes

from sceneparse.data import open_dataset
from sceneparse.data.photo_hashes import photo_hashes
from sceneparse.training.holdout import hold_back


def numbered(count, size):
    """Images in which a pixel's colour is its image's number, its row and its column."""
    rows, columns = np.indices(size)
    images = [np.dstack([np.full(size, number), rows, columns]).astype(np.uint8) for number in range(count)]
    return open_dataset([(image, rows % 2) for image in images])


def pixels_of(dataset):
    return {tuple(pixel) for i in range(len(dataset)) for pixel in dataset.image(i).reshape(-1, 3).tolist()}


@pytest.mark.parametrize(
    ("images", "size", "unit"),
    [(16, (34, 34), "tile"), (10, (70, 100), "tile"), (1, (150, 200), "part"), (3, (97, 65), "part")],
)
def test_no_pixel_is_both_trained_on_and_held_back_and_none_is_lost(images, size, unit):
    whole = numbered(images, size)
    holdout = hold_back(whole, 0.15, tile=32)
    trained, held = pixels_of(holdout.train), pixels_of(holdout.validation)
    assert not trained & held
    assert trained | held == pixels_of(whole)
    assert 0.1 < len(holdout.validation) / (len(holdout.train) + len(holdout.validation)) <= 0.3
    assert holdout.unit == unit
    if unit == "tile":
        assert not {pixel[0] for pixel in trained} & {pixel[0] for pixel in held}
    assert holdout.photos == {photo_hashes(whole)[pixel[0]] for pixel in trained}


def test_copies_of_a_photo_stay_on_one_side():
    holdout = hold_back(open_dataset(scenes(15, size=(8, 8)) * 2, classes=NAMES), 0.3)
    assert len(holdout.validation) == 10
    assert not holdout.photos & set(photo_hashes(holdout.validation))


def test_what_an_earlier_model_learned_is_not_held_back():
    whole = open_dataset(scenes(30, size=(8, 8)), classes=NAMES)
    hashes = photo_hashes(whole)
    assert set(hold_back(whole, 0.1, learned=hashes[:26]).validation.names) < {"26", "27", "28", "29"}
    assert hold_back(whole, 0.1, learned=hashes).validation is None


def test_validation_is_held_back_only_where_it_can_be_spared():
    holdout = hold_back(open_dataset(scenes(40)), 0.1)
    kept, held = holdout.train, holdout.validation
    assert (len(kept), len(held)) == (36, 4)
    assert not set(kept.names) & set(held.names)
    assert hold_back(open_dataset(scenes(8)), 0.1).validation is None


def test_a_class_keeps_its_only_image_for_training():
    pairs = scenes(40)
    taken = hold_back(open_dataset(pairs), 0.1).validation.names[0]
    pairs[int(taken)][1][:4, :4] = 3
    assert taken in hold_back(open_dataset(pairs), 0.1).train.names
