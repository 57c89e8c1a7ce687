"""The fast paths rest on private parts of PyTorch. Where those are gone or changed, the plain path runs."""

from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from sceneparse.nets.multiscale import MultiScaleCNN
from sceneparse.nets.optimised.int8 import Int8Conv, int8_works
from sceneparse.runtime.device import CPU, fast_dtype, has_fast_integers
from sceneparse.runtime.pytorch import torch_runtime

QUESTIONS = ("_is_avx512_bf16_supported", "_is_vnni_supported")


@pytest.fixture(autouse=True)
def ask_afresh():
    for cached in (fast_dtype, int8_works):
        cached.cache_clear()
    yield
    for cached in (fast_dtype, int8_works):
        cached.cache_clear()


@pytest.fixture
def vnni(monkeypatch):
    """Any processor claims to have VNNI, and no bfloat16."""
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(torch.cpu, "_is_vnni_supported", lambda: True, raising=False)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False, raising=False)


def refuse(*_):
    raise RuntimeError("expected at most 2 arguments")


def assert_features_are_exact():
    torch.manual_seed(0)
    cnn, images = MultiScaleCNN(1), torch.randint(0, 256, (1, 16, 24, 3), dtype=torch.uint8)
    (found,) = torch_runtime(nn.ModuleDict({"features": deepcopy(cnn)}), CPU).run("features", images.numpy())
    np.testing.assert_allclose(found, cnn(images)[0].detach(), atol=1e-3)


@pytest.mark.parametrize(
    "changed",
    [None, lambda device: True, lambda: {"supported": False}, refuse],
    ids=["gone", "argument", "answer", "error"],
)
def test_floats_are_used_when_pytorch_cannot_say_what_the_processor_has(vnni, monkeypatch, changed):
    assert has_fast_integers()
    for question in QUESTIONS:
        if changed:
            monkeypatch.setattr(torch.cpu, question, changed)
        else:
            monkeypatch.delattr(torch.cpu, question)
    assert (fast_dtype(CPU), has_fast_integers()) == (torch.float32, False)
    assert_features_are_exact()


@pytest.mark.parametrize(
    "convolve",
    [None, refuse, lambda planes, *_: torch.zeros(len(planes), 8, *(side - 6 for side in planes.shape[2:]))],
    ids=["gone", "other arguments", "other numbers"],
)
def test_floats_are_used_when_the_integer_operators_fail(vnni, monkeypatch, convolve):
    operators = (
        {"qconv_prepack": lambda weight, *_: weight, "qconv2d_pointwise": convolve} if convolve else {}
    )
    monkeypatch.setattr(torch.ops, "onednn", SimpleNamespace(**operators))
    assert_features_are_exact()


@pytest.mark.skipif(not has_fast_integers(), reason="this processor predicts in floats")
def test_integers_are_used_where_they_work_and_trying_them_draws_no_random_numbers():
    cnn, state = MultiScaleCNN(1), torch.get_rng_state()
    torch_runtime(nn.ModuleDict({"features": cnn}), CPU)
    assert isinstance(cnn.conv3, Int8Conv)
    assert torch.equal(torch.get_rng_state(), state)
