"""Events, in SQLite. Both sides change in one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from sqlite3 import Connection

from rgnn.batches import batched
from rgnn.event import EVENT_TYPES
from rgnn.review import Side
from rgnn_service.stores.changes import Outcome
from rgnn_service.stores.deletions import Markers
from rgnn_service.stores.entries import EntryStore, Key, Table
from rgnn_service.stores.events import ActivityRecord, EventCounts, EventStore, decide
from rgnn_service.stores.occurrences import (
    MAX_RECENT,
    Activity,
    ActivityChange,
    Occurrences,
    pack,
    unpack,
)
from rgnn_service.stores.records import Owner, name_of, now, owner_of
from rgnn_service.stores.sharding import SHARDS, Partition, shard_of
from rgnn_service.stores.sqlite.database import (
    STARTS_WITH,
    Database,
    array,
    get_entry,
    load_markers,
    put_entries,
)
from rgnn_service.stores.sqlite.item_log import log_items
from rgnn_service.stores.sqlite.profiles import tick

_CHANGED = Key(Table.SINGLES, b"events:changed")
_USERS_AT_ONCE = 256

_ROW = "user = ? AND item = ? AND type = ?"
_NEWEST = """SELECT user, item, type, occurrences FROM events WHERE user = ? AND type = ?
             ORDER BY placed DESC, item DESC"""


class SqliteEvents(EventStore):
    def __init__(self, db: Database, entries: EntryStore) -> None:
        super().__init__(entries, now)
        self._db = db

    def apply(self, changes: Sequence[ActivityChange[Outcome]]) -> list[Outcome]:
        if not changes:
            return []
        with self._db.writing() as sql:
            old = {change.activity: _get(sql, change.activity) for change in changes}
            markers = Markers(old)
            load_markers(sql, markers)
            new, outcomes = decide(changes, old, markers, now())
            removed = any(len(new[activity]) < len(old[activity]) for activity in old)
            _replace(sql, old, new)
            overflow = dict(_overflow(sql, old))
            for activity, occurrences in overflow.items():
                old.setdefault(activity, occurrences)
                new[activity] = ()
                sql.execute(f"DELETE FROM events WHERE {_ROW}", activity)
            if new != old:
                _count(sql, old, new)
                put_entries(sql, {_CHANGED: b"%d" % tick(sql)})
        if removed:
            self._db.scrub()
        return [
            change.too_old if change.activity in overflow and not old[change.activity] else outcome
            for change, outcome in zip(changes, outcomes, strict=True)
        ]

    def get(self, activities: Sequence[Activity]) -> list[Occurrences]:
        with self._db.reading() as sql:
            return [_get(sql, activity) for activity in activities]

    def recent(self, user: str, limit: int) -> list[ActivityRecord]:
        with self._db.reading() as sql:
            return [
                _record(*row)
                for type_ in EVENT_TYPES
                for row in sql.execute(f"{_NEWEST} LIMIT ?", (user, type_, limit))
            ]

    def activities(self, owner: Owner) -> list[Activity]:
        side, id_ = owner
        rows = self._db.rows(f"SELECT user, item, type FROM events WHERE {side} = ?", id_)
        return list(map(Activity._make, rows))

    def records(self, partition: Partition = SHARDS) -> Iterator[ActivityRecord]:
        query = """SELECT user, item, events.type, occurrences
                   FROM json_each(?) CROSS JOIN events ON user = value"""
        for users in batched(self.users(partition), _USERS_AT_ONCE):
            yield from (_record(*row) for row in self._db.rows(query, array(users)))

    def buyers(self, items: Sequence[str]) -> list[int]:
        query = """SELECT ifnull(bought, 0) FROM json_each(?)
                   LEFT JOIN event_owners ON owner = 'i:' || value ORDER BY key"""
        return [buyers for (buyers,) in self._db.rows(query, array(items))]

    def customers(self, users: Sequence[str]) -> set[str]:
        query = """SELECT value FROM json_each(?)
                   CROSS JOIN event_owners ON owner = 'u:' || value WHERE bought"""
        return {user for (user,) in self._db.rows(query, array(users))}

    def having(self, items: Sequence[str]) -> set[str]:
        with self._db.reading() as sql:
            return _with_events(sql, items)

    def ids(self, side: Side, partition: Partition = SHARDS) -> Iterator[str]:
        query = """SELECT shard, owner FROM event_owners
                   WHERE substr(owner, 1, 1) = ? AND shard < ? AND (shard, owner) > (?, ?)"""
        rows = self._db.pages(query, side[0], partition.stop, start=[partition.start, ""])
        return (owner_of(name)[1] for _, name in rows)

    def search(self, prefix: str, limit: int) -> list[str]:
        query = f"SELECT owner FROM event_owners WHERE {STARTS_WITH} ORDER BY owner LIMIT ?2"
        rows = self._db.rows(query, name_of(("user", prefix)), limit)
        return [owner_of(name)[1] for (name,) in rows]

    def counts(self) -> EventCounts:
        query = f"""SELECT total(events), total(purchases), count(*) FROM event_owners
                    WHERE {STARTS_WITH}"""
        with self._db.reading() as sql:
            events, purchases, users = sql.execute(query, ("u:",)).fetchone()
            *_, items = sql.execute(query, ("i:",)).fetchone()
        return EventCounts(int(events), int(purchases), users, items)

    def digest(self) -> int:
        with self._db.reading() as sql:
            return int(get_entry(sql, _CHANGED) or 0)


def _get(sql: Connection, activity: Activity) -> Occurrences:
    row = sql.execute(f"SELECT occurrences FROM events WHERE {_ROW}", activity).fetchone()
    return unpack(row[0]) if row else ()


def _record(user: str, item: str, type_: str, packed: bytes) -> ActivityRecord:
    return ActivityRecord(Activity._make((user, item, type_)), unpack(packed))


def _replace(
    sql: Connection, old: Mapping[Activity, Occurrences], new: Mapping[Activity, Occurrences]
) -> None:
    changed = [(activity, kept) for activity, kept in new.items() if kept != old[activity]]
    sql.executemany(f"DELETE FROM events WHERE {_ROW}", [a for a, kept in changed if not kept])
    sql.executemany(
        "REPLACE INTO events (user, item, type, placed, occurrences) VALUES (?, ?, ?, ?, ?)",
        [(*activity, kept[0].placed, pack(kept)) for activity, kept in changed if kept],
    )


def _overflow(sql: Connection, old: Mapping[Activity, Occurrences]) -> list[ActivityRecord]:
    """The views and carts that new ones have pushed out."""
    grown = {(a.user, a.type) for a, kept in old.items() if not kept and a.type != "purchase"}
    query = f"{_NEWEST} LIMIT -1 OFFSET {MAX_RECENT}"
    return [_record(*row) for history in grown for row in sql.execute(query, history)]


def _count(
    sql: Connection, old: Mapping[Activity, Occurrences], new: Mapping[Activity, Occurrences]
) -> None:
    """Bring the ids' counts up to date, and log the items whose buyers or presence changed."""
    added: dict[Owner, list[int]] = defaultdict(lambda: [0, 0, 0])
    for activity, kept in new.items():
        if events := len(kept) - len(old[activity]):
            for counts in added["user", activity.user], added["item", activity.item]:
                counts[0] += events
                if activity.type == "purchase":
                    counts[1] += events
                    counts[2] += bool(kept) - bool(old[activity])
    items = {id_: counts for (side, id_), counts in added.items() if side == "item"}
    had = _with_events(sql, list(items))
    sql.executemany(
        """INSERT INTO event_owners VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (owner) DO UPDATE
           SET events = events + ?3, purchases = purchases + ?4, bought = bought + ?5""",
        [(name_of(owner), shard_of(owner), *counts) for owner, counts in added.items()],
    )
    sql.executemany(
        "DELETE FROM event_owners WHERE owner = ? AND events = 0",
        [(name_of(owner),) for owner, counts in added.items() if counts[0] <= 0],
    )
    came_or_went = had ^ _with_events(sql, list(items))
    log_items(sql, [item for item, counts in items.items() if counts[2] or item in came_or_went])


def _with_events(sql: Connection, items: Sequence[str]) -> set[str]:
    query = "SELECT value FROM json_each(?) CROSS JOIN event_owners ON owner = 'i:' || value"
    return {item for (item,) in sql.execute(query, (array(items),))}
