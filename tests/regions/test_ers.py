import math

import numpy as np
import pytest

from sceneparse.regions import ers


def f(x):
    return x * math.log2(x) if x > 0 else 0.0


def noise(height, width, seed):
    return np.random.default_rng(seed).integers(0, 20, (height, width, 3), dtype=np.uint8)


def plain_graph(image):
    """Weights by pair of pixel numbers, and each pixel's self-loop, in which diagonals count too."""
    height, width = image.shape[:2]
    weights, loops = {}, [0.0] * (height * width)
    for y, x in np.ndindex(height, width):
        for v, u in ((y, x + 1), (y + 1, x), (y + 1, x + 1), (y + 1, x - 1)):
            if v < height and 0 <= u < width:
                distance = np.abs(image[y, x].astype(int) - image[v, u]).sum() * math.hypot(v - y, u - x)
                weight = math.exp(-(distance**2) / (2 * ers.SIGMA**2))
                pair = (y * width + x, v * width + u)
                for pixel in pair:
                    loops[pixel] += weight
                if v == y or u == x:
                    weights[pair] = weight
    return weights, loops


def exact_greedy(image, count):
    """The paper's algorithm with its own normalisations, computing every gain again at every step."""
    weights, loops = plain_graph(image)
    total, pixels = sum(loops), len(loops)
    weights = {pair: weight / total for pair, weight in weights.items()}
    loops = [loop / total for loop in loops]
    cluster = list(range(pixels))

    def entropy(pair):
        w = weights[pair]
        return sum(f(loops[pixel]) - f(loops[pixel] - w) for pixel in pair) - 2 * f(w)

    def balance(pair):
        s, t = (cluster.count(cluster[pixel]) / pixels for pixel in pair)
        return 1 - f(s + t) + f(s) + f(t)

    # The first balance gain is 1 − 2/pixels, which the package takes as 1.
    beta = 0.5 * count * max(map(entropy, weights))
    for _ in range(pixels - count):
        joining = [(i, j) for i, j in weights if cluster[i] != cluster[j]]
        i, j = max(joining, key=lambda pair: entropy(pair) + beta * balance(pair))
        low, high = sorted((cluster[i], cluster[j]))
        cluster = [low if c == high else c for c in cluster]
        loops[i] -= weights[i, j]
        loops[j] -= weights[i, j]
    return np.unique(cluster, return_inverse=True)[1].reshape(image.shape[:2])


def test_the_graph_equals_a_plain_one():
    image = noise(5, 7, seed=0)
    expected_weights, expected_loops = plain_graph(image)
    weights, loops = ers._build_graph(image)
    by_pair = {ers._ends.py_func(int(edge), 7): weights[edge] for edge in np.flatnonzero(weights)}
    assert by_pair == pytest.approx(expected_weights, rel=1e-5)
    assert loops == pytest.approx(expected_loops, rel=1e-5)


def test_the_fast_logarithm_is_as_good_as_it_says():
    for x in np.geomspace(1e-11, 1e9, 2000, dtype=np.float32):
        assert ers._f(x) / x == pytest.approx(math.log2(x), abs=2e-4)
    assert ers._f(np.float32(0)) == 0


@pytest.mark.parametrize(("seed", "count"), [(0, 2), (1, 5), (2, 9), (3, 20)])
def test_fine_buckets_and_exact_logarithms_give_the_exact_greedy_answer(monkeypatch, seed, count):
    for name in (
        "_entropy_gain",
        "_imbalance",
        "_bucket",
        "_first_gains",
        "_push",
        "_fill_queue",
        "_add_edges",
    ):
        monkeypatch.setattr(ers, name, getattr(ers, name).py_func)
    monkeypatch.setattr(ers, "_f", lambda x: f(float(x)))
    monkeypatch.setattr(ers, "_STEPS", 50_000)
    monkeypatch.setattr(ers, "_BUCKETS", 200_000)
    monkeypatch.setattr(ers, "_BLOCK", 3)
    image = noise(7, 9, seed)
    np.testing.assert_array_equal(ers.entropy_rate_superpixels(image, count), exact_greedy(image, count))


def test_coarse_buckets_come_within_a_tenth_of_the_exact_order_in_cut_weight_and_balance():
    def quality(image, ids):
        flat = ids.ravel()
        cut = sum(weight for (i, j), weight in plain_graph(image)[0].items() if flat[i] != flat[j])
        return cut, -sum(map(f, np.bincount(flat) / flat.size))

    images = [noise(9, 11, seed) for seed in range(8)]
    ours = np.mean([quality(image, ers.entropy_rate_superpixels(image, 6)) for image in images], axis=0)
    exact = np.mean([quality(image, exact_greedy(image, 6)) for image in images], axis=0)
    assert ours == pytest.approx(exact, rel=0.1)
