"""Reviews, in SQLite. Both sides change in one transaction."""

from collections import Counter
from collections.abc import Iterator, Sequence
from sqlite3 import Connection

from rgnn.review import Review, Side, other
from rgnn_service.stores.changes import Change, Outcome
from rgnn_service.stores.deletions import Markers, deletion_marker
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.records import (
    Owner,
    Pair,
    Record,
    State,
    decode,
    encode,
    name_of,
    now,
    owner_of,
)
from rgnn_service.stores.reviews import Counts, History, Links, Listing, Position, ReviewStore
from rgnn_service.stores.sharding import SHARDS, Partition
from rgnn_service.stores.sqlite.database import (
    STARTS_WITH,
    Database,
    array,
    load_markers,
    put_entries,
)
from rgnn_service.stores.sqlite.profiles import revise

_RECORD = """
    SELECT body, as_of, digests, NULL FROM reviews WHERE user = ?1 AND item = ?2
    UNION ALL SELECT body, as_of, digests, until FROM hidden WHERE user = ?1 AND item = ?2
    LIMIT 1"""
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
        outcomes, removed = [], False
        with self._db.writing() as sql:
            for change in changes:
                user, item = pair = change.pair
                old = _state(sql, pair)
                new, outcome = change.apply(old, now())
                outcomes.append(outcome)
                if new.marker != old.marker:
                    put_entries(sql, {deletion_marker(pair): new.marker.pack()})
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

    def get(self, pairs: Sequence[Pair]) -> list[Record | None]:
        with self._db.reading() as sql:
            return [_record(sql, pair) for pair in pairs]

    def links(self, owners: Sequence[Owner]) -> list[Links]:
        with self._db.reading() as sql:
            return [
                Links(_linked(sql, "reviews", owner), _linked(sql, "hidden", owner))
                for owner in owners
            ]

    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]:
        with self._db.reading() as sql:
            return [_history(sql, owner, limit) for owner in owners]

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


def _record(sql: Connection, pair: Pair) -> Record | None:
    row = sql.execute(_RECORD, pair).fetchone()
    return Record(decode(*pair, row[0]), *row[1:]) if row else None


def _state(sql: Connection, pair: Pair) -> State:
    markers = Markers([pair])
    load_markers(sql, markers)
    return markers.state(pair, _record(sql, pair))


def _linked(sql: Connection, table: str, owner: Owner) -> list[str]:
    side, id_ = owner
    rows = sql.execute(f"SELECT {other(side)} FROM {table} WHERE {side} = ?", (id_,))
    return [counterpart for (counterpart,) in rows]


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
