"""A wide convolution through the Fourier transform of its columns, for training and predicting on a CPU.

Bands of rows are transformed, so that 21 rows of output from an 8-row filter take 41 convolutions along
the rows, not 168. The transform loses no digits, so unlike Toom and Cook's it works in bfloat16.
"""

import math
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

_BAND = 28  # rows of input transformed together


def fourier_conv(planes: Tensor, weight: Tensor, bias: Tensor, dilation: int = 1) -> Tensor:
    """`F.conv2d` without padding, in the type of the N×C×H×W `planes`, which are channels last."""
    (count, channels, height, width), (outputs, _, taps, columns) = planes.shape, weight.shape
    to_spectrum, to_filters, from_spectrum = (each.to(planes.dtype) for each in _transforms(taps))
    filters = to_filters @ weight.to(planes.dtype).permute(2, 0, 3, 1).flatten(1)
    filters = filters.view(-1, outputs, 1, columns, channels).permute(0, 1, 4, 2, 3)

    # The images go one below the other. Rows that lie between a dilated filter's taps go side by side.
    rows = planes.permute(0, 2, 3, 1).flatten(0, 1)
    if spare := -len(rows) % dilation:
        rows = F.pad(rows, (0, 0, 0, 0, 0, spare))
    spectra = _Bands.apply(rows.reshape(len(rows) // dilation, -1), to_spectrum, len(from_spectrum))
    spectra = [each.view(1, -1, width, channels).permute(0, 3, 1, 2) for each in spectra]

    # The first frequency is 0, so it alone can bring the bias to every row.
    biases = [(bias * _BAND).to(planes.dtype), *[None] * (len(filters) - 1)]
    products = [
        F.conv2d(*arguments, dilation=(1, dilation)).permute(0, 2, 3, 1).unflatten(1, (-1, dilation))[0]
        for arguments in zip(spectra, filters.unbind(), biases, strict=True)
    ]
    bands = torch.stack(products, 1)  # bands × frequencies × dilation × w × outputs
    rows = torch.bmm(from_spectrum.expand(len(bands), -1, -1), bands.flatten(2)).view(-1, *bands.shape[3:])
    images = rows[: count * height].unflatten(0, (count, height))
    return images[:, : height - (taps - 1) * dilation].permute(0, 3, 1, 2)


class _Bands(torch.autograd.Function):
    """Applies a matrix to overlapping bands of rows. Gives, for each of its own rows, bands × columns.

    `Tensor.unfold` would do, but it copies the rows, and its backward pass is slow.
    """

    @staticmethod
    def forward(ctx: Any, rows: Tensor, matrix: Tensor, step: int) -> tuple[Tensor, ...]:
        ctx.matrix, ctx.step, ctx.shape = matrix, step, rows.shape
        result = rows.new_empty(-(-len(rows) // step), len(matrix), rows.shape[1])
        for band, out in enumerate(result):
            part = rows[band * step : band * step + _BAND]
            torch.mm(matrix[:, : len(part)], part, out=out)
        return tuple(each.contiguous() for each in result.unbind(1))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        rows, transposed = gradients[0].new_zeros(ctx.shape), ctx.matrix.T.contiguous()
        for band, gradient in enumerate(torch.stack(gradients, 1)):
            part = rows[band * ctx.step : band * ctx.step + _BAND]
            part.addmm_(transposed[: len(part)], gradient)
        return rows, None, None


@cache
@torch.inference_mode(False)  # training may use what predicting has cached
def _transforms(taps: int) -> tuple[Tensor, Tensor, Tensor]:
    """The matrices that transform a band and a filter, and that bring their product back to rows.

    A product of complex numbers takes three real ones, of their projections at phases 60° apart.
    """
    waves = [(0, 0), (_BAND // 2, 0), *((each, turn) for each in range(1, _BAND // 2) for turn in range(3))]
    frequencies, turns = torch.tensor(waves, dtype=torch.float64).T[..., None]
    angles, phases = 2 * math.pi * frequencies * torch.arange(_BAND) / _BAND, math.pi * turns / 3
    scales = torch.where(frequencies % (_BAND // 2) == 0, 1, 8 / 3 + 0 * frequencies) / _BAND
    shifted = (angles + phases).cos()
    return (
        (angles + 2 * phases).cos(),
        shifted[:, :taps],
        (scales * shifted[:, : _BAND - taps + 1]).T.contiguous(),
    )
