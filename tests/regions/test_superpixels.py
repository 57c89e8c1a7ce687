import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.extending import is_jitted
from scipy import ndimage

from sceneparse.core.errors import SceneParseError
from sceneparse.regions import connectivity, disjoint_sets, ers, slic
from sceneparse.regions.superpixels import METHODS, find_superpixels

each_method = pytest.mark.parametrize("method", METHODS)


def noise(height, width, levels=256, seed=0):
    return np.random.default_rng(seed).integers(0, levels, (height, width, 3), dtype=np.uint8)


def assert_partition(ids, image, count):
    assert ids.shape == image.shape[:2]
    assert ids.dtype == np.int32
    found, firsts = np.unique(ids, return_index=True)
    assert found.tolist() == list(range(min(count, ids.size)))
    assert (np.diff(firsts) > 0).all()
    for region, box in enumerate(ndimage.find_objects(ids + 1)):
        assert ndimage.label(ids[box] == region)[1] == 1


@each_method
@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    height=st.integers(1, 40),
    width=st.integers(1, 40),
    levels=st.sampled_from([1, 2, 20, 256]),
    count=st.integers(1, 200),
    seed=st.integers(0, 99),
)
def test_any_image_gives_the_count_in_connected_regions(method, height, width, levels, count, seed):
    image = noise(height, width, levels, seed)
    assert_partition(find_superpixels(image, count, method), image, count)


@each_method
@pytest.mark.parametrize("levels", [1, 256], ids=["flat", "noise"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 500), (500, 1), (3, 2000), (2000, 3), (90, 120)])
def test_awkward_shapes(method, levels, shape):
    image = noise(*shape, levels)
    for count in (1, 2, 7, 499):
        assert_partition(find_superpixels(image, count, method), image, count)


@each_method
def test_a_checkerboard_of_opposite_colours(method):
    image = np.array([[255, 0, 255], [0, 255, 0]], np.uint8)[np.indices((30, 30)).sum(axis=0) % 2]
    assert_partition(find_superpixels(image, 10, method), image, 10)


@each_method
def test_regions_do_not_cross_a_clear_boundary(method):
    y, x = np.mgrid[:80, :100]
    disc = np.hypot(y - 37, x - 55) < 26
    image = noise(80, 100, 12) + np.where(disc[..., None], [200, 60, 40], [30, 90, 160]).astype(np.uint8)
    ids = find_superpixels(image, 40, method)
    assert not set(ids[disc]) & set(ids[~disc])


@each_method
def test_a_flat_image_is_cut_into_even_blobs_not_stripes(method):
    ids = find_superpixels(noise(120, 160, 1), 48, method)
    assert np.bincount(ids.ravel()).max() < 3 * ids.size / 48
    across, down = (ids[:, 1:] != ids[:, :-1]).sum(), (ids[1:] != ids[:-1]).sum()
    assert 2 / 3 < across / down < 3 / 2


@each_method
def test_threads_get_the_same_answers(method):
    images = [noise(60, 70, 40, seed) for seed in range(4)] * 3
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda image: find_superpixels(image, 30, method), images))
    for image, ids in zip(images, answers, strict=True):
        np.testing.assert_array_equal(ids, find_superpixels(image, 30, method))


@each_method
def test_no_layout_or_shape_changes_the_answer_or_compiles_again(method):
    def compiled():
        kernels = [f for module in (connectivity, disjoint_sets, ers, slic) for f in vars(module).values()]
        return [len(kernel.signatures) for kernel in kernels if is_jitted(kernel)]

    image = noise(20, 30, 40)
    expected = find_superpixels(image, 9, method)
    before = compiled()
    read_only = np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape)
    for twin in (read_only, np.asfortranarray(image), image.repeat(2, axis=1)[:, ::2]):
        np.testing.assert_array_equal(find_superpixels(twin, np.int16(9), method), expected)
    for sliver in (image[:1], image[:, :1], image[:2, :2]):
        find_superpixels(sliver, 2, method)
    assert compiled() == before
    np.testing.assert_array_equal(image, read_only)


def test_importing_the_front_loads_no_method():
    code = "import sys, sceneparse.regions.superpixels; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("count", [0, -3, 2.5, "7", None, True])
def test_a_bad_count_is_refused(count):
    with pytest.raises(SceneParseError, match="whole number of 1 or more"):
        find_superpixels(noise(4, 4), count, "slic")


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(SceneParseError, match=r"'watershed'.*ers or slic"):
        find_superpixels(noise(4, 4), 2, "watershed")


@pytest.mark.parametrize(
    "image",
    [noise(4, 4)[..., 0], noise(4, 4)[..., :2], noise(4, 4) / 255, noise(0, 4), [[[0, 0, 0]]]],
    ids=["grey", "two channels", "float", "empty", "list"],
)
def test_a_bad_image_is_refused(image):
    with pytest.raises(SceneParseError, match="H×W×3 uint8"):
        find_superpixels(image, 2, "ers")


def test_an_image_too_large_to_index_is_refused():
    with pytest.raises(SceneParseError, match="too large"):
        find_superpixels(np.broadcast_to(np.uint8(0), (30_000, 30_000, 3)), 2, "ers")
