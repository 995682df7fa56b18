"""Tasks for the workers' tests. A worker imports this module, so it loads little."""

import os
import resource
import signal
import sys
import time

import numpy as np

from rgnn.errors import InvalidInputError


def same(*arguments):
    return arguments


def after(first, own, value):
    """Waits for the task that makes `first`, but not for ever: both may get the same worker."""
    deadline = time.monotonic() + 10
    while first and not first.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    own.touch()
    return value


def pieces(start, count, size):
    return start, [{"numbers": np.full(size, start + k), "name": str(k)} for k in range(count)]


def total(one, several, factor):
    return sum(int(piece["numbers"].sum()) for piece in [one, *several]) * factor["by"]


def refuse(user):
    raise InvalidInputError("user", f"is {user}")


def read_store(store):
    return store.setting("colour"), os.getpid(), id(store)


def die_once(marker, value):
    if not marker.exists():
        marker.touch()
        die()
    return value


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def kill(process):
    os.kill(process, signal.SIGKILL)


def hang(marker):
    marker.touch()
    time.sleep(600)


def overfill():
    """From here on, no file of this process grows past a kilobyte."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))
    return None, [bytes(10_000)]


def surroundings():
    return os.getpid(), os.environ["OPENBLAS_NUM_THREADS"], "torch" in sys.modules


def count_known(dask_worker):
    return len(dask_worker.state.tasks)
