import pytest
import torch
from torch import nn

from sceneparse.training.optimizers import OptimizerSettings, nearly_orthogonalised, orthogonalised


@pytest.mark.parametrize("shape", [(4, 20), (20, 4)])
def test_orthogonalising_equals_the_singular_value_decomposition(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    torch.testing.assert_close(orthogonalised(matrix), left @ right, atol=1e-3, rtol=0)
    torch.testing.assert_close(nearly_orthogonalised(matrix), left @ right, atol=0.2, rtol=0)
    assert not orthogonalised(torch.zeros(shape)).any()
    assert not nearly_orthogonalised(torch.zeros(shape)).any()


def test_muons_steps_equal_a_plain_calculation():
    torch.manual_seed(0)
    layer = nn.Conv2d(2, 4, 3, bias=False)
    (optimizer,) = OptimizerSettings("muon", 0.1, decay=0.5).optimizers(layer)
    expected, velocity = layer.weight.detach().flatten(1).clone(), 0
    for gradient in torch.randn(3, 4, 18):
        layer.weight.grad = gradient.view_as(layer.weight)
        optimizer.step()
        velocity = 0.9 * velocity + 0.1 * gradient
        left, _, right = torch.linalg.svd(0.1 * gradient + 0.9 * velocity, full_matrices=False)
        expected = 0.95 * expected - 0.1 * 0.2 * 18**0.5 * left @ right
        torch.testing.assert_close(layer.weight.flatten(1), expected, atol=1e-4, rtol=0)


def test_the_rate_rises_holds_and_falls_to_nothing_except_for_sgd():
    rates = [OptimizerSettings("adamw", 2).rate_at(progress) for progress in (0, 0.015, 0.2, 0.5, 1)]
    assert rates == pytest.approx([0.2, 1.2, 2, 1.4, 0])
    assert {OptimizerSettings("sgd", 2).rate_at(progress) for progress in (0, 0.5, 1)} == {2}
