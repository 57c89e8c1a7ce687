import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sceneparse.parallel import overlap, threads
from sceneparse.parallel.overlap import overlapped
from sceneparse.runtime.batching import Batcher


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    for module in (overlap, threads):
        monkeypatch.setattr(module, "usable_cores", lambda: 8)


@pytest.mark.parametrize(("pixels", "most_ahead"), [(1, 18), (10**9, 1)])
def test_few_items_are_under_way_at_once(pixels, most_ahead):
    drawn = []
    items = (drawn.append(number) or number for number in range(100))
    for number, square in enumerate(overlapped(lambda n: n * n, items, lambda _: pixels)):
        assert square == number * number
        assert drawn[-1] - number <= most_ahead


@pytest.mark.parametrize(("items", "cores"), [(1, 8), (2, 4), (50, 1)])
def test_a_pools_threads_divide_the_cores(items, cores):
    assert set(overlapped(lambda _: threads.cores_per_call(), range(items))) == {cores}
    assert threads.cores_per_call() == 8


def test_the_users_threads_divide_the_cores_and_lend_one_to_side_work():
    together = threading.Barrier(2)

    def call(_):
        with threads.calling():
            together.wait()
            with threads.beside(threading.get_ident) as other:
                found = threads.cores_per_call(), other() != threading.get_ident()
            together.wait()
        return found

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(call, range(2))) == [(3, True)] * 2


def test_waiting_images_of_one_size_run_as_one_batch_and_each_gets_its_own_answer():
    batcher, sizes, images = Batcher(), [], [np.full((1, 4, 2 + n % 2), n) for n in range(7)]

    def work(inputs):
        while not sizes and len(batcher._waiting) + len(inputs[0]) < len(images):
            pass  # until all the others have arrived
        sizes.append(len(inputs[0]))
        return [2 * inputs[0]]

    with ThreadPoolExecutor(len(images)) as pool:
        answers = list(pool.map(lambda image: batcher.run("double", work, [image])[0], images))
    np.testing.assert_equal(answers, [2 * image for image in images])
    assert len(sizes) <= 3


def test_a_failed_batch_fails_its_callers_and_no_later_one():
    batcher, image = Batcher(), np.ones((1, 2, 2))
    with pytest.raises(ZeroDivisionError):
        batcher.run("a", lambda _: 1 / 0, [image])
    np.testing.assert_equal(batcher.run("a", list, [image]), [image])
