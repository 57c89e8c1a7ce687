"""The recurrent CNN of Pinheiro and Collobert: one small network, applied to its own output."""

from collections.abc import Sequence
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sceneparse.core.classes import Color
from sceneparse.nets.layers import centred, convolve, even_planes
from sceneparse.nets.layouts import Layout

# Rows or columns of pure padding at the (top, bottom) and (left, right) of an input.
Blank = tuple[tuple[int, int], tuple[int, int]]
_NO_BLANK: Blank = ((0, 0), (0, 0))
# These bring pixels and scores to about unit spread, where tanh learns fastest.
_PIXEL_GAIN, _SCORE_GAIN = 4, 0.25
_LEAST_SPACING = 4  # between the pixels that a loss is taken on, since closer ones say the same


class RecurrentCNN(nn.Module):
    """F^p = f([image^p, F^(p−1)]), with the same unpadded network f for every instance p."""

    def __init__(self, layout: Layout, widths: Sequence[int], classes: int, *, feedback: str | None) -> None:
        """`feedback` is "scores", "softmax", or None for a network that is applied once."""
        super().__init__()
        self.feedback = feedback
        self.layout = layout
        self.classes = classes
        planes = [3 + classes * bool(feedback), *widths, classes]
        self.convs = nn.ModuleList(
            nn.Conv2d(planes[i], planes[i + 1], kernel) for i, kernel in enumerate(layout.kernels)
        )
        # Pooling keeps the largest response, which would saturate a tanh that started at its centre.
        self.get_parameter("convs.0.bias").data -= 1

    def forward(self, padded: Tensor, instances: int, stride: int, blank: Blank = _NO_BLANK) -> list[Tensor]:
        """N×H×W×3, from 0 to 255 → each instance's N×classes×h×w scores.

        Scores lie `stride` pixels apart, or closer where an instance's own stride is smaller; the first
        belongs to the pixel at half the instance's patch size. Pooling that would overshoot `stride`
        dilates what follows instead, which equals shifting the input and merging the outputs.
        """
        image = centred(padded) * _PIXEL_GAIN
        scores: list[Tensor] = []
        spacing = dilation = 1
        for _ in range(instances):
            step = min(self.layout.stride, stride // spacing)
            planes = (
                torch.cat([image.to(scores[-1].dtype), self._fed_back(scores[-1])], 1) if scores else image
            )
            output, blank = self._instance_inside(even_planes(planes), step, dilation, blank)
            scores.append(output)
            if len(scores) < instances:
                image = self._scaled(image, output.shape[2:], step, dilation)
            spacing, dilation = spacing * step, dilation * self.layout.stride // step
        return scores

    def _fed_back(self, scores: Tensor) -> Tensor:
        return scores.softmax(1) if self.feedback == "softmax" else scores * _SCORE_GAIN

    def _instance_inside(
        self, planes: Tensor, step: int, dilation: int, blank: Blank
    ) -> tuple[Tensor, Blank]:
        """One instance, skipping the padding: scores that see nothing else are all the same."""
        if blank == _NO_BLANK:
            return self._instance(planes, step, dilation), blank
        span = 2 * self.layout.reach(1) * dilation + 1
        kept, constant = [], []
        for length, (before, after) in zip(planes.shape[2:], blank, strict=True):
            outputs = (length - span) // step + 1
            first = max(0, (before - span) // step + 1)
            last = max(0, outputs + (after - length) // step)
            constant.append((first, last))
            # One constant output stays on each side, to be copied outwards.
            kept.append(slice(max(0, first - 1) * step, (outputs - max(1, last)) * step + span))
        scores = self._instance(planes[:, :, kept[0], kept[1]], step, dilation)
        skipped = [max(0, count - 1) for count in (*constant[1], *constant[0])]
        return F.pad(scores, skipped, mode="replicate"), (constant[0], constant[1])

    def _instance(self, planes: Tensor, step: int, dilation: int) -> Tensor:
        for conv, pool in zip(self.convs, self.layout.pools, strict=True):
            assert isinstance(conv, nn.Conv2d)
            planes = convolve(planes, conv, dilation=dilation)
            if pool > 1:
                jump = min(pool, step)
                planes = _max_pool(planes, pool, jump, dilation)
                step, dilation = step // jump, dilation * pool // jump
            if conv is not self.convs[-1]:
                planes = planes.tanh()
        return planes[:, : self.classes]

    def _scaled(self, image: Tensor, size: Sequence[int], step: int, dilation: int) -> Tensor:
        """The image at the centres of the scores' patches, after a [1 2 1] blur each way."""
        centre = self.layout.reach(1) * dilation
        rows, columns = ((length - 1) * step + 1 for length in size)
        starts = (centre - dilation, centre, centre + dilation)
        above, here, below = (image[:, :, start : start + rows : step] for start in starts)
        image = above + 2 * here + below
        left, here, right = (image[..., start : start + columns : step] for start in starts)
        return (left + 2 * here + right) / 16


def _max_pool(planes: Tensor, size: int, stride: int, dilation: int) -> Tensor:
    if stride == size or planes.requires_grad:
        return F.max_pool2d(planes, size, stride, dilation=dilation)
    # Without gradients, overlapping windows are several times faster as maxima of shifted views.
    span = (size - 1) * dilation
    starts = range(0, span + 1, dilation)
    planes = reduce(torch.maximum, (planes[:, :, at : (at - span) or None : stride] for at in starts))
    return reduce(torch.maximum, (planes[..., at : (at - span) or None : stride] for at in starts))


class SceneLabeller(nn.Module):
    """Pads an image so that the recurrent network's scores line up with its pixels."""

    def __init__(self, cnn: RecurrentCNN, instances: int, padding: Color) -> None:
        super().__init__()
        self.cnn = cnn
        self.instances = instances
        self.padding = padding

    def forward(
        self, images: Tensor, instances: int | None = None, stride: int = 1, blank: Blank | None = None
    ) -> Tensor:
        """N×H×W×3 uint8 → N×h×w×classes scores for every `stride`th pixel, from the first.

        Each side needs half a patch of context. `blank` says how much of that to make up with
        padding, where the images are cut from larger ones and bring the rest.
        """
        instances = instances or self.instances
        margin = self.cnn.layout.reach(instances)
        padded = self._padded(images, blank or ((margin, margin), (margin, margin)))
        scores = self.cnn(padded, instances, stride, blank or _NO_BLANK)[-1]
        step = max(1, stride // self.cnn.layout.stride**instances)
        return scores[:, :, ::step, ::step].permute(0, 2, 3, 1)

    def training_scores(self, images: Tensor, instances: int) -> list[tuple[Tensor, slice]]:
        """Each instance's N×classes×h×w scores on a sparse grid, and the rows and columns they label."""
        layout = self.cnn.layout
        margin = layout.reach(instances)
        blank = ((margin, margin), (margin, margin))
        # Letting the last pooling overlap gives four times the labels for little more work.
        stride = layout.stride**instances // 2
        labelled = []
        for instance, scores in enumerate(self.cnn(self._padded(images, blank), instances, stride, blank), 1):
            spacing = min(stride, layout.stride**instance)
            overhang, every = margin - layout.reach(instance), max(1, _LEAST_SPACING // spacing)
            first, skipped = -overhang % spacing, -(-overhang // spacing)
            rows, columns = (len(range(first, length, spacing)) for length in images.shape[1:3])
            inside = scores[:, :, skipped : skipped + rows : every, skipped : skipped + columns : every]
            labelled.append((inside, slice(first, None, spacing * every)))
        return labelled

    def _padded(self, images: Tensor, blank: Blank) -> Tensor:
        color = torch.tensor(self.padding, dtype=torch.float32, device=images.device)
        return F.pad(images - color, (0, 0, *blank[1], *blank[0])) + color
