"""Runs a network's ONNX graphs on the CPU, without PyTorch."""

import ctypes
import os
from typing import Any
from weakref import WeakSet

import numpy as np
import onnxruntime

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import printable
from sceneparse.parallel.threads import cores_per_call
from sceneparse.runtime.onnx_check import check_graph

onnxruntime.disable_telemetry_events()
_MOST_THREADS = 4  # the small networks gain nothing from more
_open: WeakSet[onnxruntime.InferenceSession] = WeakSet()


class OnnxRuntime:
    def __init__(self, graphs: dict[str, bytes]) -> None:
        """Checks and opens every graph, so that a fault shows now."""
        self._graphs = graphs
        # A session's threads are fixed, so a part has one for each share of the cores that it has had.
        self._sessions: dict[tuple[str, int], tuple[onnxruntime.InferenceSession, list[str]]] = {}
        for part, graph in graphs.items():
            check_graph(part, graph)
            self._session(part)

    def run(self, part: str, *inputs: np.ndarray, **options: Any) -> list[np.ndarray]:
        assert not options, "a graph's options are fixed when it is exported"
        session, names = self._session(part)
        try:
            # The exporter drops a last input that the graph does not use.
            return session.run(None, dict(zip(names, inputs, strict=False)))
        except Exception as error:  # ONNX Runtime's errors share no other base class.
            raise SceneParseError(f"the model's graph '{part}' failed ({_cause(error)})") from error

    def _session(self, part: str) -> tuple[onnxruntime.InferenceSession, list[str]]:
        key = (part, min(cores_per_call(), _MOST_THREADS) if part == "features" else 1)
        if key not in self._sessions:
            try:
                session = _new_session(self._graphs[part], key[1])
            except Exception as error:
                raise SceneParseError(
                    f"damaged: its graph '{printable(part)}' does not open ({_cause(error)}); "
                    "copy or train it again"
                ) from error
            self._sessions[key] = session, [each.name for each in session.get_inputs()]
        return self._sessions[key]


def _cause(error: Exception) -> str:
    return printable(str(error).partition("\n")[0])[:200]


def _new_session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    # Or bytes that also look like ONNX Runtime's own format would be read as that, unchecked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    _open.add(session)
    return session


def _never_close_inherited_sessions() -> None:
    """Closing one waits for its threads, which a forked worker does not have."""
    for session in _open:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_never_close_inherited_sessions)
