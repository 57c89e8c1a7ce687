import numpy as np
import pytest
from scenes import NAMES, scene, scenes

from sceneparse.data import open_dataset
from sceneparse.training.examples import Examples
from sceneparse.training.losses import cell_counts


def examples(pairs, pixels=10**6):
    return Examples(open_dataset(pairs, classes=NAMES), pixels)


@pytest.mark.parametrize(("size", "margin"), [((24, 24), 5), ((80, 96), 0)])
def test_windows_keep_labels_on_their_pixels(size, margin):
    images, labels = examples(scenes(3)).windows(np.random.default_rng(0), 30, size, margin)
    images = images[:, margin : margin + size[0], margin : margin + size[1]]
    by_color = np.array([2, 1, 0])[images.argmax(axis=-1)]
    assert (by_color == labels)[labels != 255].mean() > 0.985
    assert (images[labels == 255] == 128).all()


def test_large_images_come_at_the_working_size():
    image, labels = examples([scene(0, (200, 300))], pixels=600)[0]
    assert (image.shape, labels.shape) == ((20, 30, 3), (20, 30))


def test_balance_runs_from_equal_pixels_to_equal_classes():
    data = examples(scenes(3))
    counts = data.dataset.pixel_counts.sum(axis=0)
    np.testing.assert_allclose(data.class_weights(0), 1)
    np.testing.assert_allclose(data.class_weights(1) * counts, counts.mean(), rtol=1e-5)


def test_cells_count_their_labelled_pixels():
    labels = np.array([[[0, 1, 255, 255], [1, 1, 255, 2]]], np.uint8)
    assert cell_counts(labels, 2, 3).tolist() == [[[[1, 3, 0], [0, 0, 1]]]]
