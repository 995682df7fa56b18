"""One SQLite file, shared by threads and processes."""

import errno
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from rgnn.batches import batched
from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError
from rgnn_service.stores.base import FORMAT
from rgnn_service.stores.deletions import Markers
from rgnn_service.stores.entries import Entries, Key, Table
from rgnn_service.stores.records import Pair, now
from rgnn_service.stores.sqlite import formats
from rgnn_service.stores.sqlite.attachment import Attachment, empty_log

APPLICATION_ID = int.from_bytes(b"RGNN")
OLDEST_SQLITE = (3, 31)
PAGE = 5_000
"""Long work takes this many rows at a time, so that other writers get their turn in between."""

_PARAMETERS = 500  # Before SQLite 3.32, a statement takes 999.

# A busy SQLite is alive, with an import or a publish at work, so it is worth waiting for.
MIN_TIMEOUT = 10.0
_YIELDING_TIMEOUT = 300.0

# No UTF-8 text holds this byte, so it sorts after every continuation of a prefix.
STARTS_WITH = "owner >= ?1 AND owner < ?1 || x'ff'"


def array(values: Iterable[str | Pair]) -> str:
    """A list as one parameter, for `json_each`."""
    return orjson.dumps(list(values)).decode()


def get_entry(sql: sqlite3.Connection, key: Key) -> bytes | None:
    row = sql.execute("SELECT value FROM entries WHERE tbl = ? AND name = ?", key[:2]).fetchone()
    return row[0] if row else None


