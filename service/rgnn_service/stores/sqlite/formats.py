"""Laying out a new SQLite store, and bringing an older one up to this release's format."""

from importlib.resources import files
from sqlite3 import Connection

from rgnn_service.stores.base import FORMAT, check_format


def create(sql: Connection) -> None:
    for statement in (files(__package__) / "schema.sql").read_text("utf-8").split(";"):
        sql.execute(statement)
    sql.execute(f"PRAGMA user_version = {FORMAT}")


def migrate(sql: Connection, location: str) -> None:
    """The caller's transaction holds every step, so a kill leaves the old format whole."""
    check_format(location, sql.execute("PRAGMA user_version").fetchone()[0])
