import tracemalloc

import numpy as np
import pytest
from fakes import COLORS, fake_parser, rings
from scenes import scenes

import sceneparse
from sceneparse import SceneParseError
from sceneparse.methods.estimate import Estimate
from sceneparse.model import tiling
from sceneparse.model.tiling import estimate_in_tiles


@pytest.fixture(autouse=True)
def narrow_strips(monkeypatch):
    monkeypatch.setattr(tiling, "_STRIP_BYTES", 0)


@pytest.mark.parametrize("size", [(1, 1), (20, 200), (32, 32), (33, 65), (150, 170)])
def test_tiles_give_what_a_per_pixel_model_gives_on_the_whole(size):
    image = np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8)
    parser = fake_parser(tile=32, working_pixels=32**2)
    tiled, whole = parser.predict(image), fake_parser(working_pixels=10**6).predict(image)
    assert set(parser.predictor.seen) == {(32, 32)}
    assert np.array_equal(tiled.labels, whole.labels)
    assert np.allclose(tiled.probabilities, whole.probabilities, atol=1e-3)
    assert np.abs(tiled.confidence.astype(int) - whole.confidence).max() <= 1


def test_tiles_that_disagree_fade_into_each_other():
    def by_brightness(square):
        share = np.float32(square.mean() / 255)
        return Estimate(
            np.zeros((32, 32), np.uint8), lambda: np.tile([1 - share / 2, share / 2], (32, 32, 1))
        )

    image = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None], (64, 256, 3))
    line = estimate_in_tiles(by_brightness, image, 64, 2).probabilities()[10, :, 1]
    between_tiles = 48 / 255 / 2
    assert line[-1] - line[0] == pytest.approx(4 * between_tiles, abs=0.01)
    assert np.abs(np.diff(line)).max() < between_tiles / 6


def test_a_decoders_choice_survives_the_blending():
    def overruled(square):
        return Estimate(np.ones((32, 32), np.uint8), lambda: np.tile(np.float32([0.7, 0.3]), (32, 32, 1)))

    assert estimate_in_tiles(overruled, np.zeros((50, 90, 3), np.uint8), 32, 2).labels.all()


def test_memory_beyond_the_mask_does_not_grow_with_the_image():
    def extra_bytes(side):
        parser, image = fake_parser(tile=64), np.zeros((side, side, 3), np.uint8)
        tracemalloc.start()
        parser.predict(image, copy=False)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - side**2

    assert extra_bytes(200) * 1.2 > extra_bytes(800)


def test_predict_can_turn_tiles_on_and_off():
    image, parser = COLORS[rings((70, 70))], fake_parser(tile=64)
    parser.predict(image, tile=0)
    parser.predict(image, tile=80)
    assert parser.predictor.seen == [(70, 70), (80, 80)]
    with pytest.raises(SceneParseError, match="tile is 3; it must be from 32"):
        parser.predict(image, tile=3)


def test_a_model_remembers_its_tile(tmp_path):
    data = scenes(1, size=(64, 96))
    sceneparse.train(data, "cnn1", steps=1, settings={"tile": 32}, quiet=True).save(tmp_path / "model")
    parser = sceneparse.load(tmp_path / "model")
    assert (parser.settings.tile, parser.settings.working_pixels, parser.model.training["images"]) == (
        32,
        1024,
        6,
    )
    assert parser.working_size((64, 96)) == parser.predict(data[0][0]).labels.shape == (64, 96)
