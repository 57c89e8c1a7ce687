"""Checks that look across the masks of a set."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sceneparse.core.text import count, some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.dataset import Dataset
from sceneparse.data.labels.legend import Legend
from sceneparse.data.labels.masks import Value
from sceneparse.data.scan import Scan

_BLENDED = "export the masks without anti-aliasing, and resize them only by nearest neighbour"


def check_values(scans: Sequence[Scan], legend: Legend, findings: Findings, class_file: str | None) -> None:
    """Report values and names that no class has. `class_file` is one that the user did not name."""
    files: dict[Value, list[str]] = defaultdict(list)
    pixels: Counter[Value] = Counter()
    for scan in scans:
        for value, number in zip(legend.encoding.values(scan), scan.counts, strict=True):
            if value not in legend.class_indices:
                files[value].append(scan.item.labels)
                pixels[value] += number

    def report(text: str, values: Sequence[Value]) -> None:
        origin = f" (the class file is {class_file}; --classes names another)" if class_file else ""
        findings.problem(text + origin, _unique([file for value in values for file in files[value]]))

    unknown: list[Value] = [value for value, _ in pixels.most_common() if not isinstance(value, str)]
    if legend.encoding.by == "color" and not legend.encoding.listed:
        report(
            f"has colours ({some(unknown)}), and the class file gives none; write it as NAME R G B", unknown
        )
    elif len(unknown) > 5:
        kind = "colours" if legend.encoding.by == "color" else "values"
        form = "NAME R G B" if legend.encoding.by == "color" else "ID NAME"
        report(
            f"no class has the {kind} {some(unknown)}; add them to the class file as {form}, "
            f"or if they are blended edges, {_BLENDED}",
            unknown,
        )
    else:
        for value in unknown:
            report(_unknown(value, pixels[value], legend), [value])
    for name in (value for value, _ in pixels.most_common() if isinstance(value, str)):
        report(_unknown(name, pixels[name], legend), [name])


def _unknown(value: Value, pixels: int, legend: Legend) -> str:
    if isinstance(value, str) and not legend.named:
        return (
            f"the label '{value}' is none of the masks' classes ({some(c.name for c in legend.classes)}); "
            "add a class file that gives the masks' values the names that the shapes use"
        )
    if isinstance(value, str):
        return f"the label '{value}' is not in the class file; add it there, or correct its spelling"
    size = count(pixels, "pixel")
    if isinstance(value, tuple):
        rgb = " ".join(map(str, value))
        return f"no class has the colour {value} ({size}); add 'NAME {rgb}' or 'void {rgb}' to the class file"
    ids = [scene_class.id for scene_class in legend.classes]
    if value == len(ids) and ids == list(range(len(ids))):
        return (
            f"no class has the value {value} ({size}), since the classes count from 0 to {ids[-1]}; if the "
            "masks count from 1, put 'background' or 'void' first in the class file; if not, add a class"
        )
    return (
        f"no class has the value {value} ({size}); the ids are {some(ids, 10)}; "
        f"write the class file as ID NAME, with '{value} NAME' or '{value} void'"
    )


def check_blends(scans: Sequence[Scan], legend: Legend, findings: Findings) -> None:
    """Where classes are found from the masks, keep smoothed edges from becoming classes."""
    totals: Counter[Value] = Counter()
    between: Counter[Value] = Counter()
    for scan in scans:
        for value, total, blended in zip(
            legend.encoding.values(scan), scan.counts, scan.between, strict=False
        ):
            totals[value] += total
            between[value] += blended
    blends = {value: total for value, total in totals.most_common() if between[value] > 0.7 * total}
    if sum(blends.values()) < 0.5 * totals.total():
        findings.problem(
            f"the values {some(blends)} occur only along edges, as blends of their neighbours; {_BLENDED}, "
            "or if they are classes, list every class in a class file",
            [
                scan.item.labels
                for scan in scans
                if not blends.keys().isdisjoint(legend.encoding.values(scan))
            ],
        )


def check_rotation(scans: Sequence[Scan], findings: Findings) -> None:
    """A mask's size shows which way up it was drawn only when the photo's rotation swaps its sides."""
    turned = [scan.item.labels for scan in scans if scan.turned]
    unsure = [
        scan.item.image
        for scan in scans
        if scan.photo.orientation > 1 and (scan.photo.orientation < 5 or len(set(scan.photo.size)) == 1)
    ]
    findings.note("labelled without the photo's EXIF rotation, so turned with it", turned)
    if turned:
        findings.problem(
            f"has an EXIF rotation that its labels may ignore, as {turned[0]} does; "
            "save the photo the way up that its labels are, without the rotation tag",
            unsure,
        )
    else:
        findings.note("has an EXIF rotation; its labels are taken to match it as a viewer shows it", unsure)


def check_coverage(data: Dataset, findings: Findings, *, training: bool) -> None:
    """Report images and classes without pixels."""
    counts = data.pixel_counts
    used = [c.name for c, total in zip(data.classes, counts.sum(axis=0), strict=True) if total]
    if not used:
        findings.problem(f"{data.source}: no pixel has a class; the labels are empty or all unlabelled")
        return
    empty = [scan.item.image for scan, row in zip(data.scans, counts, strict=True) if not row.any()]
    findings.note("no labelled pixel", empty)
    if training and len(used) == 1:
        findings.problem(
            f"{data.source}: every labelled pixel is '{used[0]}', and a model needs two classes to tell "
            "apart; label another, or name in a class file the value that is now unlabelled"
        )
    if training:
        unused = [f"'{c.name}'" for c in data.classes if c.name not in used]
        findings.note("no pixels of this class to learn from", unused)


def _unique(files: list[str]) -> list[str]:
    return list(dict.fromkeys(files))
