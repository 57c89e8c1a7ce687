"""Our own two methods, shown under each paper's table. They start from pre-trained weights."""

from sceneparse.experiments.lab import Lab, Recipe, Row

_ACCURATE_SECONDS = {"stanford": 300, "siftflow": 900, "camvid": 600, "daimler": 600}
_FAST_STEPS = {"stanford": 6000, "siftflow": 6000, "camvid": 2000, "daimler": 2000}


def pretrained_rows(lab: Lab, name: str) -> list[Row]:
    if lab.sets.quick:  # which must work without a download
        return []
    return [
        Row("accurate, pre-trained", Recipe("accurate", time=_ACCURATE_SECONDS[name], validation=0.1)),
        Row("fast, pre-trained", Recipe("fast", _FAST_STEPS[name])),
    ]
