"""Runs a network's ONNX graphs on the CPU, without PyTorch."""

import ctypes
import os
from typing import Any
from weakref import WeakSet

import numpy as np
import onnxruntime

from sceneparse.parallel.threads import cores_per_call

onnxruntime.disable_telemetry_events()
_MOST_THREADS = 4  # the small networks gain nothing from more
_open: WeakSet[onnxruntime.InferenceSession] = WeakSet()


class OnnxRuntime:
    def __init__(self, graphs: dict[str, bytes]) -> None:
        self._graphs = graphs
        # A session's threads are fixed, so a part has one for each share of the cores that it has had.
        self._sessions: dict[tuple[str, int], tuple[onnxruntime.InferenceSession, list[str]]] = {}

    def run(self, part: str, *inputs: np.ndarray, **options: Any) -> list[np.ndarray]:
        assert not options, "a graph's options are fixed when it is exported"
        key = (part, min(cores_per_call(), _MOST_THREADS) if part == "features" else 1)
        if key not in self._sessions:
            session = _session(self._graphs[part], key[1])
            self._sessions[key] = session, [each.name for each in session.get_inputs()]
        session, names = self._sessions[key]
        # The exporter drops a last input that the graph does not use.
        return session.run(None, dict(zip(names, inputs, strict=False)))


def _session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    _open.add(session)
    return session


def _never_close_inherited_sessions() -> None:
    """Closing one waits for its threads, which a forked worker does not have."""
    for session in _open:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_close_inherited_sessions)
