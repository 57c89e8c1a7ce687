"""Writing an overlay video, with its source's timing."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import av
import numpy as np

from sceneparse.core.classes import SceneClass
from sceneparse.core.scaling import Size
from sceneparse.outputs.lettering import legend

# Without B-frames, packets leave in the order that frames are shown, which keeps uneven timing exact.
ENCODER_OPTIONS = {"preset": "veryfast", "crf": "21", "bf": "0"}
_BT601 = 6  # the matrix that FFmpeg converts RGB with; unless told, players assume another for HD


class OverlayVideo:
    """H.264 in an open container. The legend lies over the bottom edge, and names the classes seen so far."""

    def __init__(
        self,
        container: Any,
        classes: Sequence[SceneClass],
        size: Size,
        rate: Fraction | None,
        time_base: Fraction,
    ) -> None:
        self._container, self._classes, self._size = container, classes, size
        self._stream = container.add_stream("libx264", rate, ENCODER_OPTIONS)
        codec = self._stream.codec_context
        # Players need even sides.
        codec.height, codec.width = (side + side % 2 for side in size)
        codec.pix_fmt = "yuv420p"
        self._stream.time_base = codec.time_base = self._time_base = time_base
        codec.colorspace = _BT601
        codec.thread_type = "AUTO"
        self._durations: dict[int, int] = {}
        self._seen: set[int] = set()
        self._legend = np.empty((0, size[1], 3), np.uint8)

    def add(self, tinted: np.ndarray, shown: Sequence[int], start: int, duration: int) -> None:
        """`tinted` is H×W×3 uint8 and is drawn on. Times count in the time base."""
        height, width = self._size
        if not self._seen.issuperset(shown):
            self._seen.update(shown)
            strip = legend([self._classes[class_index] for class_index in sorted(self._seen)], width)
            self._legend = np.asarray(strip)[: height // 4]
        tinted[height - len(self._legend) :] = self._legend
        if height % 2 or width % 2:
            tinted = np.pad(tinted, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        frame = av.VideoFrame.from_numpy_buffer(tinted, "rgb24")
        frame.pts, frame.time_base = start, self._time_base
        self._durations[start] = duration
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)