def get_entries(sql: sqlite3.Connection, table: str, names: Iterable[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    for batch in batched(set(names), _PARAMETERS):
        places = ", ".join("?" * len(batch))
        query = f"SELECT name, value FROM entries WHERE tbl = ? AND name IN ({places})"
        found.update(sql.execute(query, (table, *batch)))
    return found


def put_entries(sql: sqlite3.Connection, entries: Entries) -> None:
    for key, value in entries.items():
        if value:
            sql.execute("REPLACE INTO entries VALUES (?, ?, ?)", (*key[:2], value))
        else:
            sql.execute("DELETE FROM entries WHERE tbl = ? AND name = ?", key[:2])


def load_markers(sql: sqlite3.Connection, markers: Markers) -> None:
    # Until something is deleted, an import need not look for each row's markers.
    if not sql.execute("SELECT 1 FROM entries WHERE tbl = ? LIMIT 1", (Table.MARKERS,)).fetchall():
        return
    names = [key.name for key in markers.wanted]
    found = get_entries(sql, Table.MARKERS, names)
    put_entries(sql, markers.load([found.get(name) for name in names], now()))


def check_sqlite() -> None:
    """Python uses the SQLite of the system, or the one that it was built with."""
    advice = "use a Python with a newer one (uv and conda have them), or keep the store in Redis"
    found = f"this Python has SQLite {sqlite3.sqlite_version}"
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise StoreError(f"{found}, and rgnn needs {oldest} or later; {advice}")
    with closing(sqlite3.connect(":memory:")) as sql:
        try:
            sql.execute("SELECT * FROM json_each('[]')")
        except sqlite3.OperationalError:
            raise StoreError(f"{found} without its JSON functions; {advice}") from None


class Database:
    """Each call uses the file that is at the path then. Only `writing` may change it."""

    def __init__(self, path: Path, timeout: float, *, yields: bool = False) -> None:
        check_sqlite()
        self.location = str(path)
        self._path = path.absolute()
        self._timeout = max(timeout, _YIELDING_TIMEOUT if yields else MIN_TIMEOUT)
        self._yields = yields
        self._attaching = threading.Lock()
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"cannot make the folder of {path}: {error.strerror}") from error
        with self._explained():
            sqlite3.connect(self._path).close()  # This makes an empty file if there is none.
            self._attached: Attachment | None = self._attach(first=True)

    def check(self) -> None:
        with self._explained():
            self._check(self._current())

    def close(self) -> None:
        with self._attaching:
            attached, self._attached = self._attached, None
        if attached:
            with closing(attached), suppress(OSError):
                attached.release_log()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self._connection() as sql:
            return sql.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def pages(self, query: str, *parameters: object, start: Sequence[object]) -> Iterator[Any]:
        """Rows in the order of their first columns, whose last values are the last parameters."""
        order = ", ".join(str(k + 1) for k in range(len(start)))
        while rows := self.rows(f"{query} ORDER BY {order} LIMIT {PAGE}", *parameters, *start):
            yield from rows
            start = rows[-1][: len(start)]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as sql, sql:
            sql.execute("BEGIN")
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._exclusive() as sql, sql:
            sql.execute("BEGIN IMMEDIATE")
            yield sql

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages from before a deletion."""
        with suppress(StoreUnavailableError):  # The deletion itself is done.
            for _attempt in range(5):
                with self._exclusive() as sql:
                    if empty_log(sql, self._timeout):
                        return
                time.sleep(0.01)

    def vacuum(self) -> None:
        """Rewrite the file without what lingers in its unused space. Writes wait meanwhile."""
        with self._exclusive() as sql:
            sql.execute("VACUUM")
        self.scrub()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:  # Every prediction passes here, so this avoids the cost of `_explained`.
            with self._current().connection() as sql:
                yield sql
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explain(error) from error

    @contextmanager
    def _exclusive(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._current().exclusive() as sql:
            yield sql

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explain(error) from error

    def _current(self) -> Attachment:
        if (attached := self._attached) and attached.is_current():
            return attached
        with self._attaching:
            if (attached := self._attached) and not attached.is_current():
                attached.release_log()
                self._attached = None
                attached.close()
            self._attached = self._attached or self._attach(first=False)
            return self._attached

    def _attach(self, *, first: bool) -> Attachment:
        attached = Attachment(self._path, self._timeout, yields=self._yields)
        try:
            with attached.connection() as sql:
                blank = _is_blank(sql)
            if blank and not first:
                raise self._incomplete()
            if blank:
                _create(attached)
            self._check(attached)
            attached.keep()
        except BaseException as error:
            attached.close()
            if _code(error) == sqlite3.SQLITE_CORRUPT and not first:
                raise self._incomplete() from error
            raise
        return attached

    def _check(self, attached: Attachment) -> None:
        with attached.connection() as sql:
            if sql.execute("PRAGMA application_id").fetchall() != [(APPLICATION_ID,)]:
                raise self._foreign()
            if sql.execute("PRAGMA user_version").fetchall() == [(FORMAT,)]:
                return
        with attached.exclusive() as sql, sql:
            sql.execute("BEGIN IMMEDIATE")
            formats.migrate(sql, self.location)

    def _explain(self, error: sqlite3.DatabaseError | OSError) -> StoreError:
        if isinstance(error, FileNotFoundError):
            return StoreUnavailableError(
                f"{self.location} was removed or replaced; try again once a store is there"
            )
        match _code(error):
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return StoreUnavailableError(
                    f"{self.location} is locked by another writer; try again"
                )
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

    def _incomplete(self) -> StoreError:
        return StoreUnavailableError(
            f"{self.location} was replaced by a file that is not whole; try again once it is copied"
        )

    def _foreign(self) -> StoreError:
        return StoreError(f"{self.location} is not an rgnn store; choose another path")


def _is_blank(sql: sqlite3.Connection) -> bool:
    return not sql.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()


def _create(attached: Attachment) -> None:
    with attached.exclusive() as sql, sql:
        sql.execute("BEGIN IMMEDIATE")
        if _is_blank(sql):  # Another process may have come first.
            formats.create(sql)
            sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _code(error: BaseException) -> int:
    """SQLite's primary result code for an error of its own, or for one on the lock file."""
    if isinstance(error, TimeoutError):
        return sqlite3.SQLITE_BUSY
    if isinstance(error, PermissionError):
        return sqlite3.SQLITE_CANTOPEN
    if isinstance(error, OSError):
        return sqlite3.SQLITE_FULL if error.errno == errno.ENOSPC else sqlite3.SQLITE_IOERR
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
