"""Runs a network through PyTorch: the parts that see pixels on the GPU if there is one."""

import os
from collections.abc import Collection
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import nn

from sceneparse.nets.multiscale import MultiScaleCNN
from sceneparse.nets.optimised.int8 import Int8Conv, int8_works
from sceneparse.nets.optimised.toom_cook import ToomCookConv
from sceneparse.parallel.threads import cores_per_call
from sceneparse.runtime.batching import Arrays, Batcher
from sceneparse.runtime.device import CPU, fast_dtype, has_fast_integers, mixed_precision

_HEAVY_PARTS = ("features", "refiner", "labeller")

if hasattr(os, "register_at_fork"):
    # In a forked worker, OpenMP would wait for ever for its parent's threads.
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class TorchRuntime:
    def __init__(self, network: nn.ModuleDict, heavy: Collection[str], device: torch.device = CPU) -> None:
        """Takes `network` over. The `heavy` parts run on `device`, in bfloat16 where that is faster.

        The others are many small steps, each of which would cost more to send than to compute.
        """
        self._network = network.eval()
        self._heavy = heavy
        self._device = device
        self._batcher = None if device == CPU else Batcher()
        for part, module in network.items():
            module.to(device if part in heavy else CPU)
            for layer in module.modules() if part in heavy else ():
                # Cast once here, or mixed precision would cast the weights for every image.
                if isinstance(layer, nn.Linear | nn.Conv2d):
                    layer.to(fast_dtype(device))

    def run(self, part: str, *inputs: np.ndarray, **options: Any) -> list[np.ndarray]:
        if self._batcher and part in self._heavy:
            return self._batcher.run((part, *options.items()), partial(self._run, part, options), inputs)
        return self._run(part, options, inputs)

    def _run(self, part: str, options: dict[str, Any], inputs: Arrays) -> list[np.ndarray]:
        device = self._device if part in self._heavy else CPU
        tensors = [
            torch.from_numpy(np.require(array, requirements=["C", "W"])).to(device) for array in inputs
        ]
        cores = cores_per_call()
        with (
            torch.inference_mode(),
            mixed_precision(device) if part in self._heavy else nullcontext(),
            # Unlike `torch.set_num_threads`, this holds for the calling thread alone.
            _openmp().limit(limits=cores) if cores < torch.get_num_threads() else nullcontext(),
        ):
            outputs = self._network[part](*tensors, **options)
            return [
                each.float().cpu().numpy() for each in (outputs if isinstance(outputs, list) else [outputs])
            ]


def torch_runtime(network: nn.ModuleDict, device: torch.device) -> TorchRuntime:
    """Takes `network` over, and makes it as fast as the device allows."""
    for part in network.values():
        if isinstance(part, MultiScaleCNN) and device == CPU:
            part.replace_wide_layers(Int8Conv if has_fast_integers() and int8_works() else ToomCookConv)
    return TorchRuntime(network, _HEAVY_PARTS, device)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """Arrays for the model file. Matrices go as float16, which halves it and is finer than bfloat16."""
    state = network.state_dict()
    return {
        name: (value.half() if value.ndim > 1 else value).cpu().numpy().copy()
        for name, value in state.items()
    }


def load_weights(network: nn.Module, weights: dict[str, np.ndarray]) -> None:
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
