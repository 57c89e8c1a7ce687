import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

from sceneparse.nets import layers
from sceneparse.nets.optimised.fourier import fourier_conv


@given(
    st.integers(1, 3),
    st.integers(0, 50),
    st.integers(0, 4),
    st.sampled_from([1, 2, 4, 8]),
    st.sampled_from([3, 8]),
)
def test_values_and_gradients_equal_a_plain_convolutions(count, rows, columns, dilation, taps):
    torch.manual_seed(rows)
    span = (taps - 1) * dilation + 1
    shapes = ((count, 3, span + rows, span + columns), (2, 3, taps, taps), (2,))
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    found, expected = fourier_conv(*inputs, dilation), F.conv2d(*inputs, dilation=dilation)
    torch.testing.assert_close(found, expected)
    direction = torch.randn_like(expected)
    torch.testing.assert_close(*(torch.autograd.grad(each, inputs, direction) for each in (found, expected)))


@pytest.mark.parametrize(("mixed", "tolerance"), [(False, 1e-5), (True, 0.01)])
def test_a_wide_layer_takes_it_and_loses_little_in_bfloat16(mixed, tolerance, monkeypatch):
    torch.manual_seed(0)
    taken, layer, planes = [], nn.Conv2d(32, 64, 8), torch.randn(1, 32, 80, 70)
    monkeypatch.setattr(layers, "fourier_conv", lambda *given: taken.append(1) or fourier_conv(*given))
    with torch.autocast("cpu", enabled=mixed):
        found = layers.convolve(planes, layer)
    assert taken
    assert (found - layer(planes)).norm() < tolerance * layer(planes).norm()
