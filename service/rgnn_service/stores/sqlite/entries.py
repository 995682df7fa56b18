"""Tables of named bytes, in SQLite. One file holds them all, so an entry's home does not matter."""

from collections.abc import Iterator, Sequence

from rgnn_service.stores.entries import Entries, EntryStore, Key, Table, changed_items
from rgnn_service.stores.sqlite.database import Database, get_entries, get_entry, put_entries
from rgnn_service.stores.sqlite.item_log import log_items
from rgnn_service.stores.sqlite.profiles import revise

_MANY = 8


class SqliteEntries(EntryStore):
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, keys: Sequence[Key]) -> list[bytes | None]:
        with self._db.reading() as sql:
            if len(keys) < _MANY or any(key.table != keys[0].table for key in keys):
                return [get_entry(sql, key) for key in keys]
            found = get_entries(sql, keys[0].table, [key.name for key in keys])
        return [found.get(key.name) for key in keys]

    def write(self, new: Entries, expected: Entries | None = None) -> bool:
        with self._db.writing() as sql:
            if any(get_entry(sql, key) != value for key, value in (expected or {}).items()):
                return False
            put_entries(sql, new)
            described = changed_items(new, Table.DESCRIPTIONS)
            revise(sql, {("item", item): 0 for item in described}, serving=None)
            log_items(sql, changed_items(new, Table.ITEMS))
        if any(key.table == Table.ERASURES and value is None for key, value in new.items()):
            self._db.scrub()  # The write-ahead log still holds the erased id.
        return True

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        query = "SELECT name, value FROM entries WHERE tbl = ? AND name > ?"
        return self._db.pages(query, table, start=[b""])

    def count(self, table: str) -> int:
        return int(self._db.value("SELECT count(*) FROM entries WHERE tbl = ?", table))
