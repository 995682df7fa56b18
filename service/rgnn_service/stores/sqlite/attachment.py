"""A process's connections to the file that lay at the store's path when it looked.

SQLite finds a database's write-ahead log by name. If the database is replaced while it is open, the
old log would be replayed into the new file and ruin it. So the lock file notes whose log it is, and
each process that uses the log holds a shared lock on it. A log that is in use, but for another
file, is removed before anybody reads the new one.
"""

import fcntl
import os
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rgnn_service.stores.sqlite.locks import WriteLock, try_lock

_PAGES_HELD = 10_000  # SQLite takes any multiple of 256 for "no limit".
"""A transaction keeps this many changed pages in memory, so that a batch writes each only once."""


class Attachment:
    """Raises FileNotFoundError where the file has gone or changed, and SQLite's own errors."""

    def __init__(self, path: Path, timeout: float, *, yields: bool = False) -> None:
        self._given = os.fspath(path)
        self._path = path.resolve()  # SQLite names the log after the resolved path.
        self._log, self._index = (Path(f"{self._path}-{end}") for end in ("wal", "shm"))
        self._lock = WriteLock(Path(f"{self._path}-lock"), timeout, yields=yields)
        self._timeout = timeout
        self._inode = self._path.stat().st_ino
        self._idle: deque[sqlite3.Connection] = deque()
        self._held: tuple[sqlite3.Connection, BinaryIO, int] | None = None
        """A connection that keeps the log in being, the open log, and its inode."""
        self._closed = False
        if self._lock.path.exists():  # A file that is not ours gets no lock file.
            self._claim_log(self._inode)

    def keep(self) -> None:
        """Start to use the write-ahead log, once the file is known to be a store."""
        self._claim_log(self._inode)
        with self.connection() as sql:
            if sql.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
                with self._lock.held():
                    sql.execute("PRAGMA journal_mode = WAL").fetchall()
        anchor = self._connect()
        log = self._log.open("rb", buffering=0)
        self._held = anchor, log, os.fstat(log.fileno()).st_ino
        fcntl.flock(log, fcntl.LOCK_SH)

    def is_current(self) -> bool:
        if _inode(self._given) != self._inode:
            return False
        return not (held := self._held) or _inode(held[1].name) == held[2]

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            sql = self._idle.pop()
        except IndexError:
            sql = self._connect()
        try:
            yield sql
        finally:
            self._idle.append(sql)
            if self._closed:
                self._close_idle()

    @contextmanager
    def exclusive(self) -> Iterator[sqlite3.Connection]:
        """A connection that may write and checkpoint. Its work counts only in the current file."""
        with self._lock.held(), self.connection() as sql:
            self._require_current()
            yield sql
            self._require_current()

    def release_log(self) -> None:
        """Leave nothing of a removed file at its path, and its last commits in it if it moved."""
        if not self._held or (successor := _inode(self._given)) == self._inode:
            return
        anchor, log, log_inode = self._held
        emptied = True
        # A log that was moved along with its database is none of our business any more.
        if _inode(self._log) == log_inode or not os.fstat(log.fileno()).st_nlink:
            emptied = False
            with suppress(sqlite3.DatabaseError, FileNotFoundError), self._lock.held():
                emptied = empty_log(anchor, self._timeout)
        if successor := _inode(self._path):
            self._claim_log(successor)
        elif not emptied and _inode(self._log) == log_inode:
            raise FileNotFoundError  # Our hold on the log must warn whoever opens the next file.

    def close(self) -> None:
        """The last connection of all checkpoints as it closes, and SQLite keeps others out then."""
        self._closed = True
        self._close_idle()
        if held := self._held:
            self._held = None
            held[0].close()
            held[1].close()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _require_current(self) -> None:
        if not self.is_current():
            raise FileNotFoundError

    def _connect(self) -> sqlite3.Connection:
        self._require_current()
        uri = f"{self._path.as_uri()}?mode=rw"  # It must not make a file where one was removed.
        sql = sqlite3.connect(
            uri, self._timeout, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            self._require_current()  # The first statement would open the log.
            sql.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
            sql.execute(f"PRAGMA cache_spill = {_PAGES_HELD}")
            sql.execute("PRAGMA user_version").fetchall()
        except BaseException:
            sql.close()
            raise
        return sql

    def _claim_log(self, inode: int) -> None:
        """Note that the log is this file's. First remove the one of the file that it replaced."""
        if self._log_owner() == str(inode):
            return
        with self._lock.held():
            if (found := self._path.stat()).st_ino != inode:
                raise FileNotFoundError
            # A copy of the whole folder has a new inode too, but its log is not in use, and stays.
            if self._log_owner() not in ("", str(inode)) and not _is_left_at_rest(self._log):
                self._log.unlink(missing_ok=True)
                self._index.unlink(missing_ok=True)
            self._lock.path.write_text(str(inode))
            with suppress(OSError):  # A command run as root must not shut the service out.
                self._lock.path.chmod(found.st_mode & 0o666)
                os.chown(self._lock.path, found.st_uid, found.st_gid)

    def _log_owner(self) -> str:
        try:
            return self._lock.path.read_text()
        except FileNotFoundError:
            return ""


def empty_log(sql: sqlite3.Connection, timeout: float) -> bool:
    """Writers queue behind a checkpoint, so it does not wait out a long reader such as a backup."""
    sql.execute("PRAGMA busy_timeout = 100")
    try:
        return not sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        sql.execute(f"PRAGMA busy_timeout = {int(timeout * 1000)}")


def _inode(path: str | Path) -> int | None:
    try:
        return os.stat(path).st_ino  # noqa: PTH116
    except FileNotFoundError:
        return None


def _is_left_at_rest(log: Path) -> bool:
    """Whether the log exists, and no rgnn process holds it."""
    try:
        with log.open("rb") as file:
            return try_lock(file.fileno())
    except FileNotFoundError:
        return False
