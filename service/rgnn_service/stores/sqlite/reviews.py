"""Reviews, in SQLite. Both sides change in one transaction."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap
from sqlite3 import Connection
from typing import Any

from rgnn.review import Review, Side, other
from rgnn_service.stores.changes import Change, Outcome
from rgnn_service.stores.deletions import Markers
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.records import (
    Owner,
    Pair,
    Record,
    decode,
    encode,
    name_of,
    now,
    owner_of,
)
from rgnn_service.stores.reviews import (
    Counts,
    History,
    Links,
    Listing,
    Outline,
    Position,
    ReviewStore,
)
from rgnn_service.stores.sharding import SHARDS, Partition
from rgnn_service.stores.sqlite.database import (
    PAGE,
    STARTS_WITH,
    Database,
    array,
    load_markers,
    put_entries,
)
from rgnn_service.stores.sqlite.profiles import revise

_IS_LISTED = "user = json_extract(value, '$[0]') AND item = json_extract(value, '$[1]')"
_RECORDS = f"""
    SELECT key, body, as_of, digests, NULL FROM json_each(?1) CROSS JOIN reviews ON {_IS_LISTED}
    UNION ALL
    SELECT key, body, as_of, digests, until FROM json_each(?1) CROSS JOIN hidden ON {_IS_LISTED}
    WHERE EXISTS (SELECT 1 FROM hidden)"""
_REVIEWED = f"{STARTS_WITH} AND count > 0"


class SqliteReviews(ReviewStore):
    def __init__(self, db: Database, entries: EntryStore) -> None:
        super().__init__(entries, now)
        self._db = db

    def apply(
        self, changes: Sequence[Change[Outcome]], serving: str | None = None
    ) -> list[Outcome]:
        if not changes:
            return []
        added: Counter[Owner] = Counter()
        spoiled: set[Owner] = set()
        outcomes, removed = [], False
        pairs = [change.pair for change in changes]
        markers, changed = Markers(pairs), dict[Pair, Record | None]()
        with self._db.writing() as sql:
            load_markers(sql, markers)
            stored = dict(zip(pairs, _records(sql, pairs), strict=True))
            for pair, change in zip(pairs, changes, strict=True):
                user, item = pair
                old = markers.state(pair, changed.get(pair, stored[pair]))
                new, outcome = change.apply(old, now())
                outcomes.append(outcome)
                if new.marker != old.marker:
                    put_entries(sql, markers.leave(pair, new.marker))
                if new.record != old.record:
                    changed[pair] = new.record
                    removed |= new.record is None
                    was, is_ = _is_shown(old.record), _is_shown(new.record)
                    if was or is_:
                        added["user", user] += is_ - was
                        added["item", item] += is_ - was
                    if was and not _is_later(new.record, old.record):
                        spoiled.update([("user", user), ("item", item)])
            _replace(sql, stored, changed)
            revise(sql, added, serving, added.keys() - spoiled)
        if removed:
            self._db.scrub()
        return outcomes

    def get(self, pairs: Sequence[Pair]) -> list[Record | None]:
        with self._db.reading() as sql:
            return _records(sql, pairs)

    def scan(self, partition: Partition = SHARDS) -> Iterator[Review]:
        items = (item for item, _ in self.revisions("item", partition))
        while rows := self._next_rows(items):
            yield from starmap(decode, rows)

    def _next_rows(self, items: Iterator[str]) -> list[tuple[str, str, bytes]]:
        """About a page of reviews. Each item is read whole, since an edit moves its review."""
        rows: list[tuple[str, str, bytes]] = []
        with self._db.reading() as sql:
            while len(rows) < PAGE and (item := next(items, None)):
                rows += sql.execute("SELECT user, item, body FROM reviews WHERE item = ?", (item,))
        return rows

    def links(self, owners: Sequence[Owner]) -> list[Links]:
        with self._db.reading() as sql:
            return [
                Links(_linked(sql, "reviews", owner), _linked(sql, "hidden", owner))
                for owner in owners
            ]

    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]:
        with self._db.reading() as sql:
            return [_history(sql, owner, limit) for owner in owners]

    def outlines(self, owners: Sequence[Owner], limit: int) -> list[Outline]:
        with self._db.reading() as sql:
            return [_outline(sql, owner, limit) for owner in owners]

    def older(self, owner: Owner, position: Position, limit: int) -> list[Review]:
        side, id_ = owner
        query = f"""SELECT user, item, body FROM reviews
                    WHERE {side} = ? AND (written, {other(side)}) < (?, ?)
                    ORDER BY written DESC, {other(side)} DESC LIMIT ?"""
        return [decode(*row) for row in self._db.rows(query, id_, *position, limit)]

    def mean_rating(self, item: str) -> float | None:
        mean: float | None = self._db.value("SELECT avg(rating) FROM reviews WHERE item = ?", item)
        return mean

    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        query = "SELECT item FROM json_each(?) CROSS JOIN reviews ON user = ? AND item = value"
        return {item for (item,) in self._db.rows(query, array(items), user)}

    def revisions(self, side: Side, partition: Partition = SHARDS) -> Iterator[tuple[str, int]]:
        query = """SELECT shard, owner, revision FROM owners
                   WHERE substr(owner, 1, 1) = ? AND shard < ? AND (shard, owner) > (?, ?)"""
        rows = self._db.pages(query, side[0], partition.stop, start=[partition.start, ""])
        return ((owner_of(name)[1], revision) for _, name, revision in rows)

    def search(self, listing: Listing, prefix: str, limit: int) -> list[str]:
        if listing == "hidden":
            query = """SELECT DISTINCT user FROM hidden WHERE user >= ?1 AND user < ?1 || x'ff'
                       ORDER BY user LIMIT ?2"""
            return [user for (user,) in self._db.rows(query, prefix, limit)]
        query = f"SELECT owner FROM owners WHERE {_REVIEWED} ORDER BY owner LIMIT ?2"
        rows = self._db.rows(query, name_of((listing, prefix)), limit)
        return [owner_of(name)[1] for (name,) in rows]

    def counts(self) -> Counts:
        query = f"SELECT count(*), total(count) FROM owners WHERE {_REVIEWED}"
        with self._db.reading() as sql:
            users, reviews = sql.execute(query, ("u:",)).fetchone()
            items, _ = sql.execute(query, ("i:",)).fetchone()
        return Counts(int(reviews), users, items)


def _records(sql: Connection, pairs: Sequence[Pair]) -> list[Record | None]:
    found: list[Record | None] = [None] * len(pairs)
    for k, body, *rest in sql.execute(_RECORDS, (array(pairs),)):
        user, item = pairs[k]
        found[k] = Record(decode(user, item, body), *rest)
    return found


def _is_shown(record: Record | None) -> bool:
    return record is not None and record.shown


def _linked(sql: Connection, table: str, owner: Owner) -> list[str]:
    side, id_ = owner
    rows = sql.execute(f"SELECT {other(side)} FROM {table} WHERE {side} = ?", (id_,))
    return [counterpart for (counterpart,) in rows]


def _replace(
    sql: Connection, old: Mapping[Pair, Record | None], new: Mapping[Pair, Record | None]
) -> None:
    replaced = [pair for pair in new if old[pair]]
    for table in ("reviews", "hidden"):
        sql.executemany(f"DELETE FROM {table} WHERE user = ? AND item = ?", replaced)
    kept = [record for record in new.values() if record]
    shown = (_row(r, r.review.rating, r.review.written) for r in kept if r.shown)
    sql.executemany("INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?)", shown)
    hidden = (_row(r, r.hidden_until) for r in kept if not r.shown)
    sql.executemany("INSERT INTO hidden VALUES (?, ?, ?, ?, ?, ?)", hidden)


def _is_later(new: Record | None, old: Record | None) -> bool:
    return bool(new and old and new.shown and new.review.written > old.review.written)


def _row(record: Record, *own_columns: object) -> tuple[object, ...]:
    review = record.review
    return review.user, review.item, *own_columns, record.as_of, record.digests, encode(review)


def _history(sql: Connection, owner: Owner, limit: int) -> History:
    revision, count, rows = _newest(sql, owner, "user, item, body", limit)
    return History(revision, count, [decode(*row) for row in rows])


def _outline(sql: Connection, owner: Owner, limit: int) -> Outline:
    revision, count, rows = _newest(sql, owner, f"{other(owner[0])}, written", limit)
    return Outline(revision, count, [id_ for id_, _ in rows], [written for _, written in rows])


def _newest(sql: Connection, owner: Owner, columns: str, limit: int) -> tuple[int, int, list[Any]]:
    """The id's revision, its count, and these columns of its newest reviews."""
    side, id_ = owner
    head = sql.execute("SELECT revision, count FROM owners WHERE owner = ?", (name_of(owner),))
    revision, count = head.fetchone() or (0, 0)
    rows = sql.execute(
        f"""SELECT {columns} FROM reviews WHERE {side} = ?
            ORDER BY written DESC, {other(side)} DESC LIMIT ?""",
        (id_, limit),
    )
    return revision, count, rows.fetchall()
