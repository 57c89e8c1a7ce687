"""What each method reaches in a given time: the whole `train` command from an empty cache, and the peers.

    python benchmarks/training.py DATA METHOD SECONDS

runs one more. DATA is stanford, siftflow, camvid or strokes: thirty Stanford images with 2% of their pixels
labelled. Results gather in training.json, from which docs/accuracy.svg is drawn.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from measuring import command
from peers import PEERS, train_and_score
from PIL import Image, ImageDraw
from public_data import open_split, root

import sceneparse
from sceneparse.experiments.tables import markdown
from sceneparse.parallel.cores import usable_cores

RESULTS = Path(__file__).with_suffix(".json")
PLOT = Path(__file__).parents[1] / "docs" / "accuracy.svg"


def write_strokes(folder: Path) -> None:
    """Each stroke is 3 pixels wide, and keeps only the class that it starts in."""
    dataset, random = open_split("stanford", "train"), np.random.default_rng(0)
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for index in random.choice(len(dataset), 30, replace=False):
        truth = dataset.labels(index)
        mask = np.full_like(truth, 255)
        while (mask != 255).mean() < 0.02:
            start = random.integers(truth.shape[::-1])
            canvas = Image.new("1", truth.shape[::-1])
            ImageDraw.Draw(canvas).line([*start, *(start + random.integers(-40, 41, 2))], 1, 3)
            label = truth[start[1], start[0]]
            mask[np.asarray(canvas) & (truth == label)] = label
        Image.fromarray(dataset.image(index)).save(folder / "images" / f"{index}.png")
        Image.fromarray(mask).save(folder / "masks" / f"{index}.png")
    (folder / "classes.txt").write_text("\n".join(each.name for each in dataset.classes))


def run(scratch: Path, everything: bool) -> Iterator[str]:
    for seconds in (30, 300, 1200) if everything else (30,):
        for method in ("accurate", "fast", *PEERS):
            measure("stanford", method, seconds)
    yield table()


def measure(data: str, method: str, seconds: int) -> None:
    if method in PEERS:
        cost, scores = "", train_and_score(method, data, seconds)
    else:
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model.safetensors")
            arguments = [*_source(data, Path(folder)), "--method", method, "--time", seconds, "--out", model]
            cost = str(command("train", *arguments, SCENEPARSE_CACHE=folder))
            scores = sceneparse.evaluate(model, open_split(data.replace("strokes", "stanford"), "test"))
    key = {"data": data, "method": method, "seconds": seconds}
    results = [each for each in json.loads(RESULTS.read_text()) if not key.items() <= each.items()]
    percent = [round(100 * each, 1) for each in scores.headline().values()]
    results.append(key | {"cores": usable_cores(), "cost": cost, "scores": percent})
    results.sort(key=lambda each: (each["data"], each["seconds"], each["method"]))
    RESULTS.write_text("[\n" + ",\n".join(map(json.dumps, results)) + "\n]\n")
    _plot([each for each in results if each["data"] == "stanford"])


def table() -> str:
    names = ("data", "method", "seconds", "cores", "cost")
    rows = [
        [*(str(each[name]) for name in names), " / ".join(map(str, each["scores"]))]
        for each in json.loads(RESULTS.read_text())
    ]
    return markdown([*names, "scores"], rows)


def _source(data: str, scratch: Path) -> list[object]:
    if data == "strokes":
        write_strokes(scratch / data)
        return [scratch / data]
    if data == "camvid":  # its folders bring their own training and validation parts
        return [root() / data]
    (scratch / "train.txt").write_text("\n".join(open_split(data, "train").names))
    return [root() / data, "--split", scratch / "train.txt"]


def _plot(results: list[dict]) -> None:
    figure = Figure((7, 3.8), layout="constrained")
    axes = figure.subplots()
    for method in ("accurate", "fast", *PEERS):
        if points := [(each["seconds"], each["scores"][2]) for each in results if each["method"] == method]:
            style, name = ("s--", f"{method} (peer)") if method in PEERS else ("o-", method)
            axes.semilogx(*zip(*points, strict=True), style, label=name)
    ticks = sorted({each["seconds"] for each in results})
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.set(xlabel="seconds of training", ylabel="mean IoU on Stanford Background")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "sceneparse"}):
        figure.savefig(PLOT, metadata={"Date": None})


if __name__ == "__main__":
    measure(sys.argv[1], sys.argv[2], int(sys.argv[3]))
    print(table())
