"""What tiepoint can run on here."""

from dataclasses import dataclass

from . import _core


@dataclass(frozen=True)
class Gpu:
    """A CUDA device. Its compute capability is 90 for 9.0."""

    name: str
    compute_capability: int
    memory_bytes: int


@dataclass(frozen=True)
class Machine:
    """The processor's vector instructions and threads, and the GPUs or why there is none."""

    vector_instructions: str
    threads: int
    gpus: tuple[Gpu, ...]
    why_no_gpu: str


def machine() -> Machine:
    """Describe this machine. `gpus[n]` is the device "cuda:n"."""
    vector_instructions, threads, gpus, why_no_gpu = _core.machine()
    return Machine(vector_instructions, threads, tuple(Gpu(*gpu) for gpu in gpus), why_no_gpu)
