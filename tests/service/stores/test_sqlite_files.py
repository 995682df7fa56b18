"""Processes that share a SQLite file, and an operator who removes or replaces it under them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from rgnn_service.errors import StoreUnavailableError
from rgnn_service.stores import open_store
from rgnn_service.stores.entries import Key, Table
from rgnn_service.stores.sqlite.database import Database, put_entries
from tests.service.stores.steps import review, write

HOLD_THE_LOCK = """
import fcntl, sys
with open(sys.argv[1]) as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "live").mkdir()
    return tmp_path / "live" / "rgnn.db"


@pytest.fixture
def backup(tmp_path):
    with closing(open_store(tmp_path / "backup.db")) as store:
        write(store, review("kept", text="long " * 5_000))
    return tmp_path / "backup.db"


@pytest.fixture
def running(path):
    """A store whose log holds commits."""
    with closing(open_store(path)) as store:
        write(store, *(review(f"old-{k}", text="word " * 500) for k in range(20)))
        yield store


def users(store):
    return sorted(found.user for found in store.reviews.scan())


def users_in(path):
    with closing(open_store(path)) as store, closing(sqlite3.connect(path)) as sql:
        assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return users(store)


def remove_the_file(path, backup):
    path.unlink()
    shutil.copy(backup, path)


def remove_every_file(path, backup):
    shutil.rmtree(path.parent)
    path.parent.mkdir()
    shutil.copy(backup, path)


def rename_over_it(path, backup):
    backup.replace(path)


def restore_with_sqlite(path, backup):
    path.unlink()
    with closing(sqlite3.connect(backup)) as sql:
        sql.execute("VACUUM INTO ?", [str(path)])


@pytest.mark.parametrize("first", ["the running one", "a newcomer", "closing"])
@pytest.mark.parametrize(
    "replace", [remove_the_file, remove_every_file, rename_over_it, restore_with_sqlite]
)
def test_a_replaced_file_is_used_and_not_damaged(running, path, backup, replace, first):
    with closing(open_store(path)) as other:
        replace(path, backup)
        if first == "closing":
            other.close()
            running.close()
        if first != "the running one":
            assert users_in(path) == ["kept"]
        assert users(running) == ["kept"]
        write(running, review("new"))
        write(other, review("newer"))
        assert users(running) == users(other) == ["kept", "new", "newer"]
    running.close()
    assert users_in(path) == ["kept", "new", "newer"]


def test_the_store_is_unavailable_until_the_copy_is_whole(running, path, backup):
    def check_unavailable():
        for call in (running.check, lambda: users(running), lambda: write(running, review())):
            with pytest.raises(StoreUnavailableError):
                call()

    path.unlink()
    check_unavailable()
    assert not path.exists()
    whole = backup.read_bytes()
    for size in (0, 4096, len(whole) - 4096):
        path.write_bytes(whole[:size])
        check_unavailable()
        assert path.read_bytes() == whole[:size]
    path.write_bytes(whole)
    assert users(running) == ["kept"]


def test_a_new_store_can_be_made_where_a_running_one_was(running, path):
    path.unlink()
    with closing(open_store(path)) as fresh:
        write(fresh, review("new"))
        assert users(running) == ["new"]


def test_a_write_during_which_the_file_goes_is_not_acknowledged(path):
    with (
        closing(Database(path, 1)) as db,
        pytest.raises(StoreUnavailableError, match="removed"),
        db.writing() as sql,
    ):
        put_entries(sql, {Key(Table.SETTINGS, b"name"): b"value"})
        path.unlink()


def test_a_file_that_is_moved_aside_keeps_its_last_commits(running, path):
    aside = path.rename(path.with_name("aside.db"))
    with pytest.raises(StoreUnavailableError):
        running.check()
    assert len(users_in(aside)) == 20


def test_the_log_in_a_copy_of_the_folder_is_kept(running, path, tmp_path):
    subprocess.run(["cp", "-R", path.parent, tmp_path / "copy"], check=True)
    assert len(users_in(tmp_path / "copy" / "rgnn.db")) == 20


def test_losing_the_lock_file_loses_nothing(running, path):
    path.with_name("rgnn.db-lock").unlink()
    assert len(users_in(path)) == 20


def test_no_write_or_checkpoint_runs_beside_another(running, path, monkeypatch):
    monkeypatch.setattr("rgnn_service.stores.sqlite.database.MIN_TIMEOUT", 0)
    log = path.with_name("rgnn.db-wal")
    size = log.stat().st_size
    command = [sys.executable, "-c", HOLD_THE_LOCK, f"{path}-lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        with closing(open_store(path, timeout=0.05)) as store:
            assert len(users(store)) == 20
            for change in (lambda: write(store, review()), store._db.vacuum):
                with pytest.raises(StoreUnavailableError, match="locked"):
                    change()
            store._db.scrub()
        assert log.stat().st_size == size
        holder.kill()
    running._db.scrub()
    assert log.stat().st_size == 0


def test_threads_that_write_through_a_replacement_leave_a_sound_file(running, path, backup):
    def post(user):
        with suppress(StoreUnavailableError):
            write(running, review(user))
        if user == "40":
            backup.replace(path)

    descriptors = len(os.listdir("/dev/fd"))  # noqa: PTH208
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(post, map(str, range(80))))
    write(running, review("last"))
    running.close()
    found = users_in(path)
    assert {"kept", "last"} <= set(found) and not {"old-0", "40"} & set(found)
    assert len(os.listdir("/dev/fd")) < descriptors  # noqa: PTH208
