"""A catalogue's entries waiting on disk."""

import pickle
from collections.abc import Iterator
from typing import Any

from rgnn.files.items.entries import Entry
from rgnn.files.spool import Spool
from rgnn.item import ItemUpdate

Placed = tuple[int, int, Entry]
"""An entry with its file and its line."""


class ItemSpool(Spool):
    """Entries are put aside until all variants are known, and then settled as updates."""

    schema = """
        CREATE TABLE entries (file, line, entry, parent, key, alias);
        CREATE INDEX variants ON entries (parent) WHERE parent IS NOT NULL;
        CREATE TABLE updates (item UNIQUE, fields);
        CREATE TABLE faulty (item PRIMARY KEY) WITHOUT ROWID;
    """

    def add(self, file: int, line: int, entry: Entry) -> None:
        row = file, line, pickle.dumps(entry), entry.parent, entry.key, entry.alias
        self._db.execute("INSERT INTO entries VALUES (?,?,?,?,?,?)", row)

    def add_faulty(self, item: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO faulty VALUES (?)", (item,))

    def products(self) -> Iterator[list[Placed]]:
        """Each entry that is no variant, followed by its variants."""
        products = "SELECT file, line, entry, key, alias FROM entries WHERE parent IS NULL"
        variants = "SELECT file, line, entry FROM entries WHERE parent IN (?, ?) ORDER BY rowid"
        for *row, key, alias in self._db.execute(products):
            yield list(
                map(_placed, [row, *(self._db.execute(variants, (key, alias)) if key else ())])
            )

    def orphans(self) -> Iterator[Placed]:
        """The variants whose product is in no file."""
        query = """
            SELECT file, line, entry FROM entries WHERE parent IS NOT NULL
            AND parent NOT IN (SELECT key FROM entries WHERE key IS NOT NULL)
            AND parent NOT IN (SELECT alias FROM entries WHERE alias IS NOT NULL)
            ORDER BY rowid
        """
        return map(_placed, self._db.execute(query))

    def fields(self, item: str) -> dict[str, Any] | None:
        found = self._db.execute("SELECT fields FROM updates WHERE item = ?", (item,)).fetchone()
        return pickle.loads(found[0]) if found else None

    def settle(self, update: ItemUpdate) -> None:
        row = update.item, pickle.dumps(update.fields)
        self._db.execute("INSERT OR REPLACE INTO updates VALUES (?, ?)", row)

    def updates(self) -> Iterator[ItemUpdate]:
        rows = self._db.execute("SELECT item, fields FROM updates ORDER BY rowid")
        return (ItemUpdate(item, pickle.loads(fields)) for item, fields in rows)

    def lists(self, item: str) -> bool:
        query = "SELECT 1 FROM updates WHERE item = :id UNION SELECT 1 FROM faulty WHERE item = :id"
        return self._db.execute(query, {"id": item}).fetchone() is not None


def _placed(row: Any) -> Placed:
    return row[0], row[1], pickle.loads(row[2])
