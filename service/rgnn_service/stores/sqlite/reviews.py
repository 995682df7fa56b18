"""Reviews and deletions, in SQLite. Both sides change in one transaction."""

from collections import Counter
from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from typing import Any

from rgnn.review import Review, Side, other
from rgnn_service.stores.base import Counts, History
from rgnn_service.stores.changes import Change, Outcome
from rgnn_service.stores.records import (
    Marker,
    Owner,
    Pair,
    Record,
    State,
    decode,
    encode,
    folded,
    marker_name,
    name_of,
    now,
    owner_of,
    pair_marker_name,
)
from rgnn_service.stores.sqlite.catalogue import log_items
from rgnn_service.stores.sqlite.database import Database, array
from rgnn_service.stores.sqlite.markers import Markers
from rgnn_service.stores.sqlite.profiles import forget, revise

_RECORD = """
    SELECT body, as_of, digests, NULL FROM reviews WHERE user = ?1 AND item = ?2
    UNION ALL SELECT body, as_of, digests, until FROM hidden WHERE user = ?1 AND item = ?2"""

# No UTF-8 text holds this byte, so it sorts after every continuation of a prefix.
_STARTS_WITH = "owner >= ?1 AND owner < ?1 || x'ff'"


class SqliteReviews:
    def __init__(self, db: Database) -> None:
        self._db = db

    def apply(
        self, changes: Sequence[Change[Outcome]], serving: str | None = None
    ) -> list[Outcome]:
        if not changes:
            return []
        added: Counter[Owner] = Counter()
        outcomes, removed = [], False
        with self._db.writing() as sql:
            markers = Markers(sql, mending=True)
            for change in changes:
                user, item = pair = change.pair
                old = _state(sql, markers, pair)
                new, outcome = change.apply(old, now())
                outcomes.append(outcome)
                if new.marker != old.marker:
                    markers.add(pair_marker_name(folded(user), item), new.marker)
                if new.record != old.record:
                    _replace(sql, pair, old.record, new.record)
                    removed |= new.record is None
                    was, is_ = (bool(r and r.shown) for r in (old.record, new.record))
                    if was or is_:
                        added["user", user] += is_ - was
                        added["item", item] += is_ - was
            revise(sql, added, serving)
        if removed:
            self._db.scrub()
        return outcomes

    def states(self, pairs: Sequence[Pair]) -> list[State]:
        with self._db.reading() as sql:
            markers = Markers(sql)
            return [_state(sql, markers, pair) for pair in pairs]

    def begin_erasure(self, owner: Owner, date: int) -> None:
        with self._db.writing() as sql:
            Markers(sql).add(marker_name(*owner), Marker(date))
            sql.execute("REPLACE INTO erasures VALUES (?, ?)", (name_of(owner), date))
            forget(sql, owner, "learned")

    def end_erasure(self, owner: Owner) -> None:
        with self._db.writing() as sql:
            sql.execute("DELETE FROM erasures WHERE owner = ?", (name_of(owner),))
            if owner[0] == "item":
                sql.execute("DELETE FROM unavailable WHERE item = ?", (owner[1],))
                log_items(sql, [owner[1]])
        self._db.scrub()

    def erasures(self) -> list[tuple[Owner, int]]:
        return [(owner_of(name), date) for name, date in self._db.rows("SELECT * FROM erasures")]

    def mend(self, age: float) -> int:
        return 0

    def unfinished(self) -> int:
        return len(self.erasures())

    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]:
        with self._db.reading() as sql:
            return [_history(sql, owner, limit) for owner in owners]

    def mean_rating(self, item: str) -> float | None:
        mean: float | None = self._db.value("SELECT avg(rating) FROM reviews WHERE item = ?", item)
        return mean

    def counterparts(self, owner: Owner) -> list[str]:
        side, id_ = owner
        query = f"""SELECT {other(side)} FROM reviews WHERE {side} = ?1
                    UNION ALL SELECT {other(side)} FROM hidden WHERE {side} = ?1"""
        return [counterpart for (counterpart,) in self._db.rows(query, id_)]

    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        query = "SELECT item FROM json_each(?) CROSS JOIN reviews ON user = ? AND item = value"
        return {item for (item,) in self._db.rows(query, array(items), user)}

    def scan(self) -> Iterator[Review]:
        return (decode(*row) for row in self._by_pair("SELECT user, item, body FROM reviews"))

    def hidden(self) -> Iterator[Pair]:
        return self._by_pair("SELECT user, item FROM hidden")

    def _by_pair(self, query: str) -> Iterator[Any]:
        # In the order of a key, not of rowids: a review deleted and written again would come twice.
        query += " WHERE (user, item) > (?, ?) ORDER BY user, item LIMIT 1000"
        last = "", ""
        while rows := self._db.rows(query, *last):
            yield from rows
            last = rows[-1][:2]

    def markers(self) -> Iterator[tuple[bytes, Marker]]:
        rows = self._db.pages("SELECT * FROM markers WHERE marker > ?", start=b"")
        return ((name, Marker(*fields)) for name, *fields in rows)

    def add_markers(self, markers: Sequence[tuple[bytes, Marker]]) -> None:
        with self._db.writing() as sql:
            table = Markers(sql)
            for name, marker in markers:
                table.add(name, marker)

    def revisions(self, side: Side) -> Iterator[tuple[str, int]]:
        query = "SELECT owner, revision FROM owners WHERE owner < ? || x'ff' AND owner > ?"
        start = name_of((side, ""))
        for name, revision in self._db.pages(query, start, start=start):
            yield owner_of(name)[1], revision

    def search(self, side: Side, prefix: str, limit: int) -> list[str]:
        query = f"SELECT owner FROM owners WHERE {_STARTS_WITH} ORDER BY owner LIMIT ?2"
        rows = self._db.rows(query, name_of((side, prefix)), limit)
        return [owner_of(name)[1] for (name,) in rows]

    def search_hidden(self, prefix: str, limit: int) -> list[str]:
        query = """SELECT DISTINCT user FROM hidden WHERE user >= ?1 AND user < ?1 || x'ff'
                   ORDER BY user LIMIT ?2"""
        return [user for (user,) in self._db.rows(query, prefix, limit)]

    def counts(self) -> Counts:
        query = f"SELECT count(*), total(count) FROM owners WHERE {_STARTS_WITH}"
        with self._db.reading() as sql:
            users, reviews = sql.execute(query, ("u:",)).fetchone()
            items, _ = sql.execute(query, ("i:",)).fetchone()
        return Counts(int(reviews), users, items)


