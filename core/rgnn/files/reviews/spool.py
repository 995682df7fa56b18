"""Checked rows waiting on disk, so that nothing is stored before every file has passed."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from rgnn.files.reviews.retraction import CLOCK_SLACK, Retraction
from rgnn.files.reviews.rows import ANY_GUEST, GUEST_PREFIX
from rgnn.review import EPOCH, UNDATED, Review, microseconds
from rgnn.scale import Scale

Listing = Literal["shown", "hidden", "skipped"]

# A row without a rating is a retraction.
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA temp_store = FILE;
    CREATE TABLE rows (file, line, rating, user, item, time, updated, lang, id, title, text);
    CREATE INDEX retractions ON rows (file, user, item) WHERE rating IS NULL;
    CREATE TABLE guests (file, key, seen, PRIMARY KEY (file, key)) WITHOUT ROWID;
    CREATE TABLE faulty (user, item, PRIMARY KEY (user, item)) WITHOUT ROWID;
"""
_PAIR_INDEX = "CREATE INDEX IF NOT EXISTS pairs ON rows (user, item, rating)"


class Spool:
    """A temporary SQLite file: its memory is bounded, and it is gone even after a kill."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, file: int, changes: Iterable[tuple[int, Review | Retraction]]) -> None:
        rows = ((file, line, *_pack(change)) for line, change in changes)
        self._db.executemany("INSERT INTO rows VALUES (?,?,?,?,?,?,?,?,?,?,?)", rows)

    def occurrence(self, file: int, key: str) -> int:
        guest = file, key
        if self._db.execute("INSERT OR IGNORE INTO guests VALUES (?, ?, 1)", guest).rowcount:
            return 1
        where = "WHERE file = ? AND key = ?"
        self._db.execute(f"UPDATE guests SET seen = seen + 1 {where}", guest)
        return int(self._db.execute(f"SELECT seen FROM guests {where}", guest).fetchone()[0])

    def add_faulty(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO faulty VALUES (?, ?)", pairs)

    def listed(self, pairs: Sequence[tuple[str, str]]) -> list[Listing | None]:
        self._db.execute(_PAIR_INDEX)
        query = """
            SELECT CASE
                WHEN EXISTS (
                    SELECT 1 FROM rows WHERE user = :user AND item = :item AND rating IS NOT NULL
                ) THEN 'shown'
                WHEN EXISTS (SELECT 1 FROM faulty WHERE user = :user AND item = :item)
                    THEN 'skipped'
                WHEN EXISTS (SELECT 1 FROM rows WHERE user = :user AND item = :item) THEN 'hidden'
                WHEN :guest AND EXISTS (SELECT 1 FROM faulty WHERE user = :any AND item = :item)
                    THEN 'skipped'
            END
        """
        asked = (
            {"user": user, "item": item, "guest": user.startswith(GUEST_PREFIX), "any": ANY_GUEST}
            for user, item in pairs
        )
        return [self._db.execute(query, values).fetchone()[0] for values in asked]

    def remove_off_scale(self, scale: Scale) -> Iterator[tuple[int, int, float, str]]:
        """Yield the file, line, rating and user of each review that it removes."""
        where, ends = "WHERE rating NOT BETWEEN ? AND ?", (scale.low, scale.high)
        found = False
        for row in self._db.execute(f"SELECT file, line, rating, user FROM rows {where}", ends):
            found = True
            yield row
        if found:
            self._db.execute(
                f"INSERT OR IGNORE INTO faulty SELECT user, item FROM rows {where}", ends
            )
            self._db.execute(f"DELETE FROM rows {where}", ends)

    def spare_published_twins(self) -> None:
        """Hiding the second copy of a review that was sent twice must not take the first down."""
        twins = """
            DELETE FROM rows WHERE rowid IN (
                SELECT hidden.rowid FROM rows AS shown CROSS JOIN rows AS hidden
                USING (file, user, item)
                WHERE shown.rating IS NOT NULL AND hidden.rating IS NULL
                AND hidden.id IS NULL AND hidden.updated <= shown.updated
                AND (hidden.time = shown.time
                    OR hidden.text = shown.text AND abs(hidden.time - shown.time) < ?))
        """
        self._db.execute(twins, (CLOCK_SLACK // timedelta(microseconds=1),))

    def replaced(self) -> list[tuple[int, int]]:
        """For each file, how many of its reviews give way to another of their user and item."""
        query = """
            SELECT file, sum(copies - 1) FROM (
                SELECT file, count(*) AS copies FROM rows WHERE rating IS NOT NULL
                GROUP BY file, user, item
            ) GROUP BY file
        """
        return self._db.execute(query).fetchall()

    def retractions(self) -> int:
        query = "SELECT count(*) FROM rows WHERE rating IS NULL"
        return int(self._db.execute(query).fetchone()[0])

    def changes(self) -> Iterator[Review | Retraction]:
        return self._select("ORDER BY rowid")

    def changes_of(self, pair: tuple[str, str]) -> Iterator[Review | Retraction]:
        self._db.execute(_PAIR_INDEX)
        return self._select("WHERE user = ? AND item = ?", pair)

    def _select(self, clause: str, values: Sequence[str] = ()) -> Iterator[Review | Retraction]:
        for row in self._db.execute(f"SELECT * FROM rows {clause}", values):
            _, _, rating, user, item, time, updated, lang, review_id, title, text = row
            dates = _moment(time), _moment(updated)
            if rating is not None:
                yield Review(user, item, rating, title, text, *dates, lang, review_id)
            else:
                yield Retraction(user, item, text, *dates, review_id)


def _pack(c: Review | Retraction) -> tuple[Any, ...]:
    dates = microseconds(c.time), microseconds(c.updated)
    if isinstance(c, Review):
        return c.rating, c.user, c.item, *dates, c.lang, c.id, c.title, c.text
    return None, c.user, c.item, *dates, None, c.id, None, c.text


def _moment(stamp: int) -> datetime | None:
    return None if stamp == UNDATED else EPOCH + timedelta(microseconds=stamp)
