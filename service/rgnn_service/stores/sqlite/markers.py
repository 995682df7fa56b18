"""The markers of deletions, in SQLite."""

from functools import reduce
from sqlite3 import Connection

from rgnn_service.stores.records import (
    NEVER,
    NO_MARKER,
    Marker,
    Pair,
    marker_name,
    now,
    pair_marker_name,
    spellings,
)


class Markers:
    """The table, within one transaction. With `mending`, it keeps the dates that it corrects."""

    def __init__(self, sql: Connection, *, mending: bool = False) -> None:
        self._sql = sql
        self._mending = mending
        self._empty = not sql.execute("SELECT 1 FROM markers LIMIT 1").fetchall()

    def of(self, pair: Pair) -> tuple[Marker, int]:
        """The pair's own marker, and when its user or its item was last erased."""
        if self._empty:
            return NO_MARKER, NEVER
        users, item = spellings(pair[0]), pair[1]
        own = reduce(Marker.merged, [self._get(pair_marker_name(user, item)) for user in users])
        owners = marker_name("item", item), *(marker_name("user", user) for user in users)
        return own, max(self._get(name).date for name in owners)

    def add(self, name: bytes, marker: Marker) -> None:
        self._put(name, marker.merged(self._get(name)))

    def _get(self, name: bytes) -> Marker:
        query = "SELECT date, edited, digests FROM markers WHERE marker = ?"
        if not (row := self._sql.execute(query, (name,)).fetchone()):
            return NO_MARKER
        marker = Marker(*row).redated(now())
        if self._mending and marker != row:
            self._put(name, marker)
        return marker

    def _put(self, name: bytes, marker: Marker) -> None:
        self._sql.execute("REPLACE INTO markers VALUES (?, ?, ?, ?)", (name, *marker))
        self._empty = False
