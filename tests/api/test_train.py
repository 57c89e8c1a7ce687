"""Training through the API: context, shared features, going on from a model, and bad arguments."""

import itertools
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scenes import NAMES, scene, scenes

import sceneparse
from sceneparse import SceneParseError
from sceneparse.methods.hierarchical import views
from sceneparse.methods.planning import requested_settings
from sceneparse.model.file import Model


def train(data, method=None, **options):
    return sceneparse.train(data, method, quiet=True, **{"classes": NAMES} | options)


def distant_cue(seed):
    """A grey field whose class is told only by a lamp, far beyond the CNN's 47 pixels."""
    red = seed % 2
    image = np.random.default_rng(seed).integers(90, 110, (176, 16, 3), np.uint8)
    image[:48] = (220, 30, 30) if red else (30, 30, 220)
    labels = np.full((176, 16), 255, np.uint8)
    labels[:48], labels[120:] = 2 + red, red
    return image, labels


def test_trees_carry_a_distant_cue_that_plain_nn_cannot_see():
    names, settings = (
        ["field by blue", "field by red", "blue", "red"],
        {"superpixels": 11, "superpixel_method": "slic"},
    )
    data, unseen = [distant_cue(seed) for seed in range(12)], [distant_cue(seed) for seed in range(100, 130)]
    cnn = train(data, "multiscale-cnn", classes=names, steps=5)
    field = {}
    for method in ("plain-nn", "rcpn"):
        parser = train(data, method, classes=names, start_from=cnn, steps=150, settings=settings)
        field[method] = sceneparse.evaluate(parser, unseen, classes=names).accuracies[:2].mean()
    assert field["rcpn"] > 0.95
    assert field["plain-nn"] < 0.7


@pytest.fixture(scope="module")
def cnn():
    return train(scenes(4), "multiscale-cnn", steps=2, settings={"scales": 3})


def test_heads_share_a_trained_cnn_and_its_cached_features(cnn, monkeypatch):
    extracted = []
    extract = views.Views._extract
    monkeypatch.setattr(views.Views, "_extract", lambda *args: extracted.append(1) or extract(*args))

    def newly_extracted(data, method, **settings):
        extracted.clear()
        parser = train(data, method, start_from=cnn, steps=1, settings=settings)
        np.testing.assert_array_equal(
            *(each.model.weights["features.conv3.weight"] for each in (parser, cnn))
        )
        return len(extracted)

    data = scenes(4)
    assert newly_extracted(data, "plain-nn") == 8
    assert newly_extracted(data, "tm-rcpn", balance=1) == 0
    assert newly_extracted(data, "rcpn", superpixels=50) == 8
    data[0][0][0, 0] += 1
    data[1][1][0, 0] = 2
    assert newly_extracted(data, "rcpn") == 4  # two changed images, each also mirrored


def test_going_on_from_a_model_keeps_its_classes_by_name(tiny_backbone):
    first = train(scenes(6), "accurate", steps=40, **tiny_backbone("test_vit", feature_area=4))
    renumbered = [(image, np.array([3, 2, 1], np.uint8)[labels]) for image, labels in scenes(6)]
    names = ["new", "Ball", "grass", "sky"]
    second = train(renumbered, classes=names, start_from=first, steps=1, settings={"feature_area": 4})
    assert second.method == "accurate"
    assert sceneparse.evaluate(second, renumbered, classes=names).pixel_accuracy > 0.9


def test_validation_scores_are_recorded_and_a_finished_run_leaves_no_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path))
    record = train(
        scenes(20, size=(16, 16)), "rcnn2", steps=2, settings={"alternate": True, "optimizer": "sgd"}
    ).model.training
    assert (record["images"], record["validation"]["images"]) == (18, 2)
    assert not list((tmp_path / "runs").iterdir())


@pytest.mark.parametrize("method", ["pn-rcpn", "rcnn3", "accurate", "fast"])
def test_training_copes_with_one_pixel_and_with_slivers(method, tiny_backbone):
    data = [(np.zeros((1, 1, 3), np.uint8), np.zeros((1, 1), np.uint8)), scene(0, (1, 40)), scene(1, (30, 2))]
    options = tiny_backbone("test_efficientnet") if method in ("accurate", "fast") else {}
    assert train(data, method, steps=2, **options).predict(scene(0)[0]).labels.shape == (48, 64)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "unet"}, "no method 'unet'"),
        ({"time": 5, "steps": 5}, "not both"),
        ({"time": float("nan")}, "above 0"),
        ({"steps": 0}, "at least 1"),
        ({"settings": {"colour": 1}}, "no setting 'colour'"),
        ({"settings": {"balance": 2}}, "from 0 to 1"),
        ({"method": "rcpn", "settings": {"scales": 4}}, "one of 1, 2, 3"),
        ({"settings": {"backbone": "hf-hub:someone/something"}}, "timm has no model"),
        ({"settings": {"backbone": "timm/resnet18.a1"}}, "no weights 'resnet18.a1'.*a1_in1k"),
        ({"settings": {"width": True}}, "whole number"),
        ({"settings": {"learning_rate": 0.1}}, "no effect"),
        ({"method": "plain-nn", "settings": {"decode": "mrf"}}, "needs the head"),
        ({"method": "rcpn", "settings": {"context": False}}, "context must be true"),
        ({"method": "cnn1", "backbone_file": __file__}, "only a new"),
        ({"backbone_file": "missing.pth"}, r"missing\.pth: no such file"),
        ({"backbone_file": __file__}, "not weights for"),
    ],
)
def test_bad_arguments_are_explained(options, message):
    with pytest.raises(SceneParseError, match=message):
        train(scenes(2), **options)


