"""`evaluate`: how good a model is on labelled images, and how fast."""

import time
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.core.hashing import digest
from sceneparse.data import Dataset, open_dataset
from sceneparse.data.photo_hashes import learned_photos, photo_hashes
from sceneparse.model.parser import Parser, as_parser
from sceneparse.parallel.overlap import overlapped
from sceneparse.parallel.process_group import current_group
from sceneparse.training.scores import Scores, confusion_matrix, partial_labels_caveat

_TIMED_IMAGES = 21
_WHOLE = "whole"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Scores):
    seconds_per_image: float = 0.0  # from array to labels
    stage_seconds: dict[str, float] = field(kw_only=True, default_factory=dict)
    dataset: Dataset = field(kw_only=True)
    image_ious: np.ndarray = field(kw_only=True)  # each one's mean IoU; NaN without labels
    # How many of the images the model learned from. None if its file does not record them.
    seen_images: int | None = field(kw_only=True)
    caveats: list[str] = field(kw_only=True)  # why these scores may flatter, a sentence each

    @property
    def labelled_share(self) -> float:
        """Of all pixels, those that were scored."""
        return self.dataset.labelled_share

    def as_dict(self, group: Iterable[str] = ()) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        names = list(group)
        return {
            **self.headline(),
            **({"group_iou": self.group_iou(names)} if names else {}),
            "seconds_per_image": self.seconds_per_image,
            "stage_seconds": self.stage_seconds,
            "images": len(self.dataset),
            "seen_images": self.seen_images,
            "labelled_share": self.labelled_share,
            "caveats": self.caveats,
            "classes": self.rows(),
        }

    def __repr__(self) -> str:
        scores = ", ".join(f"{name}={value:.4f}" for name, value in self.headline().items())
        return f"<Evaluation {'; '.join([scores, *self.caveats])}>"


def evaluate(
    parser: Parser | str | PathLike[str],
    data: Any,
    *,
    split: Any = None,
    classes: Any = None,
    outside: Any = None,
    quiet: bool = True,
    **options: Any,
) -> Evaluation:
    """Score a model at the labels' full resolution. `options` go to `Parser.predict`."""
    parser = as_parser(parser)
    dataset = open_dataset(data, split=split, classes=classes, outside=outside, purpose="test")
    progress = current_group().progress(quiet=quiet)
    for note in dataset.notes:
        progress.say(note)
    dataset = dataset.with_classes(parser.classes).with_white_level(parser.settings.white_level or None)
    if not dataset.pixel_counts.any():
        raise SceneParseError(
            f"{dataset.source}: no image has a labelled pixel, so there is nothing to score"
        )
    group = current_group()
    if group.size > 1:  # a fingerprint reads every weight
        group.check_same(digest(dataset.digests, parser.fingerprint(options)), "data, models or options")

    count = len(parser.classes)
    total, ious = np.zeros((count, count), np.int64), np.full(len(dataset), np.nan)
    timings: list[dict[str, float]] = []
    started = time.perf_counter()
    with progress.bar("Evaluating") as show, closing(_score_images(parser, dataset, options, timings)) as own:
        for done, (index, confusion) in enumerate(group.merged(own), 1):
            total += confusion
            if confusion.any():
                ious[index] = Scores(parser.classes, confusion).mean_iou
            show(done / len(dataset), time.perf_counter() - started)
    # The first image also pays for loading the compiled kernels.
    timings = group.leaders(timings[1:] or timings)
    seconds = {name: float(np.mean([each.get(name, 0) for each in timings])) for name in timings[0]}
    per_image = seconds.pop(_WHOLE)
    seen, caveats = _seen_in_training(parser.model.training, dataset)
    return Evaluation(
        parser.classes,
        total,
        per_image,
        stage_seconds=seconds,
        dataset=dataset,
        image_ious=ious,
        seen_images=seen,
        caveats=caveats + partial_labels_caveat(dataset.labelled_share),
    )


def _seen_in_training(record: Mapping[str, Any], dataset: Dataset) -> tuple[int | None, list[str]]:
    """The number of images that the model learned from, and a caveat if there may be any."""
    if "photos" not in record:
        doubt = (
            f"The model was trained on data that was also called {dataset.source}, and its file does not say "
            "on which images; any that it has seen flatter these scores."
        )
        return None, [doubt] * (record.get("data") == dataset.source)
    learned = learned_photos(record)
    seen = sum(photo in learned for photo in photo_hashes(dataset))
    flattery = (
        f"The model was trained on {seen:,} of these {len(dataset):,} images, so these scores flatter it; "
        "evaluate on images that it has not seen."
    )
    return seen, [flattery] * bool(seen)


def _score_images(
    parser: Parser, dataset: Dataset, options: dict[str, Any], timings: list[dict[str, float]]
) -> Generator[tuple[int, np.ndarray], None, None]:
    """Each index of this process's share, with its confusion matrix. A few go first, alone, to be timed."""

    def score(index: int, timed: bool = False) -> tuple[int, np.ndarray]:
        image = dataset.image(index)
        before = time.perf_counter()
        parse = parser.predict(image, copy=False, **options)
        if timed:
            timings.append({_WHOLE: time.perf_counter() - before, **(parse.stage_seconds or {})})
        return index, confusion_matrix(dataset.labels(index), parse.class_indices, len(parser.classes))

    share = current_group().share(range(len(dataset)))
    alone = share[:: max(1, -(-len(share) // _TIMED_IMAGES))]
    yield from (score(index, timed=True) for index in alone)
    rest = [index for index in share if index not in alone]
    yield from overlapped(score, rest, lambda index: int(dataset.sizes[index].prod()))
