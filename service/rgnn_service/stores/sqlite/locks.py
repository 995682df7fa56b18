"""The lock that rgnn's processes hold to write or checkpoint a SQLite file.

Up to SQLite 3.51.2, a checkpoint that races another connection's write can lose commits
(sqlite.org/wal.html, "The WAL-Reset Bug"). SQLite's own locks allow that race, and a commit may
start a checkpoint by itself, so every write and every checkpoint takes this lock first.
"""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class WriteLock:
    """It has its own file, since closing a descriptor of the database drops SQLite's locks."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.path = path
        self._timeout = timeout
        self._threads = threading.Lock()  # Our own threads queue here, and need not poll.

    @contextmanager
    def held(self) -> Iterator[None]:
        """Raises TimeoutError if others keep it for too long. A holder's death frees it."""
        deadline = time.monotonic() + self._timeout
        if not self._threads.acquire(timeout=self._timeout):
            raise TimeoutError
        try:
            # The file is opened each time, since it may have been removed along with the database.
            descriptor = os.open(self.path, os.O_RDONLY | os.O_CREAT, 0o644)
            try:
                while not try_lock(descriptor):
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    time.sleep(0.001)
                yield
            finally:
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # A forked child may share the descriptor.
                os.close(descriptor)
        finally:
            self._threads.release()


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
