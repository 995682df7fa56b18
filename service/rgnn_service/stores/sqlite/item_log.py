"""The log of item changes, in SQLite."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from rgnn.ranking.signals import fingerprint
from rgnn_service.stores.entries import SWITCHED
from rgnn_service.stores.profiles import ItemChanges
from rgnn_service.stores.sqlite.database import get_entry

LOG_LENGTH = 262_144

# An item's earlier entry keeps its place and its stamp, which may be some replica's cursor.
_BLANK = "UPDATE item_log SET item = NULL WHERE item = ?"


def log_items(sql: Connection, items: Iterable[str]) -> None:
    """Log the items that have reviews."""
    rows = [(item,) for item in dict.fromkeys(items)]
    sql.executemany(_BLANK, rows)
    sql.executemany(
        "INSERT INTO item_log (item, stamp) SELECT ?1, random() FROM owners "
        "WHERE owner = 'i:' || ?1",
        rows,
    )
    _trim(sql)


def log_gone(sql: Connection, item: str) -> None:
    sql.execute(_BLANK, (item,))
    query = "INSERT INTO item_log (fingerprint, stamp) VALUES (?, random())"
    sql.execute(query, (str(fingerprint(item)),))
    _trim(sql)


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
    if cursor != (switched, seen, _stamp(sql, seen)) or end - seen > LOG_LENGTH:
        return ItemChanges(here, [], [], reload=True)
    query = "SELECT item, fingerprint FROM item_log WHERE position > ?"
    rows = sql.execute(query, (seen,)).fetchall()
    changed = [item for item, _ in rows if item is not None]
    return ItemChanges(here, changed, [int(gone) for _, gone in rows if gone])
