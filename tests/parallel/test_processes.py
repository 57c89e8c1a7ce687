"""A forked worker, an install that nobody may write to, and what a process leaves behind."""

import os
import subprocess
import sys

import pytest

FORKING = """
import multiprocessing, os, sys
import numpy as np, sceneparse
image = np.random.default_rng(0).integers(256, size=(96, 128, 3), dtype=np.uint8)
parser = sceneparse.load(sys.argv[1], device="cpu")
expected = parser.predict(image).labels

def agrees(loads_its_own):
    own = sceneparse.load(sys.argv[1], device="cpu") if loads_its_own else parser
    return np.array_equal(own.predict(image).labels, expected)

with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(agrees, [False, True]) == [True, True]
if not os.fork():  # this one also runs every destructor on its way out
    sys.exit(not agrees(False))
sys.exit(os.wait()[1] != 0)
"""

# Root may write anywhere, so files stand where Numba would make its folders.
UNWRITABLE = """
import logging, sceneparse
sceneparse.__path__.append(".")
from sceneparse import looped
logging.basicConfig(level="INFO")
assert looped.twice(4) == 8
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
@pytest.mark.parametrize("name", ["stanford-fast", "stanford-pn-rcpn"])
def test_a_forked_worker_gives_its_parents_answer(name):
    threaded = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", FORKING, name], check=True, timeout=60, env=threaded)


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is found in Linux's way")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_compile_in_a_read_only_install_and_say_so(tmp_path, home_is_writable):
    (tmp_path / "looped.py").write_text(
        "from sceneparse.core.kernels import kernel\n@kernel\ndef twice(n): return 2 * n"
    )
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").mkdir() if home_is_writable else (tmp_path / "home").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    first, second = (
        subprocess.run(
            [sys.executable, "-c", UNWRITABLE], cwd=tmp_path, env=environment, check=True, capture_output=True
        ).stderr
        for _ in range(2)
    )
    assert b"Compiling kernels" in first
    assert second == b"" if home_is_writable else b"NUMBA_CACHE_DIR" in second


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    script = "import sceneparse, numpy; sceneparse.load().predict(numpy.zeros((9, 9, 3), 'uint8'))"
    subprocess.run([sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not [
        path for path in tmp_path.rglob("*") if "onnxruntime" in path.as_posix().removeprefix(str(tmp_path))
    ]
