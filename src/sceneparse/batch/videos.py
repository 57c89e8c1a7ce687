"""One video in; its overlay, and perhaps its frames' masks and areas, out."""

from collections.abc import Callable
from contextlib import closing
from itertools import chain
from typing import Any

import av

from sceneparse.batch.layout import Extras, Input
from sceneparse.batch.manifest import Manifest
from sceneparse.batch.photos import Labelled
from sceneparse.batch.video_frames import Frame, read_frames
from sceneparse.core.errors import SceneParseError
from sceneparse.model.parser import Parser
from sceneparse.outputs.areas import count_pixels
from sceneparse.outputs.masks import write_mask
from sceneparse.outputs.overlays import tint
from sceneparse.outputs.video import OverlayVideo
from sceneparse.parallel.overlap import overlapped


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
    areas = []

    def label(frame: Frame) -> tuple[Frame, list[int], list[int]]:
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
            frames = read_frames(source, stream) if stream else iter(())
            if (first := next(frames, None)) is None:
                raise SceneParseError(f"{video.path}: has no video frames in it")
            # The overlay is finished last, so it vouches for the frames. Version 0.2 did not mirror.
            variant = "frames" * extras.frames + " mirrored" * first.orientation.is_mirrored
            if not extras.areas and all(manifest.is_current(each, video, variant) for each in files.values()):
                return Labelled(resumed=True)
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
