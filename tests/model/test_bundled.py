"""The bundled models. They are also the released files of format 1, which must always open."""

import numpy as np
import pytest
from scenes import scene

import sceneparse
from sceneparse.model import bundled

NAMES = [
    "outdoor",
    "siftflow-pn-rcpn",
    "siftflow-rcnn3",
    "stanford-fast",
    "stanford-pn-rcpn",
    "stanford-rcnn3",
]


def test_the_bundled_models_stay_small():
    assert list(bundled.files()) == NAMES
    assert sum(path.stat().st_size for path in bundled.files().values()) < 25e6


@pytest.mark.parametrize("name", NAMES)
def test_blue_above_is_sky(name):
    image, labels = scene(0, (240, 320))
    image[labels == 0] = (110, 160, 230)
    parse = sceneparse.load(name).predict(image)
    sky = next(each.id for each in parse.classes if each.name == "sky")
    assert np.mean(parse.labels[labels == 0] == sky) > 0.8
    assert np.mean(parse.labels[labels == 1] == sky) < 0.2


@pytest.mark.parametrize("name", NAMES)
def test_the_recorded_scores_are_what_the_model_gets(name, benchmark_data):
    parser = sceneparse.load(name)
    recorded = dict(parser.model.training["test"])
    split = recorded.pop("split")
    data = benchmark_data / split.removesuffix("-test")
    scores = sceneparse.evaluate(parser, data, split=benchmark_data / "splits" / f"{split}.txt")
    assert scores.headline() == pytest.approx(recorded, abs=0.004)


def test_a_file_from_before_a_setting_keeps_its_layers_and_can_be_trained_further():
    model = sceneparse.load("outdoor").model
    assert "global_context" not in model.settings
    further = sceneparse.train(
        [scene(0), scene(1)], classes=["sky", "grass", "car"], start_from="outdoor", steps=1
    )
    assert further.model.weights.keys() == model.weights.keys()


@pytest.mark.parametrize("name", NAMES)
def test_it_exports(name, tmp_path):
    assert sceneparse.export(name, tmp_path, images=[scene(0, (150, 205))[0]]) > 0.99
