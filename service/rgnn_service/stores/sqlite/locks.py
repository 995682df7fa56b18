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

_POLL = 0.001
# A writer that yields leaves a gap before each of its turns, and seldom tries for a lock that is
# taken. So another writer soon gets in, however many of them there are.
GAP, _YIELDING_POLL = 2 * _POLL, 25 * _POLL


class WriteLock:
    """It has its own file, since closing a descriptor of the database drops SQLite's locks."""

    def __init__(self, path: Path, timeout: float, *, yields: bool) -> None:
        self.path = path
        self._timeout, self._yields = timeout, yields
        self._threads = threading.Lock()  # Our own threads queue here, and need not poll.

    @contextmanager
    def held(self) -> Iterator[None]:
        """Raises TimeoutError if others keep it for too long. A holder's death frees it."""
        if self._yields:
            time.sleep(GAP)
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
                    time.sleep(_YIELDING_POLL if self._yields else _POLL)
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
