"""Laying out a new SQLite store, and bringing an older one up to this release's format."""

from importlib.resources import files
from sqlite3 import Connection

from rgnn_service.stores.base import FORMAT, check_format, report_migration
from rgnn_service.stores.records import Marker, owner_of
from rgnn_service.stores.sharding import shard_of

_MIGRATIONS = {2: ("migrations/2.sql", "events.sql")}


def create(sql: Connection) -> None:
    _run(sql, "schema.sql")
    _run(sql, "events.sql")
    sql.execute(f"PRAGMA user_version = {FORMAT}")


def migrate(sql: Connection, location: str) -> None:
    """The caller's transaction holds every step, so a kill leaves the old format whole."""
    (found,) = sql.execute("PRAGMA user_version").fetchone()
    check_format(location, found)
    sql.create_function("shard_of", 1, lambda name: shard_of(owner_of(name)))
    sql.create_function("packed_marker", 3, lambda *fields: Marker(*fields).pack())
    for target in range(found + 1, FORMAT + 1):
        for script in _MIGRATIONS[target]:
            _run(sql, script)
        sql.execute(f"PRAGMA user_version = {target}")
    if found < FORMAT:
        report_migration(location)


def _run(sql: Connection, script: str) -> None:
    """Run one statement at a time, since `executescript` would commit first."""
    for statement in (files(__package__) / script).read_text("utf-8").split(";"):
        sql.execute(statement)
