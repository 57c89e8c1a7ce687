import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from sceneparse.nets.multiscale import MultiScaleCNN
from sceneparse.nets.optimised.int8 import Int8Conv
from sceneparse.nets.optimised.toom_cook import ToomCookConv
from sceneparse.runtime.device import has_fast_integers


def test_layers_are_the_published_ones_and_shared_by_the_scales():
    shapes = [tuple(weight.shape) for weight in MultiScaleCNN(3).parameters() if weight.ndim > 1]
    assert shapes == [(16, 3, 8, 8), (64, 16, 7, 7), (256, 64, 7, 7)]
    grids = MultiScaleCNN(3)(torch.zeros(1, 32, 48, 3, dtype=torch.uint8))
    assert [tuple(grid.shape[1:]) for grid in grids] == [(8, 12, 256), (4, 6, 256), (2, 3, 256)]


@pytest.mark.parametrize("scales", [1, 3])
def test_training_windows_give_the_features_that_prediction_does(scales):
    torch.manual_seed(0)
    cnn = MultiScaleCNN(scales)
    image = torch.randint(0, 256, (1, 32, 48, 3), dtype=torch.uint8)
    image[:, :2] = image[:, :, :2] = 128
    trained = cnn.training_grids(F.pad(image, (0, 0, *[cnn.margin] * 4), value=128))
    torch.testing.assert_close(trained[1:], cnn(image)[1:], atol=1e-4, rtol=1e-4)
    shifted = image.roll((-2, -2), (1, 2))
    torch.testing.assert_close(trained[0], cnn(shifted)[0][:, ::2, ::2], atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(not has_fast_integers(), reason="this processor predicts in floats")
@pytest.mark.parametrize("level", [0, 1e-3, 50])
def test_integers_stay_close_to_floats_at_any_level_of_input(level):
    torch.manual_seed(0)
    layer = torch.nn.Conv2d(16, 24, 7)
    planes = (level * torch.randn(2, 16, 19, 30)).relu().contiguous(memory_format=torch.channels_last)
    with torch.no_grad():
        expected = layer(planes)
        signal = (expected - layer.bias[:, None, None]).std()
        assert (Int8Conv(layer)(planes) - expected).abs().mean() <= 0.015 * signal


@pytest.mark.skipif(not has_fast_integers(), reason="this processor predicts in floats")
def test_the_largest_products_do_not_overflow():
    layer = torch.nn.Conv2d(16, 4, 7)
    torch.nn.init.ones_(layer.weight)
    planes = torch.ones(1, 16, 9, 9).contiguous(memory_format=torch.channels_last)
    torch.testing.assert_close(Int8Conv(layer)(planes), layer(planes).detach())


@given(st.integers(1, 2), st.integers(7, 40), st.integers(7, 20))
def test_toom_cook_equals_the_plain_convolution(count, height, width):
    torch.manual_seed(0)
    layer = torch.nn.Conv2d(5, 6, 7)
    planes = torch.randn(count, 5, height, width).contiguous(memory_format=torch.channels_last)
    torch.testing.assert_close(ToomCookConv(layer)(planes), layer(planes).detach(), atol=1e-4, rtol=0)
