"""What every method promises."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from scenes import NAMES, scene, scenes

import sceneparse
from sceneparse.methods.catalogue import METHODS


@pytest.fixture(scope="module", params=METHODS)
def train(request, tiny_backbone):
    method = request.param
    if method == "accurate":
        options = tiny_backbone("test_vit", feature_area=4)
    elif method == "fast":
        options = tiny_backbone("test_efficientnet")
    elif method in ("cnn1", "rcnn2", "rcnn3"):
        options = {"settings": {"first_width": 7, "second_width": 8, "learning_rate": 0.01}}
    else:
        options = {"settings": {"superpixels": 30, "train_trees": 2}}
    return lambda **limits: sceneparse.train(
        scenes(6), method, classes=NAMES, quiet=True, **options, **limits
    )


@pytest.fixture(scope="module")
def parser(train):
    return train(steps=60)


def test_it_learns(parser):
    scores = sceneparse.evaluate(parser, scenes(4, first=100), classes=NAMES)
    assert scores.pixel_accuracy > 0.85
    assert scores.mean_iou > 0.65


@pytest.mark.parametrize("size", [(1, 1), (1, 90), (37, 2), (53, 31), (150, 210)])
def test_any_size_gives_labels_and_probabilities_of_that_size(parser, size):
    parse = parser.predict(scene(0, size)[0])
    assert parse.labels.shape == size
    assert set(parse.labels.flat) <= {0, 1, 2}
    assert parse.probabilities.shape == (*size, 3)
    np.testing.assert_allclose(parse.probabilities.sum(axis=2), 1, atol=1e-3)


def test_a_path_a_pil_image_and_an_array_get_one_answer_from_any_thread(parser, tmp_path):
    image = scene(7)[0]
    Image.fromarray(image).save(tmp_path / "scene.png")
    with ThreadPoolExecutor(3) as threads:
        parses = list(threads.map(parser.predict, [image, Image.fromarray(image), tmp_path / "scene.png"]))
    assert all(np.array_equal(parse.labels, parser.predict(image).labels) for parse in parses)


def test_a_saved_model_is_the_same_model(parser, tmp_path):
    parser.save(tmp_path / "model.safetensors")
    loaded = sceneparse.load(tmp_path / "model.safetensors")
    assert (loaded.method, loaded.classes, loaded.settings) == (
        parser.method,
        parser.classes,
        parser.settings,
    )
    assert {"images", "seed", "seconds", "hardware"} <= loaded.model.training.keys()
    np.testing.assert_array_equal(*(each.predict(scene(7)[0]).probabilities for each in (loaded, parser)))
    with pytest.raises(sceneparse.SceneParseError, match="already exists"):
        parser.save(tmp_path / "model.safetensors")


def test_the_seed_fixes_the_model(train):
    first, again, other = (train(steps=2, seed=seed).model.weights for seed in (1, 1, 2))
    np.testing.assert_equal(first, again)
    assert any(not np.array_equal(first[name], other[name]) for name in first)


def test_exported_graphs_give_the_models_labels(parser, tmp_path):
    assert sceneparse.export(parser, tmp_path, images=[scene(7, (45, 70))[0]]) > 0.98
    assert [each["name"] for each in json.loads((tmp_path / "classes.json").read_text())] == NAMES
    graphs = [path.name for path in tmp_path.glob("*.onnx")]
    assert graphs
    assert all(name in (tmp_path / "README.md").read_text("utf-8") for name in graphs)


def test_an_option_of_the_other_family_is_refused(parser):
    option = {"stride": 8} if hasattr(parser.settings, "head") else {"decode": "vote"}
    with pytest.raises(sceneparse.SceneParseError, match=next(iter(option))):
        parser.predict(scene(0)[0], **option)
