"""Each kind of output at each size, a 48-megapixel photo, and video."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np
from measuring import command, in_turns
from PIL import Image
from public_data import open_split
from workloads import SIZES, Workload

import sceneparse
from sceneparse.api.report import report_on
from sceneparse.batch import Extras, predict_files
from sceneparse.core.scaling import resize_image
from sceneparse.experiments.tables import markdown
from sceneparse.outputs.masks import write_mask
from sceneparse.outputs.video import ENCODER_OPTIONS

_MODEL = "stanford-fast"
_EXTRAS = ("confidence", "explain", "areas", "labelme", "coco")
_PHOTOS, _FRAMES_A_PHOTO = 6, 25


def run(scratch: Path, everything: bool) -> Iterator[str]:
    yield f"One photo with `{_MODEL}`: ms through the API, and the whole command at the largest size."
    yield markdown(
        ["outputs", *(f"{width} × {height}" for height, width in SIZES), "command"], _each_output(scratch)
    )
    yield markdown(["case", "ours", "beside"], [_report(scratch), _large_photo(scratch), _video(scratch)])


def _each_output(scratch: Path) -> Iterator[list[str]]:
    parser = sceneparse.load(_MODEL)
    photos = {size: Workload(size).folder(scratch, 1) / "images" for size in SIZES}

    def write(folder: Path, extras: Extras) -> None:
        predict_files(parser, [folder], tempfile.mkdtemp(dir=scratch), extras)

    for flags in [(), *zip(_EXTRAS)]:
        extras, options = Extras(**dict.fromkeys(flags, True)), [f"--{flag}" for flag in flags]
        seconds = in_turns({size: partial(write, folder, extras) for size, folder in photos.items()}, rest=0)
        whole = command(
            "predict", photos[SIZES[-1]], "--model", _MODEL, "--out", tempfile.mkdtemp(dir=scratch), *options
        )
        name = f"with `{options[0]}`" if options else "mask and overlay"
        yield [name, *(f"{1000 * each:.0f}" for each in seconds.values()), str(whole)]


def _report(scratch: Path) -> list[str]:
    parser, test = sceneparse.load(_MODEL), open_split("stanford", "test")
    scores = sceneparse.evaluate(parser, test)
    works = {
        "report": lambda: report_on(parser, scores, Path(tempfile.mkdtemp(dir=scratch), "report.html")),
        "scores": lambda: sceneparse.evaluate(parser, test),
    }
    report, scoring = in_turns(works, rounds=1).values()
    return [f"the report on {len(test)} images", f"{report:.2f} s", f"scoring them, {scoring:.2f} s"]


def _large_photo(scratch: Path) -> list[str]:
    source, mask = scratch / "photo.jpg", scratch / "mask.png"
    large = resize_image(Workload().example(0)[0], (6000, 8000))
    # Grain, so that the file is as large and as slow to decode as a camera's.
    large ^= np.random.default_rng(0).integers(8, size=(6000, 8000, 1), dtype=np.uint8)
    Image.fromarray(large).save(source, quality=92)
    parser = sceneparse.load(_MODEL)

    def label() -> None:
        write_mask(mask, parser.predict(source).class_indices, parser.classes)

    label()
    labels = Image.open(mask).copy()
    works = {"ours": label, "plain": lambda: (Image.open(source).load(), labels.save(scratch / "plain.png"))}
    ours, pillow = in_turns(works).values()
    whole = command("predict", source, "--model", _MODEL, "--out", tempfile.mkdtemp(dir=scratch))
    return [
        "a 48-megapixel JPEG, file to mask",
        f"{ours:.2f} s; the command, {whole}",
        f"Pillow decodes it and saves a palette PNG in {pillow:.2f} s",
    ]


def _video(scratch: Path) -> list[str]:
    width, height, source = 1280, 720, scratch / "clip.mp4"

    def encode(path: Path, frames: Iterator[av.VideoFrame]) -> None:
        with av.open(path, "w") as container:
            stream = container.add_stream("libx264", 25, ENCODER_OPTIONS, width=width, height=height)
            stream.thread_type = "AUTO"
            for frame in frames:
                container.mux(stream.encode(frame))
            container.mux(stream.encode())

    def decode() -> Iterator[av.VideoFrame]:
        with av.open(source) as container:
            container.streams.video[0].thread_type = "AUTO"
            yield from container.decode(video=0)

    def as_arrays() -> Iterator[np.ndarray]:
        converter = av.video.reformatter.VideoReformatter()
        return (converter.reformat(frame, format="rgb24").to_ndarray() for frame in decode())

    def as_frames(arrays: Iterator[np.ndarray]) -> Iterator[av.VideoFrame]:
        return (av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(each), "rgb24") for each in arrays)

    def panning() -> Iterator[np.ndarray]:
        for number in range(_PHOTOS):
            wide = resize_image(Workload().example(number)[0], (height, width + 4 * _FRAMES_A_PHOTO))
            yield from (wide[:, 4 * step : 4 * step + width] for step in range(_FRAMES_A_PHOTO))

    encode(source, as_frames(panning()))
    parser, frames = sceneparse.load(_MODEL), list(as_arrays())
    parser.predict(frames[0]).overlay()
    works = {
        "parsing alone": lambda: sum(parser.predict(frame).labels.size for frame in frames),
        "codecs alone, through RGB": lambda: encode(scratch / "copy.mp4", as_frames(as_arrays())),
        "end to end": lambda: predict_files(parser, [source], tempfile.mkdtemp(dir=scratch)),
    }
    parsing, codecs, whole = (len(frames) / each for each in in_turns(works, rounds=2).values())
    return [
        f"{width} × {height} video, file to overlay",
        f"{whole:.0f} frames a second",
        f"parsing one frame at a time, {parsing:.0f}; the codecs alone, {codecs:.0f}",
    ]
