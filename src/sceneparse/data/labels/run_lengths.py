"""Masks, run-length coded: a few kilobytes each, and quicker to expand than a file is to decode."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class RunLengths:
    codes: np.ndarray  # for each run in reading order, a position in the mask's sorted values
    lengths: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.lengths.nbytes


def encode_runs(pixels: np.ndarray) -> tuple[np.ndarray, RunLengths]:
    """The sorted distinct values of an H×W mask, and its runs."""
    flat = pixels.ravel()
    is_edge = np.ones(flat.size + 1, bool)
    np.not_equal(flat[1:], flat[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    values, lengths = flat[edges[:-1]], edges[1:] - edges[:-1]
    distinct = np.bincount(values).nonzero()[0] if values.dtype == np.uint8 else np.unique(values)
    codes = distinct.searchsorted(values).astype(np.min_scalar_type(len(distinct)))
    return distinct, RunLengths(codes, lengths.astype(np.min_scalar_type(lengths.max())))
