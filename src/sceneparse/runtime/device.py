"""Which device and precision PyTorch uses here."""

from functools import cache

import torch

from sceneparse.core.errors import SceneParseError
from sceneparse.parallel.cores import describe_cpu

CPU = torch.device("cpu")


def choose_device(asked: str | None = None) -> torch.device:
    """The CPU or the GPU as asked, and by default the GPU if there is one."""
    if asked == "cuda" and not torch.cuda.is_available():
        raise SceneParseError("PyTorch finds no CUDA GPU; leave device out")
    if asked == "cpu" or not torch.cuda.is_available():
        return CPU
    # With its number, because other threads do not inherit this one's current GPU.
    return torch.device("cuda", torch.cuda.current_device())


@cache
def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = _has_avx512("_is_avx512_bf16_supported")
    return torch.bfloat16 if native else torch.float32


def has_fast_integers() -> bool:
    """Whether this processor multiplies 8-bit integers four times as fast as floats."""
    return _has_avx512("_is_vnni_supported")


def _has_avx512(question: str) -> bool:
    """Ask `torch.cpu` about an extension. Its functions are private, so any answer but True counts as no."""
    try:
        return torch.backends.cpu.get_cpu_capability() == "AVX512" and getattr(torch.cpu, question)() is True
    except (AttributeError, TypeError, RuntimeError):
        return False


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


def describe_device(device: torch.device) -> str:
    name = (
        torch.cuda.get_device_name(device) if device.type == "cuda" else describe_cpu(torch.get_num_threads())
    )
    return f"{name}, {str(fast_dtype(device)).removeprefix('torch.')}"
