import numpy as np
import pytest
from fakes import COLORS, rings

from sceneparse.core.scaling import resize_nearest
from sceneparse.regions.enlargement import enlarge_labels


@pytest.mark.parametrize("small", [(240, 320), (171, 233), (60, 80), (30, 40)])
def test_borders_return_to_the_edges_of_the_photo(small):
    truth = rings((480, 640))
    noise = np.random.default_rng(0).integers(-10, 10, (480, 640, 3))
    coarse = resize_nearest(truth, small)
    wrong = (enlarge_labels(coarse, (COLORS[truth] + noise).astype(np.uint8)) != truth).sum()
    assert wrong < (resize_nearest(coarse, truth.shape) != truth).sum() / 10


def test_without_an_edge_a_straight_border_stays_where_it_is():
    coarse = np.zeros((4, 6), np.uint8)
    coarse[:, 2] = 7
    flat = np.full((32, 48, 3), 90, np.uint8)
    assert np.array_equal(enlarge_labels(coarse, flat), coarse.repeat(8, axis=0).repeat(8, axis=1))


def test_without_an_edge_stairs_become_a_slope():
    fine = enlarge_labels(np.tri(8, dtype=np.uint8), np.zeros((64, 64, 3), np.uint8))
    assert np.abs(np.diff(fine[8:-8].sum(axis=1, dtype=int))).max() <= 2


@pytest.mark.parametrize(
    ("small", "large"),
    [((1, 1), (1, 2)), ((1, 1), (9, 5)), ((1, 7), (1, 500)), ((5, 1), (90, 2)), ((3, 4), (2, 9))],
)
def test_any_pair_of_sizes(small, large):
    random = np.random.default_rng(0)
    coarse = random.choice(np.array([3, 254], np.uint8), small)
    fine = enlarge_labels(coarse, random.integers(256, size=(*large, 3), dtype=np.uint8))
    assert fine.shape == large
    assert set(fine.flat) <= set(coarse.flat)
