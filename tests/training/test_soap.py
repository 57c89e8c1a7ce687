import torch
from torch import nn

from sceneparse.training.optimizers import OptimizerSettings


def test_its_steps_are_adams_in_the_first_gradients_eigenbasis():
    torch.manual_seed(0)
    layer = nn.Conv2d(23, 4, 3, bias=False, dtype=torch.float64)
    (optimizer,) = OptimizerSettings("soap", 0.1, decay=0).optimizers(layer)
    start, (first, *gradients) = layer.weight.detach().flatten(2).clone(), torch.randn(6, 4, 23, 9).double()
    covariances = ("oit,pit->op", "oit,ojt->ij", "oit,oiu->tu")
    bases = [torch.linalg.eigh(torch.einsum(each, first, first))[1] for each in covariances]
    turned = torch.zeros_like(start)
    adam = torch.optim.Adam([turned], 0.1, (0.95, 0.98), eps=0)
    for gradient in gradients:
        turned.grad = torch.einsum("oit,op,ij,tu->pju", gradient, *bases)
        adam.step()
    for gradient in (first, *gradients):
        layer.weight.grad = gradient.view_as(layer.weight)
        optimizer.step()
    torch.testing.assert_close(
        layer.weight.flatten(2), start + torch.einsum("pju,op,ij,tu->oit", turned, *bases)
    )


def test_it_learns_from_inputs_that_are_much_alike_where_adam_stalls():
    def final_loss(name):
        torch.manual_seed(0)
        layer, truth = nn.Linear(20, 3, bias=False), torch.randn(20, 3) / 4
        settings = OptimizerSettings(name, 0.03, decay=0)
        (optimizer,) = settings.optimizers(layer)
        for step in range(300):
            inputs = 100 * torch.randn(64, 1) + torch.randn(64, 20)
            loss = (layer(inputs) - inputs @ truth).square().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.param_groups[0]["lr"] = settings.rate_at(step / 300)
            optimizer.step()
        return loss.item()

    assert final_loss("soap") < final_loss("adamw") / 10
