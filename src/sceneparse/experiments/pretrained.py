"""Our own two methods, shown under each paper's table. They start from pre-trained weights."""

from sceneparse.experiments.lab import Lab, Recipe, Row

_ACCURATE_SECONDS = {"stanford": 300, "siftflow": 900, "camvid": 600, "daimler": 600}
_BUNDLED = {"stanford": "stanford-fast", "siftflow": "outdoor"}
_FAST = {
    "stanford": Recipe("fast", 7000, {"context": False}),
    "siftflow": Recipe("fast", 6000),
    "camvid": Recipe("fast", 800),
    "daimler": Recipe("fast", 800),
}


def pretrained_rows(lab: Lab, name: str) -> list[Row]:
    if lab.sets.quick:  # which must work without a download
        return []
    return [
        Row("accurate, pre-trained", Recipe("accurate", time=_ACCURATE_SECONDS[name], validation=0.1)),
        Row("fast, pre-trained", _FAST[name], bundled=_BUNDLED.get(name, "")),
    ]
