"""Model versions, in SQLite."""

from sqlite3 import Connection

from rgnn_service.stores.records import MINUTE, now
from rgnn_service.stores.sqlite.database import PAGE, Database, set_setting, setting


class SqliteModels:
    def __init__(self, db: Database) -> None:
        self._db = db

    def live(self) -> str | None:
        version: str | None = self._db.setting("live")
        return version

    def manifests(self) -> dict[str, bytes]:
        query = "SELECT version, manifest FROM versions WHERE published ORDER BY published"
        return dict(self._db.rows(query))

    def leftovers(self) -> list[str]:
        return [v for (v,) in self._db.rows("SELECT version FROM versions WHERE published IS NULL")]

    def bundle(self, version: str) -> bytes | None:
        blob: bytes | None = self._db.value("SELECT bundle FROM bundles WHERE version = ?", version)
        return blob

    def lease(self, holder: str, seconds: float, *, renewing: bool = False) -> bool:
        with self._db.writing() as sql:
            # One that ends over an hour from now was taken while the clock was fast.
            running = now() < (setting(sql, "lease_ends") or 0) < now() + 60 * MINUTE
            if not _holds(sql, holder) and (renewing or running):
                return False
            set_setting(sql, "lease", holder)
            set_setting(sql, "lease_ends", now() + int(seconds * 1e6))
            return True

    def stage(self, version: str, manifest: bytes, bundle: bytes) -> None:
        with self._db.writing() as sql:
            query = "INSERT OR IGNORE INTO versions (version, manifest) VALUES (?, ?)"
            sql.execute(query, (version, manifest))
            sql.execute("REPLACE INTO bundles VALUES (?, ?)", (version, bundle))

    def track(self, version: str) -> None:
        with self._db.writing() as sql:
            sql.execute("UPDATE versions SET tracked = 1 WHERE version = ?", (version,))

    def switch(self, version: str, holder: str) -> bool:
        with self._db.writing() as sql:
            if not _holds(sql, holder):
                return False
            switches = (setting(sql, "switches") or 0) + 1
            set_setting(sql, "switches", switches)
            set_setting(sql, "live", version)
            sql.execute("UPDATE versions SET published = ? WHERE version = ?", (switches, version))
            return True

    def withdraw(self, version: str, holder: str) -> bool:
        with self._db.writing() as sql:
            if not _holds(sql, holder) or setting(sql, "live") == version:
                return False
            sql.execute("UPDATE versions SET published = NULL WHERE version = ?", (version,))
            return True

    def retire(self, version: str) -> None:
        with self._db.writing() as sql:
            sql.execute("UPDATE versions SET tracked = 0 WHERE version = ?", (version,))
        self._drop("outdated", version)
        self._drop("profiles", version)

    def sweep(self, version: str) -> None:
        self.retire(version)
        for table in ("learned", "bundles"):
            self._drop(table, version)
        with self._db.writing() as sql:
            sql.execute("DELETE FROM versions WHERE version = ?", (version,))

    def _drop(self, table: str, version: str) -> None:
        page = f"SELECT rowid FROM {table} WHERE version = ? LIMIT {PAGE}"
        dropped = PAGE
        while dropped == PAGE:
            with self._db.writing() as sql:
                query = f"DELETE FROM {table} WHERE rowid IN ({page})"
                dropped = sql.execute(query, (version,)).rowcount


def _holds(sql: Connection, holder: str) -> bool:
    return bool(setting(sql, "lease") == holder)
