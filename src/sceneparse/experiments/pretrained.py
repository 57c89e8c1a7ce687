"""Our own two methods, shown under each paper's table. They start from pre-trained weights."""

from sceneparse.experiments.runner import ExperimentRecipe, ExperimentRunner, Row

_ACCURATE_SECONDS = {"stanford": 300, "siftflow": 900, "camvid": 600, "daimler": 600}
_BUNDLED = {"stanford": "stanford-fast", "siftflow": "outdoor"}
_FAST = {
    "stanford": ExperimentRecipe("fast", 7000, {"context": False}),
    "siftflow": ExperimentRecipe("fast", 6000),
    "camvid": ExperimentRecipe("fast", 800),
    "daimler": ExperimentRecipe("fast", 800),
}


def pretrained_rows(runner: ExperimentRunner, name: str) -> list[Row]:
    if runner.sets.quick:  # which must work without a download
        return []
    return [
        Row(
            "accurate, pre-trained",
            ExperimentRecipe("accurate", time=_ACCURATE_SECONDS[name], validation=0.1),
        ),
        Row("fast, pre-trained", _FAST[name], bundled=_BUNDLED.get(name, "")),
    ]
