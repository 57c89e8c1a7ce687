"""The multi-scale CNN beside plain float32 PyTorch, and the trees' share of TM-RCPN's time.

Each instruction set runs in a process of its own, as `python benchmarks/paper_cnn.py`.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from measuring import in_turns
from public_data import open_split
from workloads import Workload

import sceneparse
from sceneparse.experiments.tables import markdown
from sceneparse.methods.pipelines import predictor_on
from sceneparse.model.runtimes import stored_network
from sceneparse.runtime.device import CPU
from sceneparse.runtime.pytorch import TorchRuntime, torch_runtime

_INSTRUCTIONS = {
    "all that this processor has": {},
    "AVX2 alone: no bfloat16 or VNNI": {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"},
}


def run(scratch: Path, everything: bool) -> Iterator[str]:
    rows = []
    for name, limits in _INSTRUCTIONS.items():
        printed = subprocess.check_output([sys.executable, __file__], env=os.environ | limits, text=True)
        plain, ours = map(float, printed.split())
        rows.append([name, f"{1000 * plain:.1f}", f"{1000 * ours:.1f}", f"{plain / ours:.1f}"])
    yield "The CNN at three scales, on 256 × 256."
    yield markdown(["instructions", "float32, channels last, ms", "ours, ms", "times as fast"], rows)
    yield _score_change()
    yield "TM-RCPN at 1024 × 400 with 800 superpixels."
    rows = [_tree_share("siftflow-pn-rcpn"), _tree_share("stanford-pn-rcpn")]
    yield markdown(["scales", "trees", "ms", "stages, ms", "trees and MRF"], rows)


def forward_seconds() -> tuple[float, float]:
    parser, image = sceneparse.load("siftflow-pn-rcpn"), Workload().example(0)[0][None]
    network = stored_network(parser.model, parser.settings).to(memory_format=torch.channels_last)
    runtimes = {"plain": TorchRuntime(deepcopy(network), heavy=()), "ours": torch_runtime(network, CPU)}
    works = {
        name: lambda runtime=runtime: runtime.run("features", image) for name, runtime in runtimes.items()
    }
    return tuple(in_turns(works, rounds=30, rest=0).values())


def _score_change() -> str:
    ours, test = sceneparse.load("stanford-pn-rcpn", device="cpu"), open_split("stanford", "test")
    runtime = TorchRuntime(stored_network(ours.model, ours.settings), heavy=())
    plain = sceneparse.Parser(ours.model, predictor_on(runtime, ours.settings))
    after, before = (sceneparse.evaluate(parser, test).headline() for parser in (ours, plain))
    changes = " / ".join(f"{100 * (after[name] - before[name]):+.2f}" for name in after)
    return f"`stanford-pn-rcpn`'s scores differ from float32's by {changes}."


def _tree_share(name: str) -> list[str]:
    model, load = sceneparse.load(name).model, Workload((400, 1024))
    changes = {"superpixels": 800, "working_pixels": 400 * 1024, "decode": "mrf"}
    parser = sceneparse.Parser(replace(model, settings=model.settings | changes))
    timings = [parser.predict(load.example(number)[0]).stage_seconds for number in range(9)][1:]
    stages = {stage: np.median([each[stage] for each in timings]) for stage in timings[0]}
    whole = sum(stages.values())
    return [
        str(model.settings["scales"]),
        str(model.settings["test_trees"]),
        f"{1000 * whole:.0f}",
        ", ".join(f"{stage} {1000 * each:.0f}" for stage, each in stages.items() if each >= 5e-4),
        f"{(stages['head'] + stages['mrf']) / whole:.0%}",
    ]


if __name__ == "__main__":
    print(*forward_seconds())
