"""The log of item changes, in SQLite."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any

from rgnn.ranking.signals import fingerprint
from rgnn_service.stores.entries import SWITCHED, Key, Table, learned_table
from rgnn_service.stores.profiles import ItemChanges
from rgnn_service.stores.records import Owner, name_of
from rgnn_service.stores.sqlite.database import array, get_entry, put_entries

LOG_LENGTH = 262_144

# An item's earlier entry keeps its place and its stamp, which may be some replica's cursor.
_BLANK = "UPDATE item_log SET item = NULL WHERE item = ?"


def log_items(sql: Connection, items: Iterable[str]) -> None:
    """Log each item as changed, or else as gone, and then forget what was learned for it."""
    if not (items := list(dict.fromkeys(items))):
        return
    known = {name[2:] for name in known_owners(sql, [("item", item) for item in items])}
    sql.executemany(_BLANK, [(item,) for item in items])
    sql.executemany(
        "INSERT INTO item_log (item, fingerprint, stamp) VALUES (?, ?, random())",
        [(item, None) if item in known else (None, str(fingerprint(item))) for item in items],
    )
    forget(sql, [("item", item) for item in items if item not in known])
    _trim(sql)


def known_owners(sql: Connection, owners: Iterable[Owner]) -> set[str]:
    """The names of the users who have reviews, and the items that have any kind of record."""
    query = """
        SELECT id.value FROM json_each(?) AS id
        WHERE EXISTS (SELECT 1 FROM owners WHERE owner = id.value) OR id.value LIKE 'i:%' AND (
            EXISTS (SELECT 1 FROM event_owners WHERE owner = id.value)
            OR EXISTS (SELECT 1 FROM entries WHERE tbl = ? AND name = CAST(id.value AS BLOB)))"""
    return {name for (name,) in sql.execute(query, (array(map(name_of, owners)), Table.ITEMS))}


def forget(sql: Connection, owners: Sequence[Owner]) -> None:
    tables = [learned_table(version) for (version,) in sql.execute("SELECT version FROM versions")]
    put_entries(sql, {Key.of(table, owner): None for table in tables for owner in owners})


def _trim(sql: Connection) -> None:
    sql.execute("DELETE FROM item_log WHERE position < ?", (_end(sql) - LOG_LENGTH,))


def _end(sql: Connection) -> int:
    return sql.execute("SELECT max(position) FROM item_log").fetchone()[0] or 0


def _stamp(sql: Connection, position: int) -> list[Any]:
    return sql.execute("SELECT stamp FROM item_log WHERE position = ?", (position,)).fetchall()


def read_log(sql: Connection, cursor: Any) -> ItemChanges:
    switched, end = get_entry(sql, SWITCHED), _end(sql)
    here = switched, end, _stamp(sql, end)
    seen = cursor[1] if cursor else 0
    if cursor is None or cursor[2] != _stamp(sql, seen) or end - seen > LOG_LENGTH:
        return ItemChanges(here, [], [], reload=True)
    query = "SELECT item, fingerprint FROM item_log WHERE position > ?"
    rows = sql.execute(query, (seen,)).fetchall()
    changed = [item for item, _ in rows if item is not None]
    gone = [int(gone) for _, gone in rows if gone]
    return ItemChanges(here, changed, gone, reload=cursor[0] != switched)
