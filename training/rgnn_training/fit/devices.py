"""Where torch runs: on which device, and on how many threads."""

import shlex
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from threadpoolctl import threadpool_limits

from rgnn.errors import InvalidInputError

THREADS = 2
"""Two gradients add up to the same bits in either order. With more, a seed would not repeat."""

T = TypeVar("T")

# The threads are kept between steps, because a new one has to ask the system for its memory anew.
_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="rgnn-fit")

# On a GPU, torch-geometric advises a package that has to be compiled for each version of torch.
warnings.filterwarnings("ignore", message=".*can be accelerated via the 'torch-scatter' package")


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        advice = _advice_on_unseen_gpu() or "Use cpu, or auto."
        raise InvalidInputError("device", f"is {name}, but torch finds no such GPU. {advice}")
    return device


def describe_device(name: str) -> str:
    """Where a training will run. Whoever asked for the CPU gets no advice about a GPU."""
    device = choose_device(name)
    if device.type == "cuda":
        return f"Training on {device} ({torch.cuda.get_device_name(device)})"
    advice = _advice_on_unseen_gpu() if name == "auto" else None
    return f"Training on the CPU. {advice}" if advice else "Training on the CPU"


def _advice_on_unseen_gpu() -> str | None:
    if torch.cuda.is_available() or not _has_nvidia_gpu():
        return None
    if torch.version.cuda:
        return (
            "This machine has an NVIDIA GPU that torch cannot use. Check CUDA_VISIBLE_DEVICES, "
            f"and that `nvidia-smi` shows CUDA {torch.version.cuda} or later."
        )
    # With two equals signs, pip would be content with the CPU build of the same release.
    release = f"torch==={torch.__version__.partition('+')[0]}"
    return (
        "This machine has an NVIDIA GPU, but torch was built without CUDA. Get the CUDA build "
        f"with `{shlex.join([sys.executable, '-m', 'pip', 'install', release])}`, "
        "or build the training image with an empty TORCH_INDEX."
    )


def _has_nvidia_gpu() -> bool:
    """The driver's own tool is also there under WSL, and in a container that was given a GPU."""
    try:
        listed = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return listed.stdout.startswith(b"GPU ")


@contextmanager
def without_library_threads() -> Iterator[None]:
    """Turn off the threads of torch and of BLAS, in favour of `in_threads`.

    They wait for each other in every small operation, so beside a busy service they are several
    times slower than one thread.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)


def in_threads(work: Callable[..., T], *arguments: Iterable[Any]) -> Iterator[T]:
    """Like `map`. The calls run side by side, since torch and NumPy release Python's lock."""
    return _pool.map(work, *arguments)
