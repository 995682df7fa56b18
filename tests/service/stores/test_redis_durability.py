"""What a write waits for before it is acknowledged: Redis's file, and a replica."""

import resource
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

import pytest

from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError
from rgnn_service.stores import open_store
from tests.redis_servers import (
    PROMPT_SYNC,
    VALKEY,
    RedisServer,
    await_replicas,
    emptied,
    wait_until,
)
from tests.service.stores.steps import remove, review, update, write

NO_WAIT = "--rename-command", "WAIT", ""
EVERYSEC = "--appendfsync", "everysec"
SLOW_DISK = """
#include <unistd.h>
int fdatasync(int file) {
    while (access("slow", F_OK) == 0) usleep(1000);
    return 0;
}
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the disk's faults need Linux")


@contextmanager
def replicated(folder, count, *options, program="redis-server"):
    with ExitStack() as stack:
        primary = stack.enter_context(RedisServer(folder, *PROMPT_SYNC, *options, program=program))
        follow = "--replicaof", "127.0.0.1", str(primary.port)
        replicas = [
            stack.enter_context(RedisServer(folder / str(k), *follow, program=program))
            for k in range(count)
        ]
        await_replicas(primary, count)
        yield primary, *replicas


@on_linux
@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler is installed")
def test_no_acknowledged_review_waits_in_memory_for_a_slow_sync(tmp_path, monkeypatch):
    library = tmp_path / "slow.so"
    build = ["cc", "-shared", "-fPIC", "-o", library, "-x", "c", "-"]
    subprocess.run(build, input=SLOW_DISK, text=True, check=True)
    monkeypatch.setenv("LD_PRELOAD", str(library))
    with (
        RedisServer(tmp_path, *EVERYSEC) as server,
        closing(open_store(server.url, timeout=20)) as store,
    ):
        (tmp_path / "slow").touch()
        client = server.client
        wait_until(lambda: client.incr("filler") and client.info()["aof_pending_bio_fsync"])
        assert write(store, review()) == ["created"]
        server.kill()
        (tmp_path / "slow").unlink()
        server.start()
        assert list(store.reviews.scan()) == [review()]


@on_linux
@pytest.mark.parametrize(
    ("policy", "refusal"), [("everysec", StoreFullError), ("always", StoreUnavailableError)]
)
def test_the_write_that_fills_the_disk_is_refused(tmp_path, monkeypatch, policy, refusal):
    # Python ignores SIGXFSZ; a Redis that inherits this sees a failed write, as on a full disk.
    monkeypatch.setattr(subprocess, "Popen", partial(subprocess.Popen, restore_signals=False))
    with (
        RedisServer(tmp_path, "--appendfsync", policy) as server,
        closing(open_store(server.url, timeout=20)) as store,
    ):
        write(store, review())
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, 1))
        with pytest.raises(refusal):
            update(store, available=False)
        with pytest.raises(refusal):
            write(store, review("bob"))
        if policy == "everysec":  # with `always`, Redis exits
            assert list(store.reviews.scan()) == [review()]


def test_a_write_waits_for_a_replica(tmp_path):
    with replicated(tmp_path, 1) as (primary, replica):
        with pytest.raises(StoreUnavailableError, match="is a replica"):
            open_store(replica.url)
        with closing(open_store(primary.url, timeout=20)) as store:
            write(store, review())
        with closing(open_store(primary.url, timeout=0.6)) as store:
            replica.pause()
            for _retry in range(2):
                with pytest.raises(StoreUnavailableError, match="no replica confirmed"):
                    write(store, review("bob", "mug"))
        replica.resume()
        replica.client.replicaof("NO", "ONE")
        with closing(open_store(replica.url)) as promoted:
            assert promoted.reviews.histories([("user", "ann")], 9)[0].reviews == [review()]


def test_a_write_waits_for_a_replica_that_has_only_just_come(tmp_path):
    with (
        RedisServer(tmp_path, *PROMPT_SYNC) as primary,
        closing(open_store(primary.url, timeout=0.6)) as store,
        RedisServer(tmp_path / "replica", "--replicaof", "127.0.0.1", str(primary.port)) as replica,
    ):
        await_replicas(primary, 1)
        replica.pause()
        with pytest.raises(StoreUnavailableError, match="no replica confirmed"):
            write(store, review())


def test_a_write_waits_for_every_replica_but_outlasts_the_stall_of_one(tmp_path):
    with (
        replicated(tmp_path, 2) as (primary, prompt, slow),
        closing(open_store(primary.url, timeout=20)) as store,
        ThreadPoolExecutor(1) as pool,
    ):
        slow.pause()
        writing = pool.submit(store.set_setting, "name", "value")
        wait_until(lambda: prompt.client.hget("rgnn:{meta}:settings", "name"))
        with pytest.raises(TimeoutError):
            writing.result(0.1)
        writing.result()
        assert write(store, review()) == ["created"]


def test_another_workers_repeat_waits_for_the_first_attempt(tmp_path):
    with replicated(tmp_path, 1, program=VALKEY) as (primary, replica):
        open_store(primary.url).close()
        replica.pause()
        for _worker in range(2):
            with (
                closing(open_store(primary.url, timeout=0.6)) as store,
                pytest.raises(StoreUnavailableError, match="no replica confirmed"),
            ):
                write(store, review())


def test_without_wait_a_replicated_redis_is_refused_or_works_whole(tmp_path, caplog):
    with RedisServer(tmp_path, *PROMPT_SYNC, *NO_WAIT) as primary:
        with closing(open_store(primary.url, prefix="alone")) as store:
            assert write(store, review()) == ["created"]
        with RedisServer(tmp_path / "replica", "--replicaof", "127.0.0.1", str(primary.port)):
            wait_until(lambda: "online" in str(primary.client.info("replication")))
            with pytest.raises(StoreError, match=r"denies WAIT.*RGNN_DURABILITY"):
                open_store(primary.url)
            assert not primary.client.keys("rgnn:*")
            for word in ("managed", "disposable"):
                with closing(open_store(primary.url, prefix=word, durability=word)) as store:
                    assert write(store, review()) == ["created"]
                    assert store.reviews.counts() == (1, 1, 1)
    assert caplog.text.count("denies WAIT") == 1


def test_a_write_is_finished_when_wait_is_taken_away_under_it(tmp_path):
    with (
        replicated(tmp_path, 1) as (primary, _),
        closing(open_store(primary.url, durability="managed", timeout=20)) as store,
    ):
        primary.client.execute_command("ACL SETUSER default -wait")
        write(store, review())
        assert (store.reviews.counts(), store.reviews.unfinished()) == ((1, 1, 1), 0)


def as_stock_user(*servers):
    """The URL for a user with the rights that hosts give by default."""
    for server in servers:
        server.client.execute_command("ACL SETUSER shop on >secret ~rgnn:* +@all -@dangerous")
    return f"redis://shop:secret@127.0.0.1:{servers[0].port}"


@pytest.mark.parametrize("kind", ["redis_server", "valkey_server", "cluster_servers"])
def test_a_user_without_info_needs_the_operators_word(request, kind):
    servers = request.getfixturevalue(kind)
    servers = servers if isinstance(servers, list) else [servers]
    url = as_stock_user(*servers)
    with pytest.raises(StoreError, match=r"denies INFO.*\+info.*RGNN_DURABILITY"):
        open_store(url)
    for word in ("managed", "disposable"):
        emptied(servers)
        with closing(open_store(url, durability=word, timeout=20)) as store:
            assert write(store, review(), review("bob", "mug")) == ["created"] * 2
            assert remove(store)
            assert list(store.reviews.scan()) == [review("bob", "mug")]


def test_a_user_without_info_still_waits_for_a_replica(tmp_path):
    with replicated(tmp_path, 1) as (primary, replica):
        with pytest.raises(StoreUnavailableError, match="is a replica"):
            open_store(as_stock_user(replica), durability="managed")
        with closing(open_store(as_stock_user(primary), durability="managed")) as store:
            write(store, review())
            replica.pause()
            with pytest.raises(StoreUnavailableError, match="no replica confirmed"):
                write(store, review("bob"))


def test_after_a_failover_the_name_is_followed_to_the_new_primary(tmp_path, monkeypatch):
    resolve = socket.getaddrinfo

    def point_name_at(server):
        def lookup(host, port, *rest):
            named = host == "primary.test"
            return resolve("127.0.0.1", server.port if named else port, *rest)

        monkeypatch.setattr(socket, "getaddrinfo", lookup)

    with replicated(tmp_path, 1) as (old, new):
        point_name_at(old)
        with closing(open_store("redis://primary.test", timeout=20)) as store:
            write(store, review())
            new.client.replicaof("NO", "ONE")
            old.client.replicaof("127.0.0.1", new.port)  # its clients stay connected
            point_name_at(new)
            with suppress(StoreUnavailableError):
                store.check()
            store.check()
            assert store.reviews.counts().reviews == 1
