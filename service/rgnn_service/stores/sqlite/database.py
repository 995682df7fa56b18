"""One SQLite file, shared by threads and processes."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError
from rgnn_service.stores.base import FORMAT
from rgnn_service.stores.sqlite import formats

APPLICATION_ID = int.from_bytes(b"RGNN")
PAGE = 5_000
"""Rows a statement, where work is long: other writers get their turn in between."""

# A busy SQLite is alive, with an import or a publish at work, so it is worth waiting for.
MIN_TIMEOUT = 10.0


def array(values: Iterable[str]) -> str:
    """A list as one parameter, for `json_each`."""
    return orjson.dumps(list(values)).decode()


def setting(sql: sqlite3.Connection, name: str) -> Any:
    row = sql.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return row and row[0]


def set_setting(sql: sqlite3.Connection, name: str, value: str | int) -> None:
    sql.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))


class Database:
    def __init__(self, path: Path, timeout: float) -> None:
        self.location = str(path)
        self._path = path.absolute()
        self._timeout = max(timeout, MIN_TIMEOUT)
        self._idle: deque[sqlite3.Connection] = deque()
        # SQLite polls for its lock, sleeping up to 100 ms; our own threads queue here instead.
        self._writer = threading.Lock()
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"cannot make the folder of {path}: {error.strerror}") from error
        try:
            if self._is_blank():
                self._create()
            self.check()
            self._use_wal()
        except BaseException:
            self.close()
            raise

    def check(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise self._foreign()
        if self.value("PRAGMA user_version") != FORMAT:
            with self.writing() as sql:
                formats.migrate(sql, self.location)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self._connection() as sql:
            return sql.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def setting(self, name: str) -> Any:
        with self._connection() as sql:
            return setting(sql, name)

    def pages(self, query: str, *parameters: object, start: object) -> Iterator[Any]:
        """Rows ordered by their first column; the query's last parameter is where to go on."""
        while rows := self.rows(f"{query} ORDER BY 1 LIMIT {PAGE}", *parameters, start):
            yield from rows
            start = rows[-1][0]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as sql, sql:
            sql.execute("BEGIN")
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        if not self._writer.acquire(timeout=self._timeout):
            raise self._busy()
        try:
            with self._connection() as sql, sql:
                sql.execute("BEGIN IMMEDIATE")
                yield sql
        finally:
            self._writer.release()

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages from before a deletion."""
        # Writers queue behind a checkpoint, so it must not wait out a long reader such as a backup.
        with self._connection() as sql:
            sql.execute("PRAGMA busy_timeout = 100")
            try:
                for _attempt in range(5):
                    busy, _, _ = sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                    if not busy:
                        return
                    time.sleep(0.01)
            finally:
                sql.execute(f"PRAGMA busy_timeout = {int(self._timeout * 1000)}")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                sql = self._idle.pop()
            except IndexError:
                sql = self._connect()
            try:
                yield sql
            finally:
                self._idle.append(sql)
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def _connect(self) -> sqlite3.Connection:
        sql = sqlite3.connect(
            self._path, self._timeout, isolation_level=None, check_same_thread=False
        )
        sql.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        return sql

    def _is_blank(self) -> bool:
        return not self.value("SELECT count(*) FROM sqlite_schema")

    def _create(self) -> None:
        with self.writing() as sql:
            if sql.execute("SELECT 1 FROM sqlite_schema").fetchone():
                return  # another process came first
            formats.create(sql)
            sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")

    def _use_wal(self) -> None:
        # Of two processes that switch a new file at once, one is refused without waiting.
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
            except StoreUnavailableError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
            else:
                return

    def _explain(self, error: sqlite3.DatabaseError) -> StoreError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return self._busy()
            case sqlite3.SQLITE_FULL:
                return StoreFullError(f"the disk that holds {self.location} is full; free space")
            case sqlite3.SQLITE_IOERR:
                return StoreUnavailableError(f"{self.location}: {error}; check the disk and quota")
            case sqlite3.SQLITE_NOTADB:
                return self._foreign()
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return StoreError(f"{self.location} must be a file in a folder that you can write")
            case _:
                return StoreError(f"{self.location}: {error}")

    def _busy(self) -> StoreError:
        return StoreUnavailableError(f"{self.location} is locked by another writer; try again")

    def _foreign(self) -> StoreError:
        return StoreError(f"{self.location} is not an rgnn store; choose another path")
