import multiprocessing
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError
from rgnn_service.stores import open_store, partitions
from rgnn_service.stores.sqlite.database import Database
from tests.service.stores.steps import event, raw_contents, remove, review, write


def write_some(path, user):
    with closing(open_store(path)) as store:
        for k in range(40):
            write(store, review(f"{user}-{k}"))


def test_processes_that_start_together_share_one_file(tmp_path):
    path = tmp_path / "new folder" / "rgnn.db"
    with multiprocessing.get_context("spawn").Pool(3) as pool:
        pool.starmap(write_some, [(path, user) for user in "abc"], chunksize=1)
    with closing(open_store(path)) as store:
        assert store.reviews.counts() == (120, 120, 1)


def test_every_commit_is_synced_and_deleted_pages_are_zeroed(tmp_path):
    with closing(Database(tmp_path / "rgnn.db", 1)) as db:
        pragmas = [
            db.value(f"PRAGMA {p}") for p in ("journal_mode", "synchronous", "secure_delete")
        ]
    assert pragmas == ["wal", 2, 1]


def test_a_partitions_scans_do_not_walk_the_other_partitions(tmp_path, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        sql = connect(*arguments, **options)
        sql.set_progress_handler(lambda: steps.append(None), 10)
        return sql

    def cost(partition):
        steps.clear()
        assert list(store.reviews.scan(partition)) and list(store.events.scan(partition))
        assert list(store.reviews.revisions("user", partition))
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", counting)
    with closing(open_store(tmp_path / "rgnn.db")) as store:
        write(store, *(review(f"user-{k}", f"item-{k % 500}") for k in range(1_000)))
        store.events.add([event(f"user-{k}") for k in range(1_000)])
        assert sum(map(cost, partitions(32))) < 1.5 * cost(*partitions(1))


def test_a_foreign_file_is_refused_by_name_and_left_alone(tmp_path):
    other, text = tmp_path / "shop.db", tmp_path / "reviews.csv"
    with closing(sqlite3.connect(other)) as sql:
        sql.execute("CREATE TABLE orders (id)")
    text.write_text("user,item,rating\n" * 50)
    for path in (other, text):
        before = path.read_bytes()
        with pytest.raises(StoreError, match=f"{path.name} is not an rgnn store"):
            open_store(path)
        assert path.read_bytes() == before
    assert set(tmp_path.iterdir()) == {other, text}
    with pytest.raises(StoreError, match="must be a file"):
        open_store(tmp_path)


def test_a_newer_format_is_refused_by_name(tmp_path):
    open_store(tmp_path / "rgnn.db").close()
    with closing(sqlite3.connect(tmp_path / "rgnn.db")) as sql:
        sql.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"rgnn\.db is in store format 99.*upgrade"):
        open_store(tmp_path / "rgnn.db")


def test_a_full_disk_refuses_the_whole_write_and_still_deletes(tmp_path):
    with closing(open_store(tmp_path / "rgnn.db")) as store:
        write(store, review())
        store._db.rows("PRAGMA max_page_count = 40")  # SQLite's error is that of a full disk
        with pytest.raises(StoreFullError, match="free space"):
            write(store, *(review(f"user-{k}", text="x" * 50_000) for k in range(9)))
        assert store.reviews.counts() == (1, 1, 1)
        assert remove(store)


def test_a_locked_file_is_unavailable_but_readable(tmp_path, monkeypatch):
    monkeypatch.setattr("rgnn_service.stores.sqlite.database.MIN_TIMEOUT", 0)
    with closing(open_store(tmp_path / "rgnn.db", timeout=0.05)) as store:
        with closing(sqlite3.connect(tmp_path / "rgnn.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreUnavailableError, match="locked"):
                write(store, review())
            assert store.reviews.counts().reviews == 0
        assert write(store, review()) == ["created"]


def test_text_that_a_backup_kept_in_the_log_goes_with_the_next_deletion(tmp_path):
    with closing(open_store(tmp_path / "rgnn.db")) as store:
        write(store, review(text="private"), review("bob"))
        with closing(sqlite3.connect(tmp_path / "rgnn.db")) as backup:
            backup.execute("BEGIN").execute("SELECT * FROM reviews").fetchall()
            assert remove(store)
        remove(store, "bob")
        assert b"private" not in raw_contents(store.location)


def test_a_vacuum_clears_what_lingers_in_unused_space(tmp_path):
    with closing(open_store(tmp_path / "rgnn.db")) as store:
        write(store, review())
        with closing(sqlite3.connect(tmp_path / "rgnn.db")) as careless:
            careless.execute("PRAGMA secure_delete = OFF")
            careless.executescript("CREATE TABLE notes AS SELECT 'priv' || 'ate'; DROP TABLE notes")
        store._db.scrub()
        assert b"private" in raw_contents(store.location)
        store._db.vacuum()
        assert b"private" not in raw_contents(store.location)
        assert list(store.reviews.scan()) == [review()]


def test_a_sqlite_that_is_too_old_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 30, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.30.1")
    with pytest.raises(StoreError, match=r"SQLite 3\.30\.1, and rgnn needs 3\.31"):
        open_store(tmp_path / "rgnn.db")
    assert not list(tmp_path.iterdir())


def test_a_sqlite_without_json_is_refused_by_name(tmp_path, monkeypatch):
    class WithoutJson(sqlite3.Connection):
        def execute(self, query):
            return super().execute(query.replace("json_", "missing_"))

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=WithoutJson))
    with pytest.raises(StoreError, match="without its JSON functions"):
        open_store(tmp_path / "rgnn.db")


@pytest.mark.parametrize(
    "location",
    [
        "one:7000,two",
        "localhost:6379",
        "localhost:6379/0",
        ":pw@host",
        "redis//host",
        "mysql://host",
        "",
    ],
)
def test_a_mistyped_url_makes_no_file(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError, match="a URL starting redis://"):
        open_store(location)
    assert not list(tmp_path.iterdir())
