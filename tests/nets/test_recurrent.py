from itertools import product

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from sceneparse.methods.catalogue import settings_for
from sceneparse.methods.pipelines import build_network
from sceneparse.methods.recurrent import predict as recurrent
from sceneparse.nets.layouts import LAYOUTS
from sceneparse.runtime.pytorch import TorchRuntime

NETS = [("cnn1", 1), ("rcnn2", 1), ("rcnn2", 2), ("rcnn3", 1), ("rcnn3", 2), ("rcnn3", 3)]
CLASSES = 4


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def narrow(method):
    torch.manual_seed(0)
    settings = settings_for(method, {"first_width": 3, "second_width": 5}).model
    network = build_network(settings, CLASSES)
    for conv in network["labeller"].cnn.convs:
        nn.init.kaiming_normal_(conv.weight)
    return settings, network


def picture(height, width):
    return torch.randint(
        0, 256, (1, height, width, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(1)
    )


def as_published(cnn, pixels, instances):
    """Plain convolutions and pooling, with no dilation and no short cuts. Returns N×h×w×C."""
    image = 4 * (pixels.permute(0, 3, 1, 2).float() - 128) / 255
    before = torch.zeros(len(image), cnn.convs[0].in_channels - 3, *image.shape[2:])
    blur = torch.outer(*[torch.tensor([0.25, 0.5, 0.25])] * 2).expand(3, 1, 3, 3)
    for _ in range(instances):
        planes = torch.cat([image, before], 1)
        for conv, pool in zip(cnn.convs, cnn.layout.pools, strict=True):
            planes = conv(planes) if conv is cnn.convs[2] else F.max_pool2d(conv(planes), pool).tanh()
        centre, step = cnn.layout.reach(1), cnn.layout.stride
        image = F.conv2d(image, blur, padding=1, groups=3)[..., centre::step, centre::step]
        image, before = image[..., : planes.shape[2], : planes.shape[3]], planes / 4
    return planes.permute(0, 2, 3, 1)


def padded(image, reach):
    planes = [F.pad(image[..., band], [reach] * 4, value=value) for band, value in enumerate((255, 0, 255))]
    return torch.stack(planes, 3)


def test_patch_sizes_are_the_papers():
    assert [LAYOUTS[name].patch_size(instances) for name, instances in NETS] == [133, 25, 121, 23, 67, 155]


@pytest.mark.parametrize(("method", "instances"), NETS)
def test_a_label_depends_on_exactly_the_patch_centred_on_its_pixel(method, instances):
    labeller = narrow(method)[1]["labeller"]
    for conv in labeller.cnn.convs:  # Now any brighter pixel in reach raises the score of class 0.
        conv.weight.copy_(0.5 / conv.weight[0].numel()), conv.bias.zero_()
    labeller.cnn.convs[-1].weight[1:] = labeller.cnn.convs[0].weight[:, 4:] = 0
    reach = LAYOUTS[method].reach(instances)
    wide = torch.full((1, 2 * reach + 1, 4 * reach + 21, 3), 128, dtype=torch.uint8)
    wide[:, :, 2 * reach + 10] = 255
    raised = labeller.cnn(wide, instances, 1)[-1][0, 0, 0].nonzero().flatten()
    assert raised.tolist() == list(range(10, 11 + 2 * reach))


@pytest.mark.parametrize(("method", "instances"), NETS)
def test_dense_output_equals_shift_and_merge_at_every_stride(method, instances):
    labeller = narrow(method)[1]["labeller"]
    image, native = picture(19, 21), LAYOUTS[method].stride ** instances
    wide = padded(image, LAYOUTS[method].reach(instances))
    merged = torch.empty(1, 19, 21, CLASSES)
    for y, x in product(range(native), repeat=2):
        merged[:, y::native, x::native] = as_published(labeller.cnn, wide[:, y:, x:], instances)
    for stride in recurrent.STRIDES:
        torch.testing.assert_close(
            labeller(image, instances, stride), merged[:, ::stride, ::stride], atol=1e-4, rtol=0
        )


@pytest.mark.parametrize(("method", "instances"), NETS)
def test_dense_output_equals_patch_by_patch_at_every_stride(method, instances):
    settings, network = narrow(method)
    image, side = picture(9, 10), LAYOUTS[method].patch_size(instances)
    wide = padded(image, side // 2)
    patches = torch.cat([wide[:, y : y + side, x : x + side] for y, x in product(range(9), range(10))])
    expected = as_published(network["labeller"].cnn, patches, instances).reshape(9, 10, CLASSES).softmax(2)
    predictor = recurrent.RecurrentPredictor(settings, TorchRuntime(network, heavy=()))
    for stride in recurrent.STRIDES:
        found = predictor.estimate(image[0].numpy(), stride, instances).probabilities()
        assert found.shape == expected.shape
        np.testing.assert_allclose(found[::stride, ::stride], expected[::stride, ::stride], atol=1e-4)


@pytest.mark.parametrize("method", LAYOUTS)
def test_training_scores_belong_to_the_pixels_that_they_name(method):
    settings, network = narrow(method)
    image = picture(32, 48)
    scored = network["labeller"].training_scores(image, settings.instances)
    assert len(scored) == settings.instances
    for instance, (scores, at) in enumerate(scored, 1):
        dense = network["labeller"](image, instance)
        torch.testing.assert_close(scores.permute(0, 2, 3, 1), dense[:, at, at], atol=1e-4, rtol=0)


@pytest.mark.parametrize("stride", [1, 8])
@pytest.mark.parametrize("method", LAYOUTS)
def test_blocks_give_the_same_result_as_the_whole_image(method, stride, monkeypatch):
    settings, network = narrow(method)
    predictor = recurrent.RecurrentPredictor(settings, TorchRuntime(network, heavy=()))
    image = picture(70, 201)[0].numpy()
    whole = predictor.estimate(image, stride).probabilities()
    monkeypatch.setattr(recurrent, "BLOCK", 64)
    np.testing.assert_allclose(predictor.estimate(image, stride).probabilities(), whole, atol=1e-4)