def _state(sql: Connection, markers: Markers, pair: Pair) -> State:
    row = sql.execute(_RECORD, pair).fetchone()
    return State(row and Record(decode(*pair, row[0]), *row[1:]), *markers.of(pair))


def _replace(sql: Connection, pair: Pair, old: Record | None, new: Record | None) -> None:
    if old:
        for table in ("reviews", "hidden"):
            sql.execute(f"DELETE FROM {table} WHERE user = ? AND item = ?", pair)
    if new:
        review, rest = new.review, (new.as_of, new.digests, encode(new.review))
        if new.shown:
            query = "INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?)"
            sql.execute(query, (*pair, review.rating, review.written, *rest))
        else:
            query = "INSERT INTO hidden VALUES (?, ?, ?, ?, ?, ?)"
            sql.execute(query, (*pair, new.hidden_until, *rest))


def _history(sql: Connection, owner: Owner, limit: int) -> History:
    side, id_ = owner
    head = sql.execute("SELECT revision, count FROM owners WHERE owner = ?", (name_of(owner),))
    revision, count = head.fetchone() or (0, 0)
    rows = sql.execute(
        f"""SELECT user, item, body FROM reviews WHERE {side} = ?
            ORDER BY written DESC, {other(side)} DESC LIMIT ?""",
        (id_, limit),
    )
    return History(revision, count, [decode(*row) for row in rows.fetchall()])
