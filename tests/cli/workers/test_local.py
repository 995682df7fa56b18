import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from rgnn.partitions.workers import IN_PROCESS
from rgnn_cli.workers import choice, files
from rgnn_cli.workers.errors import WorkersError
from rgnn_cli.workers.local import local_processes
from rgnn_service.errors import StoreError
from rgnn_service.stores import open_store
from tests.cli.workers import tasks
from tests.cli.workers.conftest import PASSWORD
from tests.cli.workers.contract import RemoteContract, WorkersContract
from tests.production.processes import environment
from tests.redis_servers import wait_until


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


class TestInProcess(WorkersContract):
    @pytest.fixture
    def workers(self):
        return IN_PROCESS


class TestLocalProcesses(RemoteContract):
    @pytest.fixture(scope="class")
    @staticmethod
    def workers(store):
        with local_processes(2, store.variables()) as workers:
            yield workers

    def test_a_worker_has_one_thread_and_no_torch(self, workers):
        process, threads, has_torch = workers.run(tasks.surroundings)
        assert process != os.getpid()
        assert (threads, has_torch) == ("1", False)

    def test_a_killed_worker_loses_nothing(self, workers, tmp_path):
        [(_, [kept])] = workers.keep(tasks.pieces, [(7, 1, 1)])
        calls = [(tmp_path if k != 2 else tmp_path / "died", k) for k in range(10)]
        assert list(workers.map(tasks.die_once, calls)) == list(range(10))
        assert (tmp_path / "died").exists()
        assert workers.run(tasks.total, kept, [], {"by": 1}) == 7


def test_a_task_that_always_kills_its_worker_ends_with_the_likely_cause():
    with local_processes(1, {}) as workers, pytest.raises(WorkersError, match="lack of memory"):
        workers.run(tasks.die)


def test_the_folder_is_private_and_holds_only_what_is_still_held(temporary):
    with local_processes(1, {}) as workers:
        [folder] = temporary.iterdir()
        assert folder.stat().st_mode & 0o077 == 0
        [(_, kept)] = workers.keep(tasks.pieces, [(0, 5, 1)], 5)
        assert len(list(folder.iterdir())) == 5
        del kept[1:]
        assert len(list(folder.iterdir())) == 1
        process, _, _ = workers.run(tasks.surroundings)
        with pytest.raises(WorkersError, match=f"in {temporary} .File too large.*TMPDIR"):
            list(workers.keep(tasks.overfill, [()]))
    assert not list(temporary.iterdir())
    assert not psutil.pid_exists(process)


def test_an_idle_worker_exits_and_another_takes_the_next_task(monkeypatch):
    monkeypatch.setattr("rgnn_cli.workers.local.IDLE_SECONDS", 0.2)
    with local_processes(1, {}) as workers:
        shared = workers.share("still here")
        process, _, _ = workers.run(tasks.surroundings)
        wait_until(lambda: not psutil.pid_exists(process))
        assert workers.run(tasks.same, shared) == ("still here",)


@pytest.mark.parametrize("end", ["Ctrl-C", "hang-up", "kill -9"])
def test_the_workers_and_the_folder_go_with_the_coordinator(temporary, tmp_path, request, end):
    marker = tmp_path / "running"
    with subprocess.Popen(
        [sys.executable, "-m", "tests.cli.workers.doomed_coordinator", marker],
        cwd=request.config.rootpath,
        env=environment(TMPDIR=str(temporary)),
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as coordinator:
        try:
            wait_until(marker.exists, 60)
            assert list(temporary.glob("*/*"))
        finally:
            if end == "kill -9":
                coordinator.kill()
            else:
                os.killpg(coordinator.pid, signal.SIGINT if end == "Ctrl-C" else signal.SIGHUP)
        _, err = coordinator.communicate(timeout=60)  # The pipe ends with its last process.
    assert not list(temporary.iterdir())
    if end == "Ctrl-C":
        assert (coordinator.returncode, err) == (130, b"")


def test_a_folder_that_nobody_uses_is_removed_and_one_in_use_is_not(temporary):
    with files.private_folder() as used:
        (abandoned := temporary / f"{files.PREFIX}old").mkdir()
        for folder in (used, abandoned):
            (folder / "0").write_text("words")
        with files.private_folder():
            assert (used / "0").exists()
            assert not abandoned.exists()


@pytest.mark.parametrize("login", [":{0}@127.0.0.1:{1}/2", "127.0.0.1:{1}/2?password={0}"])
def test_a_store_pickles_without_its_password(guarded, monkeypatch, login):
    url = "redis://" + login.format(PASSWORD, guarded.port)
    with closing(open_store(url, prefix=login[0].replace(":", "a"))) as store:
        store.set_setting("colour", login)
        pickled = pickle.dumps(store)
    assert PASSWORD.encode() not in pickled
    for other in ("", "rgnn.db", guarded.url):
        monkeypatch.setenv("RGNN_STORE", other)
        with pytest.raises(StoreError, match="lacks the password"):
            pickle.loads(pickled)
    monkeypatch.setenv("RGNN_STORE", url)
    with closing(pickle.loads(pickled)) as copy:
        assert copy.setting("colour") == login


def test_a_store_without_a_password_needs_no_variable(location, monkeypatch):
    monkeypatch.delenv("RGNN_STORE", raising=False)
    with closing(open_store(location)) as store, closing(pickle.loads(pickle.dumps(store))) as copy:
        store.set_setting("colour", "blue")
        assert copy.setting("colour") == "blue"


def test_a_worker_makes_no_new_file_in_the_place_of_a_store(tmp_path):
    with closing(open_store(path := tmp_path / "rgnn.db")) as store:
        pickled = pickle.dumps(store)
    path.unlink()
    with pytest.raises(StoreError, match="finds no file"):
        pickle.loads(pickled)
    assert not path.exists()


@pytest.mark.parametrize(
    ("asked", "records", "limit", "expected"),
    [
        (None, 5_000, "max", 0),
        (4, 5_000, "max", 0),
        (None, 1_000_000, "max", 16),
        (None, 50_000, "max", 8),
        (None, 1_000_000, 3 << 30, 3),
        (None, 1_000_000, 1 << 28, 1),
        (6, 1_000_000, 3 << 30, 6),
        (0, 1_000_000, "max", 0),
    ],
)
def test_the_processes_fit_the_shop_the_cores_and_the_memory(
    monkeypatch, tmp_path, asked, records, limit, expected
):
    (file := tmp_path / "memory.max").write_text(f"{limit}\n")
    monkeypatch.setattr(choice, "_MEMORY_LIMITS", [tmp_path / "missing", file])
    monkeypatch.setattr(choice, "cpu_count", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=64 << 30))
    assert choice.WorkerChoice(asked).count_processes(records) == expected
