"""One run of `predict`: check first that nothing can be lost, then finish every file that can be read."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from sceneparse.batch.destination import check_destination, reserved
from sceneparse.batch.inputs import find_inputs, name_apart
from sceneparse.batch.layout import AREAS, CLASSES, COCO, Extras, Input
from sceneparse.batch.manifest import Manifest
from sceneparse.batch.photos import Labelled, label_photo, pixels_in
from sceneparse.core.errors import SceneParseError, require
from sceneparse.core.files import WriteError, naming
from sceneparse.core.hashing import digest
from sceneparse.core.progress import Progress
from sceneparse.core.text import count, some
from sceneparse.model.parser import Parser
from sceneparse.outputs.areas import AreaTable
from sceneparse.outputs.coco import CocoFile
from sceneparse.outputs.masks import write_classes
from sceneparse.parallel.overlap import overlapped
from sceneparse.parallel.process_group import ProcessGroup, current_group

# A file's result; what is wrong with it; or a full disk, which every process must learn of, and stop.
_Outcome = Labelled | str | WriteError


@dataclass
class Summary:
    labelled: int = 0  # files, the resumed ones included
    resumed: int = 0
    failures: list[str] = field(default_factory=list)  # a line each, which names the file


def predict_files(
    parser: Parser,
    inputs: Iterable[str | PathLike[str]],
    out: str | PathLike[str],
    extras: Extras | None = None,
    *,
    quiet: bool = True,
    **options: Any,
) -> Summary:
    """Label images, videos and folders of them into `out`. `options` go to `Parser.predict`.

    What an earlier run made from the same file, model and options is kept. A bad file does not stop the
    rest; it is in the summary's `failures`. A full disk does. If another run is writing to `out`, this waits.
    """
    options = {name: value for name, value in options.items() if value is not None}
    fingerprint = parser.fingerprint(options)[:16]
    progress = current_group().progress(quiet=quiet)
    summary, extras = Summary(), extras or Extras()
    found, masks = find_inputs(map(Path, inputs), partial(_fail, summary, progress))
    current_group().check_same(
        digest(fingerprint, extras, [each.file_name for each in found]), "files, models or options"
    )
    if masks:
        progress.say(
            f"Passed over {count(len(masks), 'mask')} of a data set ({some(masks, 2)}); "
            "to label masks, give their folder or the files themselves."
        )
    if found:
        if options:  # a wrong one is said once, and not for every file
            parser.predict(np.zeros((8, 8, 3), np.uint8), **options)
        with reserved(Path(out), progress):
            _FolderRun(parser, options, extras, Manifest(Path(out), fingerprint), progress, summary).label(
                found
            )
    return summary


def _fail(summary: Summary, progress: Progress, message: str) -> None:
    summary.failures.append(message)
    progress.say(f"Error: {message}")


@dataclass
class _FolderRun:
    parser: Parser
    options: dict[str, Any]
    extras: Extras
    manifest: Manifest
    progress: Progress
    summary: Summary
    group: ProcessGroup = field(default_factory=current_group)
    _handled: int = 0  # files, good or bad

    def label(self, found: Sequence[Input]) -> None:
        inputs = name_apart(found, self.manifest.earlier_inputs())
        check_destination(self.manifest, inputs, self.extras)
        for before, after in zip(found, inputs, strict=True):
            if before != after:
                self.progress.say(
                    f"{after.path}: another file has the name {before.name}, so this is {after.name}"
                )
        self.group.gather(None)  # nobody writes while another still checks the folder

        classes, extras, leads = self.parser.classes, self.extras, self.group.leads
        if leads:
            with self.manifest.writing(CLASSES) as path:
                write_classes(path, classes)
        started = time.monotonic()
        with ExitStack() as stack:
            areas = (
                AreaTable(stack.enter_context(self._text(AREAS)), classes) if leads and extras.areas else None
            )
            coco = CocoFile(stack.enter_context(self._text(COCO)), classes) if leads and extras.coco else None
            bar = stack.enter_context(self.progress.bar("Labelling"))

            def show(part: float = 0) -> None:
                if done := self._handled + part:
                    bar(done / len(inputs), time.monotonic() - started)

            photos, videos = ([each for each in inputs if each.is_video == kind] for kind in (False, True))
            own_photos = stack.enter_context(
                closing(overlapped(self._attempt, self.group.share(photos), pixels_in))
            )
            own_videos = (self._attempt(video, show) for video in self.group.share(videos))
            outcomes = chain(self.group.merged(own_photos), self.group.merged(own_videos, at_once=1))
            for each, outcome in zip(photos + videos, outcomes, strict=True):
                self._record(each, outcome, areas, coco)
                show()
            if coco:
                coco.finish()
        self._say_what_was_left()

    def _attempt(self, each: Input, show: Callable[[float], None] = lambda _: None) -> _Outcome:
        try:
            if not each.is_video:
                return label_photo(each, self.parser, self.options, self.extras, self.manifest)
            require("av", extra="video", purpose=f"{each.path}: video")
            from sceneparse.batch.videos import label_video

            return label_video(each, self.parser, self.options, self.extras, self.manifest, show)
        except WriteError as error:
            return error if error.disk_is_full else str(error)
        except SceneParseError as error:
            return str(error)
        except OSError as error:
            return f"{each.path}: cannot be finished into {self.manifest.folder} ({error.strerror or error})"

    def _record(self, each: Input, outcome: _Outcome, areas: AreaTable | None, coco: CocoFile | None) -> None:
        self._handled += 1
        if isinstance(outcome, WriteError):
            raise outcome
        if isinstance(outcome, str):
            _fail(self.summary, self.progress, outcome)
            return
        self.summary.labelled += 1
        self.summary.resumed += outcome.resumed
        if areas:
            with naming(self.manifest.folder / AREAS):  # the COCO file is open too, and would get the blame
                for frame, counts in enumerate(outcome.counts):
                    areas.add(each.file_name, counts, frame if each.is_video else None)
        if coco and outcome.polygons:
            coco.add(each.copy_name, outcome.size, outcome.polygons)

    @contextmanager
    def _text(self, file: str) -> Iterator[TextIO]:
        with self.manifest.writing(file) as path, path.open("w", -1, "utf-8", "replace", "") as text:
            yield text

    def _say_what_was_left(self) -> None:
        out = self.manifest.folder
        left = self.group.gather((self.manifest.edited, set(self.manifest.stale())))
        if edited := sorted(file for files, _ in left for file in files):
            self.progress.say(
                f"Kept {count(len(edited), 'file')} in {out} that you have changed: {some(edited, 3)}"
            )
        if stale := sorted(set.intersection(*(files for _, files in left))):
            self.progress.say(
                f"{out} also holds {count(len(stale), 'file')} from another model or other options, "
                f"which this run did not replace: {some(stale, 3)}"
            )
