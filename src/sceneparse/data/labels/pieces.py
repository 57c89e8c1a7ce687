"""How many separate regions each value of a mask has."""

import numpy as np


def count_pieces(pixels: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """For each of an H×W mask's sorted values, its 8-connected regions less their holes: the Euler number.

    That is its runs along the rows, less the places where one touches another in the row above.
    """
    starts = np.ones(pixels.shape, bool)
    np.not_equal(pixels[:, 1:], pixels[:, :-1], out=starts[:, 1:])
    above, below = pixels[:-1], pixels[1:]
    corners = starts[:-1, 1:] & starts[1:, 1:]
    touching = (
        below[(below == above) & (starts[:-1] | starts[1:])],
        below[:, 1:][corners & (below[:, 1:] == above[:, :-1])],
        above[:, 1:][corners & (above[:, 1:] == below[:, :-1])],
    )
    runs, *contacts = (
        np.bincount(distinct.searchsorted(values), minlength=len(distinct))
        for values in (pixels[starts], *touching)
    )
    return runs - sum(contacts)


def is_one_piece(pieces: np.ndarray) -> np.ndarray:
    """A ring counts, since a cell may be drawn round its nucleus."""
    return (pieces == 1) | (pieces == 0)
