"""Profiles and what was learned for each id, in SQLite."""

from collections.abc import Iterator, Mapping, Sequence, Set
from sqlite3 import Connection
from time import monotonic, sleep
from typing import Any

from rgnn_service.stores.deletions import erasure_marker
from rgnn_service.stores.entries import LIVE, EntryStore, Key, Table, learned_table
from rgnn_service.stores.models import derived_name
from rgnn_service.stores.profiles import Cached, ItemChanges, ProfileStore
from rgnn_service.stores.records import Marker, Owner, name_of, now, owner_of
from rgnn_service.stores.sharding import shard_of
from rgnn_service.stores.sqlite.database import Database, array, get_entry, put_entries
from rgnn_service.stores.sqlite.item_log import forget, known_owners, log_items, read_log
from rgnn_service.stores.sqlite.locks import GAP

_DROPPED_AT_ONCE = 100
_SECONDS_A_TURN = 0.05
_CLOCK = Key(Table.SINGLES, b"clock")
_WINDOWS = derived_name("", "window")
_TRACKED = "EXISTS (SELECT 1 FROM versions WHERE version = ?1 AND tracked)"
_EMPTY = """DELETE FROM owners WHERE owner = ?1 AND count = 0
            AND NOT EXISTS (SELECT 1 FROM entries WHERE tbl = ?2 AND name = CAST(?1 AS BLOB))"""


def tick(sql: Connection) -> int:
    """The time in microseconds, but never the same twice."""
    time = max(now(), int(get_entry(sql, _CLOCK) or 0) + 1)
    put_entries(sql, {_CLOCK: b"%d" % time})
    return time


def revise(
    sql: Connection,
    added: Mapping[Owner, int],
    serving: str | None,
    advanced: Set[Owner] = frozenset(),
) -> None:
    """Raise the revisions of ids that changed, given how many reviews each gained or lost.

    A reader can tell what the packed window of an id that has only `advanced` lacks, so it stays.
    """
    if not added:
        return
    revision = tick(sql)
    sql.executemany(
        """INSERT INTO owners VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT (owner) DO UPDATE SET revision = ?2, count = count + ?3""",
        [(name_of(owner), revision, count, shard_of(owner)) for owner, count in added.items()],
    )
    versions = sql.execute("SELECT version, tracked FROM versions").fetchall()
    for version, tracked in versions:
        if version != serving:
            spoiled = added.keys() - advanced if version.endswith(_WINDOWS) else added
            keys = [(version, name_of(owner)) for owner in spoiled]
            sql.executemany("DELETE FROM profiles WHERE version = ? AND owner = ?", keys)
        if tracked:
            rows = [(version, name_of(owner), revision) for owner in added]
            sql.executemany("REPLACE INTO outdated VALUES (?, ?, ?)", rows)

    emptied = [
        owner
        for owner, count in added.items()
        if count <= 0 and sql.execute(_EMPTY, (name_of(owner), Table.DESCRIPTIONS)).rowcount
    ]
    keys = [(version, name_of(owner)) for version, _ in versions for owner in emptied]
    sql.executemany("DELETE FROM outdated WHERE version = ? AND owner = ?", keys)
    forget(sql, [owner for owner in emptied if owner[0] == "user"])
    log_items(sql, [id_ for side, id_ in (added if versions else emptied) if side == "item"])


class SqliteProfiles(ProfileStore):
    def __init__(self, db: Database, entries: EntryStore) -> None:
        super().__init__(entries)
        self._db = db

    def get(self, version: str, owners: Sequence[Owner]) -> tuple[str | None, list[Cached]]:
        query = """
            SELECT ifnull(owners.revision, 0), ifnull(profiles.revision, 0), profile
            FROM json_each(?) LEFT JOIN owners ON owners.owner = value
            LEFT JOIN profiles ON version = ? AND profiles.owner = value ORDER BY key"""
        with self._db.reading() as sql:
            cached = sql.execute(query, (array(map(name_of, owners)), version)).fetchall()
            live = get_entry(sql, LIVE)
        return live.decode() if live else None, cached

    def put(
        self, version: str, profiles: Sequence[tuple[Owner, int, bytes]], *, announce: bool = True
    ) -> None:
        rows = [(version, name_of(owner), revision, blob) for owner, revision, blob in profiles]
        with self._db.writing() as sql:
            sql.executemany(
                f"""REPLACE INTO profiles SELECT ?1, ?2, ?3, ?4 FROM owners
                    WHERE owner = ?2 AND {_TRACKED} AND (revision = ?3 OR revision > ?3 AND ?3 >=
                        (SELECT revision FROM profiles WHERE version = ?1 AND owner = ?2))""",
                rows,
            )
            sql.executemany(
                "DELETE FROM outdated WHERE version = ? AND owner = ? AND revision = ?",
                [row[:3] for row in rows],
            )
            if announce:
                known = known_owners(sql, [owner for owner, _, _ in profiles if owner[0] == "item"])
                log_items(sql, [owner_of(name)[1] for name in known])

    def outdated(self, version: str, age: float = 0) -> Iterator[Owner]:
        query = "SELECT owner, revision FROM outdated WHERE version = ? AND owner > ?"
        for name, revision in self._db.pages(query, version, start=[""]):
            if abs(now() - revision) >= age * 1e6:  # A clock that was fast leaves them ahead.
                yield owner_of(name)

    def count_outdated(self, version: str) -> int:
        return int(self._db.value("SELECT count(*) FROM outdated WHERE version = ?", version))

    def put_learned(self, version: str, learned: Sequence[tuple[Owner, bytes]], read: int) -> None:
        with self._db.writing() as sql:
            known = known_owners(sql, [owner for owner, _ in learned])
            sql.executemany(
                f"REPLACE INTO entries SELECT ?2, CAST(?3 AS BLOB), ?4 WHERE {_TRACKED}",
                [
                    (version, learned_table(version), name_of(owner), blob)
                    for owner, blob in learned
                    if name_of(owner) in known
                    if not (erased := get_entry(sql, erasure_marker(owner)))
                    or Marker.unpack(erased).date < read
                ],
            )

    def track(self, version: str) -> None:
        with self._db.writing() as sql:
            sql.execute("REPLACE INTO versions VALUES (?, 1)", (version,))

    def drop(self, version: str, *, learned: bool = False) -> None:
        with self._db.writing() as sql:
            sql.execute("UPDATE versions SET tracked = 0 WHERE version = ?", (version,))
        self._delete("outdated", "version", version)
        self._delete("profiles", "version", version)
        if learned:
            self._delete("entries", "tbl", learned_table(version))
            self._delete("versions", "version", version)

    def changes(self, cursor: Any = None) -> ItemChanges:
        with self._db.reading() as sql:
            return read_log(sql, cursor)

    def _delete(self, table: str, column: str, value: str) -> None:
        """In short turns with gaps between, since a version may hold gigabytes."""
        page = f"SELECT rowid FROM {table} WHERE {column} = ? LIMIT {_DROPPED_AT_ONCE}"
        query = f"DELETE FROM {table} WHERE rowid IN ({page})"
        while True:
            with self._db.writing() as sql:
                deadline = monotonic() + _SECONDS_A_TURN
                while sql.execute(query, (value,)).rowcount == _DROPPED_AT_ONCE:
                    if monotonic() > deadline:
                        break
                else:
                    return
            sleep(GAP)
