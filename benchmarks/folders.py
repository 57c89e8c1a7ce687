"""`predict`, `evaluate` and `check` on one image and on a thousand, and what outgrows its input."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from measuring import call, command, in_turns
from workloads import Workload, workloads

import sceneparse
from sceneparse.batch import predict_files
from sceneparse.data import survey_dataset
from sceneparse.experiments.tables import markdown

_MANY = 1000


def run(scratch: Path, everything: bool) -> Iterator[str]:
    rows = []
    for load in workloads(everything):
        count = _MANY if everything or load == Workload() else _MANY // 20
        folder, model = load.folder(scratch, count), _fitting_model("stanford-fast", load, scratch)
        for name, (arguments, work) in _jobs(folder, model, scratch).items():
            whole, inside = command(*arguments), call(work)
            alone = command(*_jobs(load.folder(scratch, 1), model, scratch)[name][0])
            rows.append(
                [
                    name,
                    str(load),
                    f"{count:,}",
                    str(alone),
                    f"{whole}, {whole.busy:.0%}",
                    f"{inside.seconds:.2f} s",
                ]
            )
    folder, model = Workload().folder(scratch, _MANY), _fitting_model("stanford-pn-rcpn", Workload(), scratch)
    whole = command(*_jobs(folder, model, scratch)["predict"][0])
    rows.append(["predict, `pn-rcpn`", str(Workload()), f"{_MANY:,}", "", f"{whole}, {whole.busy:.0%}", ""])
    yield "With a `fast` model. The percentage is how busy the cores were."
    yield markdown(["job", "input", "images", "command, one image", "command, all", "API, all"], rows)
    yield "Ten times the input takes this many times as long."
    yield markdown(["what", "ten times the", "factor"], _growth(scratch))


def _fitting_model(name: str, load: Workload, scratch: Path) -> Path:
    """A bundled model under the workload's class names."""
    parser, path = sceneparse.load(name), scratch / f"{name} {load.classes}.safetensors"
    if not path.exists():
        classes = tuple(
            sceneparse.SceneClass(n, f"class{n}", (n, 7 * n % 256, 99)) for n in range(load.classes)
        )
        renamed = sceneparse.Parser(replace(parser.model, classes=classes[: len(parser.classes)]))
        if load.classes > len(parser.classes):
            renamed = sceneparse.train(
                load.folder(scratch, 4),
                start_from=renamed,
                steps=1,
                settings={"learning_rate": 1e-9},
                quiet=True,
            )
        renamed.save(path)
    return path


def _jobs(folder: Path, model: Path, scratch: Path) -> dict[str, tuple[list[object], Callable[[], object]]]:
    """For each job: its command's arguments, and the call that does the same."""
    parser, images = sceneparse.load(model), folder / "images"
    return {
        "predict": (
            ["predict", images, "--model", model, "--out", tempfile.mkdtemp(dir=scratch)],
            lambda: predict_files(parser, [images], tempfile.mkdtemp(dir=scratch)),
        ),
        "evaluate": (["evaluate", folder, "--model", model], lambda: sceneparse.evaluate(parser, folder)),
        "check": (["check", folder], lambda: survey_dataset(folder)),
    }


def _growth(scratch: Path) -> Iterator[list[str]]:
    def factor(usual: Callable[[], object], tenfold: Callable[[], object], rounds: int = 2) -> str:
        seconds = in_turns({"usual": usual, "tenfold": tenfold}, rounds, rest=0)
        return f"{seconds['tenfold'] / seconds['usual']:.1f}"

    model = _fitting_model("stanford-fast", Workload(), scratch)
    few, many = (_jobs(Workload().folder(scratch, count), model, scratch) for count in (_MANY // 10, _MANY))
    for name in few:
        yield [name, "images", factor(few[name][1], many[name][1], rounds=1)]
    # At one scale, so that both show the same amount of detail to a pixel.
    large = Workload((800, 1024)).example(0)[0]
    small = large[:256, :320].copy()
    for method, count in (("ers", 100), ("slic", 600)):
        works = (
            lambda image=image, n=n, method=method: sceneparse.superpixels(image, n, method=method)
            for image, n in ((small, count), (large, 10 * count))
        )
        yield [f"`{method}`", "pixels and superpixels", factor(*works, rounds=3)]
    for name in ("stanford-fast", "stanford-pn-rcpn", "stanford-rcnn3"):
        model = sceneparse.load(name).model
        works = []
        for image, times in ((small, 1), (large, 10)):
            grown = {
                key: times * model.settings[key]
                for key in ("working_pixels", "superpixels")
                if key in model.settings
            }
            parser = sceneparse.Parser(replace(model, settings=model.settings | grown))
            works.append(lambda parser=parser, image=image: parser.predict(image))
        yield [f"`{name}`", "working pixels and superpixels", factor(*works)]
