"""The embedded store: one file, no server."""

from functools import cache
from pathlib import Path
from typing import Any

from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Store
from rgnn_service.stores.records import now
from rgnn_service.stores.sqlite.database import Database
from rgnn_service.stores.sqlite.entries import SqliteEntries
from rgnn_service.stores.sqlite.events import SqliteEvents
from rgnn_service.stores.sqlite.profiles import SqliteProfiles
from rgnn_service.stores.sqlite.reviews import SqliteReviews

MAX_COMPACTED = 256 << 20
"""Rewriting a file of more bytes than this would outlast the timeout of waiting writers."""


class SqliteStore(Store):
    def __init__(self, path: Path, timeout: float, *, yields: bool = False) -> None:
        """With `yields`, as in a training's workers, it lets other processes write first."""
        self._arguments = path.absolute(), timeout
        self._db = db = Database(path, timeout, yields=yields)
        entries = SqliteEntries(db)
        reviews, profiles = SqliteReviews(db, entries), SqliteProfiles(db, entries)
        super().__init__(db.location, entries, reviews, SqliteEvents(db, entries), profiles)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._arguments

    def now(self) -> int:
        return now()

    def check(self) -> None:
        self._db.check()

    def compact(self) -> None:
        pages = self._db.value("PRAGMA page_count")
        if pages * self._db.value("PRAGMA page_size") <= MAX_COMPACTED:
            self._db.vacuum()

    def close(self) -> None:
        self._db.close()


@cache
def _reopen(path: Path, timeout: float) -> SqliteStore:
    if not path.is_file():  # Opening it would make an empty store.
        raise StoreError(
            f"a worker finds no file at {path}; workers on other machines need a store in Redis"
        )
    return SqliteStore(path, timeout, yields=True)
