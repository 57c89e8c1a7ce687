from disks import files_limited_to

from sceneparse.core.kernels import kernel


def test_a_kernel_runs_though_its_compiled_code_cannot_be_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    @kernel
    def double(number):
        return 2 * number

    with files_limited_to(10):
        assert double(4) == 8
