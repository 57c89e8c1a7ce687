"""One video in; its overlay, and perhaps its frames' masks and areas, out."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from sceneparse.batch.layout import Extras, Input
from sceneparse.batch.manifest import Manifest
from sceneparse.batch.photos import Labelled
from sceneparse.core.errors import SceneParseError
from sceneparse.model.parser import Parser
from sceneparse.outputs.areas import count_pixels
from sceneparse.outputs.masks import write_mask
from sceneparse.outputs.overlays import tint
from sceneparse.outputs.video import OverlayVideo
from sceneparse.parallel.overlap import overlapped


class _Frame(NamedTuple):
    number: int
    pixels: np.ndarray  # H×W×3 uint8 RGB, the way that a player shows it
    start: int  # this and the duration count in the stream's time base
    duration: int


def label_video(
    video: Input,
    parser: Parser,
    options: dict[str, Any],
    extras: Extras,
    manifest: Manifest,
    show: Callable[[float], None],
) -> Labelled:
    """`show` is told the fraction done."""
    files = video.results(extras)
    # The overlay is finished last, so it vouches for the frames.
    variant = "frames" * extras.frames
    if not extras.areas and all(manifest.is_current(file, video, variant) for file in files.values()):
        return Labelled(resumed=True)
    areas = []

    def label(frame: _Frame) -> tuple[_Frame, list[int], list[int]]:
        """Tint the frame, and return it with the classes in it and their areas."""
        class_indices = parser.predict(frame.pixels, copy=False, **options).class_indices
        if extras.frames:
            with manifest.writing(video.frame(frame.number), video, variant) as path:
                write_mask(path, class_indices, parser.classes)
        counts = count_pixels(class_indices, parser.classes) if extras.areas else []
        return frame, tint(frame.pixels, class_indices, parser.classes), counts

    try:
        # Opened here, since FFmpeg would take a name with a colon for an address.
        with video.path.open("rb") as file, av.open(file, "r") as source:
            stream: Any = source.streams.best("video")
            frames = _frames(source, stream) if stream else iter(())
            if (first := next(frames, None)) is None:
                raise SceneParseError(f"{video.path}: has no video frames in it")
            seconds = (source.duration or 0) / av.time_base
            with (
                manifest.writing(files["overlay"], video, variant) as path,
                av.open(str(path.absolute()), "w") as target,
                closing(overlapped(label, chain([first], frames), lambda f: f.pixels.size // 3)) as labelled,
            ):
                size = first.pixels.shape[:2]
                overlay = OverlayVideo(target, parser.classes, size, stream.guessed_rate, stream.time_base)
                for frame, shown, counts in labelled:
                    overlay.add(frame.pixels, shown, frame.start, frame.duration)
                    if extras.areas:
                        areas.append(counts)
                    show(
                        min(0.99, (frame.start - first.start) * stream.time_base / seconds) if seconds else 0
                    )
                overlay.finish()
    except av.FFmpegError as error:
        raise SceneParseError(
            f"{video.path}: cannot convert this video ({error.strerror}); replace or remove it"
        ) from error
    return Labelled(resumed=False, counts=areas)


def _frames(source: Any, stream: Any) -> Iterator[_Frame]:
    if stream.codec_context:  # an unknown codec has none, and decoding then says so
        stream.codec_context.thread_type = "AUTO"
    usual = max(1, round(1 / ((stream.guessed_rate or 25) * stream.time_base)))
    converter, size, last = VideoReformatter(), None, None
    for number, frame in enumerate(source.decode(stream)):
        # Pixels become square, and every frame takes the first one's size.
        size = size or (round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height)
        pixels = converter.reformat(frame, *size, "rgb24").to_ndarray()
        pixels = np.rot90(pixels, round(frame.rotation / 90)).copy()  # the decoder may still need its own
        start = frame.pts
        # Old containers leave times out, or repeat them.
        if start is None or (last and start <= last.start):
            start = last.start + last.duration if last else 0
        last = _Frame(number, pixels, start, frame.duration or usual)
        yield last