def test_a_model_of_another_kind_is_no_starting_point(cnn):
    for method in ("rcnn3", "fast"):
        with pytest.raises(SceneParseError, match="cannot start from"):
            train(scenes(2), method, start_from=cnn, steps=1)


def test_a_hub_that_is_down_is_asked_once_and_the_error_names_the_real_repository(
    tmp_path, monkeypatch, capsys
):
    asked = []

    class Down(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Down) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        with pytest.raises(SceneParseError, match=r"503.*co/timm/resnet18\.a1_in1k .*--backbone-file"):
            sceneparse.train(scenes(2), "fast", settings={"backbone": "resnet18"})
        hub.shutdown()
    assert asked == ["/timm/resnet18.a1_in1k/resolve/main/model.safetensors"]
    assert "Downloading timm/resnet18.a1_in1k" in capsys.readouterr().err


def test_a_failed_save_keeps_the_finished_run(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError

    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path))
    with pytest.raises(OSError):
        train(scenes(2), "rcnn2", steps=2, keep=full_disk)
    monkeypatch.setattr("sceneparse.methods.recurrent.fit.pixel_loss", None)  # a further step would fail
    assert train(scenes(2), "rcnn2", steps=2).model.training["stages"][0]["steps"] == 2


def test_an_earlier_runs_clock_and_scale_do_not_bind_the_next():
    earlier = Model(
        "accurate", {"feature_area": 0.5, "superpixels": 100, "working_pixels": 4096, "tile": 64}, (), {}, {}
    )
    same, untiled = (requested_settings("accurate", asked, earlier).model for asked in ({}, {"tile": 0}))
    assert (same.feature_area, same.superpixels, same.tile) == (0, 100, 64)
    assert (untiled.superpixels, untiled.working_pixels) == (0, 0)


def test_a_prior_shift_moves_only_the_bias_and_towards_the_rare_class():
    plain, shifted = (
        sceneparse.train(
            scenes(3), "plain-nn", classes=NAMES, steps=2, settings={"prior_shift": shift}, quiet=True
        ).model
        for shift in (0, 1)
    )
    (changed,) = (
        name for name, value in plain.weights.items() if not np.array_equal(value, shifted.weights[name])
    )
    factors = np.exp(shifted.weights[changed] - plain.weights[changed]) * plain.training["class_pixels"]
    np.testing.assert_allclose(factors, factors[0], rtol=1e-4)


@pytest.mark.parametrize("method", ["rcnn2", "pn-rcpn", "accurate"])
def test_time_bounds_the_call_and_every_stage_gets_some(method, tiny_backbone, monkeypatch):
    """The clock moves only when it is read, by a tenth of a second."""
    readings = itertools.count()
    clock = SimpleNamespace(monotonic=lambda: next(readings) / 10)
    for name in ("api.train.clock", "training.trainer.time", "methods.hierarchical.fit.time"):
        monkeypatch.setattr(f"sceneparse.{name}", clock)
    options = tiny_backbone("test_vit", feature_area=4) if method == "accurate" else {}
    record = train(scenes(20, size=(16, 16)), method, time=30, time_spent=10, **options).model.training
    assert 15 < clock.monotonic() < 20
    assert 25 < record["seconds"] < 30
    assert min(stage["steps"] for stage in record["stages"]) > 1
    assert record["validation"]["images"] >= 1


def test_a_backbone_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"weight": Trap()}, tmp_path / "backbone.pth")
    options = {"backbone_file": tmp_path / "backbone.pth", "settings": {"backbone": "test_vit"}}
    with pytest.raises(sceneparse.SceneParseError, match="not weights for"):
        sceneparse.train(scenes(2), classes=NAMES, steps=1, quiet=True, **options)
    assert not (tmp_path / "ran").exists()


def test_going_on_from_a_model_does_not_shift_the_prior_again():
    first = train(scenes(3), "plain-nn", steps=1, settings={"prior_shift": 1})
    again, undone = (
        train(scenes(3), start_from=first, steps=1, settings=changes).model
        for changes in ({}, {"prior_shift": 0})
    )
    bias, counts = "categorizer.layer.bias", np.array(first.model.training["class_pixels"])
    np.testing.assert_allclose(again.weights[bias], first.model.weights[bias], atol=0.01)
    shift = again.weights[bias] - undone.weights[bias]
    np.testing.assert_allclose(shift, np.log(counts.mean() / counts), atol=0.01)
