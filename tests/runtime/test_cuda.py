"""Skipped without a GPU. With one, the contract test also trains and predicts on it."""

import numpy as np
import pytest
import torch
from scenes import NAMES, scene, scenes

import sceneparse
from sceneparse.model import bundled
from sceneparse.parallel.overlap import overlapped
from sceneparse.runtime import device
from sceneparse.runtime.batching import Batcher

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
IMAGES = [scene(seed, (96, 128))[0] for seed in range(12)]


def agreement(one, other):
    batched = overlapped(lambda image: other.predict(image).labels, IMAGES)
    return np.mean(
        [one.predict(image).labels == labels for image, labels in zip(IMAGES, batched, strict=True)]
    )


@needs_gpu
@pytest.mark.parametrize("name", bundled.files())
def test_the_gpu_agrees_with_the_cpu(name):
    assert agreement(sceneparse.load(name, device="cpu"), sceneparse.load(name, device="cuda")) > 0.97


@needs_gpu
@pytest.mark.parametrize("method", ["pn-rcpn", "rcnn2"])
def test_a_model_trained_on_the_gpu_runs_on_the_cpu(method, tmp_path):
    parser = sceneparse.train(scenes(6), method, classes=NAMES, steps=100, quiet=True)
    assert torch.cuda.get_device_name() in parser.model.training["hardware"]
    parser.save(tmp_path / "model.safetensors")
    on_cpu = sceneparse.load(tmp_path / "model.safetensors", device="cpu")
    assert sceneparse.evaluate(on_cpu, scenes(4, first=100), classes=NAMES).pixel_accuracy > 0.85


@pytest.mark.parametrize("name", ["stanford-fast", "stanford-pn-rcpn", "stanford-rcnn3"])
def test_the_gpus_route_through_pytorch_and_batches_agrees_when_taken_on_the_cpu(name, monkeypatch):
    usual = sceneparse.load(name, device="cpu")
    monkeypatch.setattr(device, "choose_device", lambda _: device.CPU)
    batching = sceneparse.load(name, device="cuda")
    batching.predictor._runtime._batcher = Batcher()
    assert agreement(usual, batching) > 0.97


@pytest.mark.parametrize(("asked", "message"), [("cuda", "no CUDA GPU"), ("tpu", "'cpu' or 'cuda'")])
def test_a_missing_device_is_named(asked, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(sceneparse.SceneParseError, match=message):
        sceneparse.load("outdoor", device=asked)
