"""The bundled models beside their yardsticks, array in to labels out, on Stanford test images.

One unit is scikit-image's `felzenszwalb(image, 100)`. OpenVINO joins in if it is installed.
"""

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from measuring import in_turns
from peers import Peer
from public_data import open_split
from skimage.segmentation import felzenszwalb

import sceneparse
from sceneparse.core.text import count
from sceneparse.experiments.tables import markdown
from sceneparse.parallel.cores import usable_cores

Labeller = Callable[[np.ndarray], object]


def compare(images: list[np.ndarray], labellers: dict[str, Labeller]) -> str:
    """Each one's time, also as a multiple of the first's."""
    works = {
        name: lambda label=label: [label(image) for image in images] for name, label in labellers.items()
    }
    seconds = in_turns(works, rounds=9 if len(images) > 20 else 2)
    first = next(iter(seconds.values()))
    rows = (
        [name, f"{1000 * each / len(images):.1f}", f"{each / first:.2f}"] for name, each in seconds.items()
    )
    return markdown([f"on {count(len(images), 'image')}", "ms", "relative"], rows)


def labels_of(name: str, **options: object) -> Labeller:
    parser = sceneparse.load(name)
    return lambda image: parser.predict(image, **options).labels


def shifted_passes(one_pass: Labeller, image: np.ndarray) -> None:
    """The work of the paper's full resolution: one pass at 1/8 for each of the 64 shifts."""
    for shift in np.ndindex(8, 8):
        one_pass(np.roll(image, np.negative(shift), (0, 1)))


class Labelling(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.peer = Peer("lraspp", 8)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.peer(images).argmax(1)


def deployed_lraspp() -> dict[str, Labeller]:
    """With its size fixed and its own pre- and post-processing in the graph, as it runs fastest."""
    import onnxruntime  # after sceneparse, which switches its telemetry off

    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        example = torch.zeros(1, 240, 320, 3, dtype=torch.uint8)
        torch.onnx.export(Labelling().eval(), (example,), graph, input_names=["image"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(graph.getvalue(), options)
    found: dict[str, Labeller] = {
        "LR-ASPP, ONNX Runtime": lambda image: session.run(None, {"image": image[None]})
    }
    if find_spec("openvino"):
        sys.modules["openvino_telemetry"] = None  # makes its import fail, which switches it off
        import openvino

        core = openvino.Core()
        compiled = core.compile_model(
            core.read_model(graph.getvalue()), "CPU", {"PERFORMANCE_HINT": "LATENCY"}
        )
        found["LR-ASPP, OpenVINO"] = lambda image: compiled(image[None])
    return found


def run(scratch: Path, everything: bool) -> Iterator[str]:
    test = open_split("stanford", "test")
    images = [test.image(index) for index in range(len(test)) if tuple(test.sizes[index]) == (240, 320)]
    yield "At 320 × 240."
    yield compare(
        images if everything else images[:40],
        deployed_lraspp() | {"`stanford-fast`": labels_of("stanford-fast")},
    )
    yield compare(
        images[:15],
        {
            "`felzenszwalb`": partial(felzenszwalb, scale=100),
            "`stanford-pn-rcpn`": labels_of("stanford-pn-rcpn"),
            '… with `decode="mrf"`': labels_of("stanford-pn-rcpn", decode="mrf"),
            "`stanford-rcnn3`": labels_of("stanford-rcnn3"),
        },
    )
    shifted = partial(shifted_passes, labels_of("stanford-rcnn3", stride=8))
    yield compare(
        images[:1], {"`stanford-rcnn3`": labels_of("stanford-rcnn3"), "… as 64 shifted passes": shifted}
    )
