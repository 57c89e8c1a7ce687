"""A video's frames, the way that a player shows them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter


class Orientation(NamedTuple):
    """One of the eight ways to turn and mirror a frame: swap its axes, then step through each."""

    swapped: bool = False
    down: int = 1
    across: int = 1

    @property
    def is_mirrored(self) -> bool:
        return self.swapped == (self.down == self.across)

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels.swapaxes(0, 1) if self.swapped else pixels)[:: self.down, :: self.across]


class Frame(NamedTuple):
    number: int
    pixels: np.ndarray  # H×W×3 uint8 RGB, upright
    start: int  # this and the duration count in the stream's time base
    duration: int
    orientation: Orientation  # which has been applied


def read_frames(source: Any, stream: Any) -> Iterator[Frame]:
    if stream.codec_context:  # an unknown codec has none, and decoding then says so
        stream.codec_context.thread_type = "AUTO"
    usual = max(1, round(1 / ((stream.guessed_rate or 25) * stream.time_base)))
    converter, size, last, orientation = VideoReformatter(), None, None, Orientation()
    for number, frame in enumerate(source.decode(stream)):
        orientation = _orientation(frame) or orientation  # some streams give it with key frames only
        order = -1 if orientation.swapped else 1
        # Pixels become square, and every frame takes the first one's upright size.
        size = size or (round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height)[::order]
        width, height = size[::order]
        pixels = converter.reformat(frame, width, height, "rgb24").to_ndarray()
        pixels = orientation.apply(pixels).copy()  # the decoder may still need its own
        start = frame.pts
        # Old containers leave times out, or repeat them.
        if start is None or (last and start <= last.start):
            start = last.start + last.duration if last else 0
        last = Frame(number, pixels, start, frame.duration or usual, orientation)
        yield last


def _orientation(frame: Any) -> Orientation | None:
    """From the display matrix, which takes (x, y) to (ax + cy, bx + dy). `frame.rotation` omits mirrors."""
    matrix = frame.side_data.get(Type.DISPLAYMATRIX)
    if matrix is None:
        return None
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32, 5).tolist()
    swapped = abs(b) + abs(c) > abs(a) + abs(d)
    down, across = (b, c) if swapped else (d, a)
    return Orientation(swapped, -1 if down < 0 else 1, -1 if across < 0 else 1)
