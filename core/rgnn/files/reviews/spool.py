"""Checked reviews waiting on disk."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Literal, get_args

from rgnn.files.names import GUEST_PREFIX
from rgnn.files.reviews.retraction import CLOCK_SLACK, Retraction
from rgnn.files.reviews.rows import ANY_GUEST
from rgnn.files.spool import Spool, moment
from rgnn.review import Review, microseconds
from rgnn.scale import Scale

Listing = Literal["shown", "skipped", "hidden"]
"""A row is a review, has a fault, or is a retraction. Of a pair's rows, the first kind counts."""
_SHOWN, _SKIPPED, _HIDDEN = range(3)

_SCHEMA = """
    CREATE TABLE rows (file, line, kind, user, item, time, updated, id, text, rating, title, lang);
    CREATE TABLE guests (file, key, seen, PRIMARY KEY (file, key)) WITHOUT ROWID;
"""


class ReviewSpool(Spool):
    schema = _SCHEMA

    def add(self, file: int, line: int, c: Review | Retraction) -> None:
        common = c.user, c.item, microseconds(c.time), microseconds(c.updated), c.id, c.text
        own = (c.rating, c.title, c.lang) if isinstance(c, Review) else (None, None, None)
        row = file, line, _SHOWN if isinstance(c, Review) else _HIDDEN, *common, *own
        self._db.execute("INSERT INTO rows VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", row)

    def add_faulty(self, pairs: set[tuple[str, str]]) -> None:
        self._db.executemany(f"INSERT INTO rows (kind, user, item) VALUES ({_SKIPPED},?,?)", pairs)

    def occurrence(self, file: int, key: str) -> int:
        guest = file, key
        if self._db.execute("INSERT OR IGNORE INTO guests VALUES (?, ?, 1)", guest).rowcount:
            return 1
        where = "WHERE file = ? AND key = ?"
        self._db.execute(f"UPDATE guests SET seen = seen + 1 {where}", guest)
        return int(self._db.execute(f"SELECT seen FROM guests {where}", guest).fetchone()[0])

    def index(self) -> None:
        """Call this once all rows are in, which is quicker than keeping an index meanwhile."""
        self._db.execute("CREATE INDEX pairs ON rows (user, item, kind, file)")

    def listing(self, user: str, item: str) -> Listing | None:
        query = "SELECT min(kind) FROM rows WHERE user = ? AND item = ?"
        [kind] = self._db.execute(query, (user, item)).fetchone()
        if kind is None and user.startswith(GUEST_PREFIX):
            [kind] = self._db.execute(query, (ANY_GUEST, item)).fetchone()
        return None if kind is None else get_args(Listing)[kind]

    def skip_off_scale(self, scale: Scale) -> Iterator[tuple[int, int, float, str]]:
        """Yield the file, line, rating and user of each review that it marks as skipped."""
        where, ends = "WHERE rating NOT BETWEEN ? AND ?", (scale.low, scale.high)
        yield from self._db.execute(f"SELECT file, line, rating, user FROM rows {where}", ends)
        self._db.execute(f"UPDATE rows SET kind = {_SKIPPED} {where}", ends)

    def spare_published_twins(self) -> None:
        """Hiding the second copy of a review that was sent twice must not take the first down."""
        twins = f"""
            DELETE FROM rows WHERE kind = {_HIDDEN} AND id IS NULL AND EXISTS (
                SELECT 1 FROM rows AS shown
                WHERE (user, item, kind, file) = (rows.user, rows.item, {_SHOWN}, rows.file)
                AND updated >= rows.updated
                AND (time = rows.time OR text = rows.text AND abs(time - rows.time) < ?))
        """
        self._db.execute(twins, (CLOCK_SLACK // timedelta(microseconds=1),))

    def replaced(self) -> list[tuple[int, int]]:
        """For each file, how many of its reviews give way to another of their user and item."""
        query = f"""
            SELECT file, sum(copies - 1) FROM (
                SELECT file, count(*) AS copies FROM rows WHERE kind = {_SHOWN}
                GROUP BY user, item, kind, file HAVING copies > 1
            ) GROUP BY file
        """
        return self._db.execute(query).fetchall()

    def items(self) -> Iterator[str]:
        query = f"SELECT DISTINCT item FROM rows WHERE kind = {_SHOWN}"
        return (item for [item] in self._db.execute(query))

    def retractions(self) -> int:
        query = f"SELECT count(*) FROM rows WHERE kind = {_HIDDEN}"
        return int(self._db.execute(query).fetchone()[0])

    def changes(self, pair: Sequence[str] = ()) -> Iterator[Review | Retraction]:
        """All reviews and retractions in the order of the files, or those of one pair."""
        where = "AND user = ? AND item = ?" if pair else ""
        query = f"SELECT * FROM rows WHERE kind != {_SKIPPED} {where} ORDER BY rowid"
        for row in self._db.execute(query, pair):
            _, _, kind, user, item, time, updated, review_id, text, rating, title, lang = row
            dates = moment(time), moment(updated)
            if kind == _SHOWN:
                yield Review(user, item, rating, title, text, *dates, lang, review_id)
            else:
                yield Retraction(user, item, text, *dates, review_id)
