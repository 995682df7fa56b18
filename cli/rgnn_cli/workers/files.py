"""The files through which processes on one machine pass values, in a private temporary folder."""

import fcntl
import mmap
import os
import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from loky.backend import resource_tracker

from rgnn_cli.workers.errors import WorkersError

PREFIX = "rgnn-parts-"

_ALIGNMENT = 64
_MIN_MAPPED = 1 << 18  # A smaller array is read, since each mapped file holds a descriptor.


@contextmanager
def private_folder() -> Iterator[Path]:
    """It holds the words of reviews, so it must not outlast this process, however that ends."""
    _remove_abandoned()
    with ExitStack() as stack:
        name = tempfile.mkdtemp(prefix=PREFIX)
        # The tracker is a process that removes the folder if this one is killed.
        resource_tracker.register(name, "folder")
        stack.callback(resource_tracker.unregister, name, "folder")
        stack.callback(shutil.rmtree, name, ignore_errors=True)
        stack.enter_context(_locked(Path(name)))
        yield Path(name)


def write(path: Path, content: bytes) -> None:
    with _writing(path) as file:
        file.write(content)


def save(path: Path, value: object) -> None:
    """Large arrays lie after the pickle, where `load` can map them."""
    arrays: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        if not (small := buffer.raw().nbytes < _MIN_MAPPED):
            arrays.append(buffer.raw())
        return small

    pickled = pickle.dumps(value, protocol=5, buffer_callback=stays_inside)
    with _writing(path) as file:
        pickle.dump((pickled, [array.nbytes for array in arrays]), file)
        for array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(array)


def load(path: Path) -> Any:
    """A task pays only for the pages of an array that it reads, and workers share those."""
    arrays = []
    with path.open("rb") as file:
        pickled, sizes = pickle.load(file)
        if sizes:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
            end = file.tell()
            for size in sizes:
                start = end + -end % _ALIGNMENT
                end = start + size
                arrays.append(mapped[start:end])
    return pickle.loads(pickled, buffers=arrays)


@contextmanager
def _writing(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("wb") as file:
            yield file
    except OSError as error:
        raise WorkersError(
            f"cannot keep the analysed reviews in {path.parent.parent} ({error.strerror}); "
            "free space there, or name another folder with TMPDIR"
        ) from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove_abandoned() -> None:
    """A folder stays when the tracker is killed too, as it is with a whole container."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # It is in use, or it is another user's.
            if any(folder.iterdir()):  # An empty one may be about to be locked.
                with _locked(folder):
                    shutil.rmtree(folder)
