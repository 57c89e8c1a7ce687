"""Model files from an earlier release still give what they gave then. See format1/README.md."""

import lzma
from pathlib import Path

import numpy as np
import pytest

import sceneparse

FOLDER = Path(__file__).parent / "format1"
# Each file's method and input.
MODELS = {
    "accurate": ("accurate", "small.png"),
    "fast": ("fast", "small.png"),
    "multiscale-cnn": ("multiscale-cnn", "small.png"),
    "tm-rcpn": ("tm-rcpn", "small.png"),
    "rcnn3": ("rcnn3", "small.png"),
    "16-bit": ("rcnn2", "deep.png"),
    "tiled": ("accurate", "large.png"),
}


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def parser(name, tmp_path_factory):
    path = FOLDER / f"{name}.safetensors"
    if not path.exists():
        path = tmp_path_factory.mktemp("format1") / path.name
        path.write_bytes(lzma.decompress((FOLDER / f"{path.name}.xz").read_bytes()))
    return sceneparse.load(path)


def assert_predicts_as_recorded(parser, name):
    parse = parser.predict(FOLDER / MODELS[name][1])
    with np.load(FOLDER / f"{name}.npz") as recorded:
        labels, probabilities = recorded["labels"], recorded["probabilities"]
    assert (parse.labels.shape, parse.labels.dtype) == (labels.shape, labels.dtype)
    # bfloat16 and int8 move the probabilities by up to 0.001 on average and 0.014 at most. A mild fault,
    # `accurate` without its trees, moves them by 0.004 and 0.11.
    errors = np.abs(parse.probabilities - probabilities)
    assert errors.mean() < 0.0025
    assert errors.max() < 0.04
    # Rounding may settle a near tie the other way, and change no other label.
    changed, ranked = parse.labels != labels, np.sort(probabilities)
    assert changed.mean() < 0.02
    assert not (changed & (ranked[..., -1] - ranked[..., -2] > 0.05)).any()


def test_it_keeps_its_method_and_classes(parser, name):
    assert parser.method == MODELS[name][0]
    assert {each.id: each.name for each in parser.classes} == {1: "sky", 2: "grass", 5: "ball", 9: "box"}


def test_it_gives_the_recorded_labels_and_probabilities(parser, name):
    assert_predicts_as_recorded(parser, name)


def test_it_gives_them_after_being_saved_again(parser, name, tmp_path):
    parser.save(tmp_path / "model.safetensors")
    assert_predicts_as_recorded(sceneparse.load(tmp_path / "model.safetensors"), name)
