"""The embedded store: one file, no server."""

from pathlib import Path

from rgnn_service.stores.records import now
from rgnn_service.stores.sqlite.catalogue import SqliteCatalogue
from rgnn_service.stores.sqlite.database import Database, set_setting
from rgnn_service.stores.sqlite.models import SqliteModels
from rgnn_service.stores.sqlite.profiles import SqliteProfiles
from rgnn_service.stores.sqlite.reviews import SqliteReviews

MAX_COMPACTED = 256 << 20
"""Bytes. Rewriting a larger file would keep writers waiting for longer than they do."""


class SqliteStore:
    def __init__(self, path: Path, timeout: float) -> None:
        self._db = Database(path, timeout)
        self.location = self._db.location
        self.reviews = SqliteReviews(self._db)
        self.profiles = SqliteProfiles(self._db)
        self.catalogue = SqliteCatalogue(self._db)
        self.models = SqliteModels(self._db)

    def setting(self, name: str) -> str | None:
        value: str | None = self._db.setting(name)
        return value

    def set_setting(self, name: str, value: str) -> None:
        with self._db.writing() as sql:
            set_setting(sql, name, value)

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
