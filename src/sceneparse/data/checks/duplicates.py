"""Finding the same photo twice, within a split or across two."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.checks.findings import Findings
from sceneparse.data.scan import THUMBNAIL_SIDE, Scan, digest_of
from sceneparse.data.source import Item
from sceneparse.data.text_files import read_bytes

# Thumbnails this well correlated are one photo, resized or saved again.
_ALIKE = 0.99
_LEAK = "the same photo in {} and {}, which flatters the score; remove it from one"


def check_duplicates(parts: Mapping[str, Sequence[Scan]], findings: Findings) -> None:
    copies = []
    for scans in parts.values():
        groups = defaultdict(list)
        for scan in scans:
            groups[scan.photo.digest, scan.photo.size].append(scan.item.image)
        copies += [f"{first} = {other}" for first, *others in groups.values() for other in others]
    findings.note("the same photo more than once", copies)
    for (name, scans), (other_name, others) in itertools.combinations(parts.items(), 2):
        by_digest = {scan.photo.digest: scan for scan in scans}
        twins = dict(_look_alikes(others, scans))
        twins |= {scan: by_digest[scan.photo.digest] for scan in others if scan.photo.digest in by_digest}
        pairs = [_pair(twin.item, scan.item) for scan, twin in twins.items()]
        findings.note(_LEAK.format(name, other_name), pairs)


def check_unread_test(train: Sequence[Scan], test: Sequence[Item], findings: Findings) -> None:
    """Find exact copies in a test split, reading only the files whose size matches a training photo's."""
    sizes = {scan.photo.file_size for scan in train}
    by_digest = {scan.photo.digest: scan.item for scan in train}
    pairs = []
    for item in test:
        with suppress(OSError, SceneParseError):  # a bad test file is for evaluation to report
            content = item.content() if callable(item.content) else None
            if item.content is None and os.stat(item.image).st_size in sizes:  # noqa: PTH116
                content = read_bytes(item.image)
            if content and (twin := by_digest.get(digest_of(content))):
                pairs.append(_pair(twin, item))
    findings.note(_LEAK.format("train", "test"), pairs)


def _pair(first: Item, second: Item) -> str:
    return first.image if first.image == second.image else f"{first.image} = {second.image}"


def _look_alikes(scans: Sequence[Scan], others: Sequence[Scan]) -> Iterator[tuple[Scan, Scan]]:
    scans, others = ([scan for scan in part if scan.photo.thumbnail] for part in (scans, others))
    for other_start in range(0, len(others), 2048):
        block = _unit_vectors(others[other_start : other_start + 2048])
        for start in range(0, len(scans), 256):
            similarity = _unit_vectors(scans[start : start + 256]) @ block.T
            for row in np.flatnonzero(similarity.max(axis=1) > _ALIKE):
                yield scans[start + row], others[other_start + similarity[row].argmax()]


def _unit_vectors(scans: Sequence[Scan]) -> np.ndarray:
    """Thumbnails without each row's mean, since any two horizons are alike. Flat ones match nothing."""
    flat = np.frombuffer(b"".join(scan.photo.thumbnail for scan in scans), np.uint8).astype(np.float32)
    grids = flat.reshape(len(scans), THUMBNAIL_SIDE, THUMBNAIL_SIDE)
    vectors = (grids - grids.mean(axis=2, keepdims=True)).reshape(len(scans), -1)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 2 * THUMBNAIL_SIDE)
