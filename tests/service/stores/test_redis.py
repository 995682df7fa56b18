"""What is particular to Redis: settings, faults, replicas and Cluster, on real servers."""

import shutil
import subprocess
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import pytest
from redis.crc import key_slot

from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError
from rgnn_service.stores import open_store
from rgnn_service.stores.records import Marker, marker_name, now
from rgnn_service.stores.redis.reviews import RedisReviews
from rgnn_service.stores.redis.states import read_states
from rgnn_service.stores.sharding import shard_of
from tests.redis_servers import RedisServer, free_port, wait_until
from tests.service.stores.steps import add_version, raw_contents, remove, review, write

ANN, KETTLE = ("user", "ann"), ("item", "kettle")


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path) as started:
        yield started


@pytest.fixture
def store(redis_url):
    with closing(open_store(redis_url, timeout=20)) as opened:
        yield opened


@pytest.fixture
def halfway(monkeypatch):
    """Runs a step that stops after the item's side; returns what it had left to do."""

    def run(step):
        left = []
        with monkeypatch.context() as patch:
            patch.setattr(RedisReviews, "_follow", lambda _, c, serving: left.extend(c) or set())
            step()
        return left

    return run


def sides(store):
    return [(h.count, h.reviews) for h in store.reviews.histories([ANN, KETTLE], 9)]


@pytest.mark.parametrize(
    "name, value, advice",
    [("appendonly", "no", "appendonly yes"), ("maxmemory-policy", "allkeys-lru", "noeviction")],
)
def test_a_redis_that_may_lose_reviews_needs_the_operators_word(server, name, value, advice):
    with closing(open_store(server.url)) as store:
        server.client.config_set(name, value)
        for use in (store.check, lambda: open_store(server.url)):
            with pytest.raises(StoreError, match=f"{advice}.*RGNN_DURABILITY"):
                use()
    for durability in ("managed", "disposable"):
        open_store(server.url, durability=durability).close()


def test_an_unsynced_file_is_warned_of(server, caplog):
    open_store(server.url).close()
    assert "appendfsync" not in caplog.text
    server.client.config_set("appendfsync", "everysec")
    open_store(server.url).close()
    assert "appendfsync always" in caplog.text


def test_every_primary_of_a_cluster_is_checked(cluster_servers, cluster_url):
    last = cluster_servers[-1]
    last.client.config_set("maxmemory-policy", "allkeys-lfu")
    try:
        with pytest.raises(StoreError, match=f"{last.port} may evict"):
            open_store(cluster_url)
    finally:
        last.client.config_set("maxmemory-policy", "noeviction")


def test_prefixes_keep_shops_apart(redis_server, redis_url):
    with (
        closing(open_store(redis_url, prefix="shop")) as one,
        closing(open_store(redis_url, prefix="shop:eu")) as two,
    ):
        write(one, review())
        assert (one.reviews.counts().reviews, two.reviews.counts().reviews) == (1, 0)
    assert all(key.startswith(b"shop:") for key in redis_server.client.keys("*"))
    with pytest.raises(StoreError, match="prefix"):
        open_store(redis_url, prefix="{shop}")


@pytest.mark.parametrize(
    "command, message",
    [
        (("SET", "rgnn store 99"), "format 99"),
        (("SET", "1"), "not rgnn's"),
        (("SADD", "x"), "not rgnn's"),
    ],
)
def test_a_newer_or_foreign_store_is_refused(redis_server, redis_url, command, message):
    redis_server.client.execute_command(command[0], "rgnn:{meta}:format", command[1])
    with pytest.raises(StoreError, match=message):
        open_store(redis_url)


def test_no_output_holds_the_password(tmp_path):
    secret = "hunter" + "2"
    with RedisServer(tmp_path, password=secret) as server:
        host = f"127.0.0.1:{server.port}"
        for url in (server.url, f"redis://{host}/0?password={secret}"):
            with closing(open_store(url)) as store:
                assert store.location == f"redis://{host}/0"
        wrong = [f"redis://:{secret}{odd}@{host}/0" for odd in ("x", "/x", "#x", "?x", "[")]
        wrong += [f"{scheme}:{secret}@{host}" for scheme in ("reddis://", "redis:/", "redis://x")]
        wrong += [f"redis://:{secret}@127.0.0.1:{free_port()}", f"{server.url}?nonsense=1"]
        for url in wrong:
            with pytest.raises(StoreError) as refusal:
                open_store(url)
            assert secret not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_tls_is_verified(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-auth-clients", "no"]
    with RedisServer(tmp_path, *tls, "--tls-cert-file", certificate, "--tls-key-file", key):
        with closing(open_store(f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}")) as store:
            assert write(store, review()) == ["created"]
        with pytest.raises(StoreError, match="CERTIFICATE_VERIFY_FAILED"):
            open_store(f"rediss://127.0.0.1:{port}")


def test_a_killed_redis_keeps_the_review_and_the_store_recovers(server):
    with closing(open_store(server.url)) as store:
        write(store, review())
        server.kill()
        server.start()
        assert sides(store) == [(1, [review()])] * 2
        server.kill()
        for use in (store.check, lambda: sides(store), lambda: write(store, review("bob"))):
            with pytest.raises(StoreUnavailableError):
                use()
        server.start()
        assert write(store, review("bob")) == ["created"]


def test_a_redis_that_is_loading_is_unavailable_and_not_unsafe(server):
    with server.client.pipeline(transaction=False) as pipeline:
        for _ in range(5_000):
            pipeline.incr("filler")
        pipeline.execute()
    server.kill()
    server.options += ["--key-load-delay", "200"]

    def refused_as_loading():
        with pytest.raises(StoreUnavailableError) as refusal:
            open_store(server.url, timeout=20)
        return "loading" in str(refusal.value)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(server.start)
        wait_until(refused_as_loading)


def test_a_stalled_redis_times_out_and_late_replies_reach_nobody(server):
    with closing(open_store(server.url, timeout=0.5)) as store:
        store.set_setting("a", "first")
        store.set_setting("b", "second")
        server.pause()
        with pytest.raises(StoreUnavailableError):
            store.setting("a")
        server.resume()
        assert store.setting("b") == "second"


def test_a_full_redis_refuses_writes_and_still_reads_and_deletes(server):
    with closing(open_store(server.url)) as store:
        write(store, review())
        server.client.config_set("maxmemory", 1)
        store.check()
        with pytest.raises(StoreFullError, match="maxmemory"):
            write(store, review("bob"))
        assert sides(store) == [(1, [review()])] * 2
        server.client.script_flush()
        assert remove(store)
        assert store.reviews.counts() == (0, 0, 0)


def test_a_write_that_reached_one_side_is_mended(store, halfway):
    halfway(lambda: write(store, review()))
    assert (sides(store), store.reviews.unfinished()) == ([(0, []), (1, [review()])], 1)
    assert [store.reviews.mend(age) for age in (600, 0, 0)] == [0, 1, 0]
    assert sides(store) == [(1, [review()])] * 2
    halfway(lambda: remove(store))
    store.reviews.mend(0)
    assert sides(store) == [(0, [])] * 2


def test_a_retry_finishes_the_write_that_it_repeats(store, halfway):
    halfway(lambda: write(store, review()))
    assert write(store, review()) == ["unchanged"]
    assert (sides(store), store.reviews.unfinished()) == ([(1, [review()])] * 2, 0)


def test_a_late_step_does_not_undo_a_deletion(store, halfway):
    late = halfway(lambda: write(store, review()))
    remove(store)
    store.reviews._follow(late, None)
    assert sides(store) == [(0, [])] * 2


@pytest.mark.parametrize("user", ["ann-lee@x.test", "Ann-Lee@X.test"])
def test_a_write_that_races_its_users_erasure_is_undone(store, halfway, user):
    halfway(lambda: write(store, review(user, text="private")))
    store.deletions.begin_erasure(("user", "ann-lee@x.test"), now())
    store.deletions.end_erasure(("user", "ann-lee@x.test"))
    store.reviews.mend(0)
    left = raw_contents(store.location)
    assert b"private" not in left and b"ann-lee" not in left.lower()


def test_a_write_decides_again_if_its_pair_changed_after_it_was_read(store, monkeypatch):
    def read_then_delete(*arguments):
        seen = read_states(*arguments)
        monkeypatch.undo()
        remove(store)
        return seen

    monkeypatch.setattr("rgnn_service.stores.redis.reviews.read_states", read_then_delete)
    assert write(store, review()) == ["stale"]
    assert sides(store) == [(0, [])] * 2


def test_reading_profiles_is_one_command(redis_server, store):
    add_version(store, "v1")
    redis_server.client.ping()
    before = redis_server.client.info("stats")["total_commands_processed"]
    store.profiles.get("v1", [("user", str(k)) for k in range(2_000)])
    assert redis_server.client.info("stats")["total_commands_processed"] == before + 2  # and INFO


def test_a_write_waits_out_the_move_of_its_slot(cluster_servers, cluster_url):
    slot = key_slot(b"%02x" % shard_of(KETTLE))
    clients = [server.client for server in cluster_servers]
    with closing(open_store(cluster_url, timeout=20)) as store, ThreadPoolExecutor(1) as pool:
        write(store, review())
        source = next(c for c in clients if c.execute_command("CLUSTER COUNTKEYSINSLOT", slot))
        target = next(server for server in cluster_servers if server.client is not source)
        old, new = (client.execute_command("CLUSTER", "MYID") for client in (source, target.client))
        target.client.execute_command("CLUSTER SETSLOT", slot, "IMPORTING", old)
        source.execute_command("CLUSTER SETSLOT", slot, "MIGRATING", new)
        first, *rest = source.execute_command("CLUSTER GETKEYSINSLOT", slot, 99)
        source.migrate("127.0.0.1", target.port, first, 0, 5_000)

        writing = pool.submit(write, store, review("bob"))
        wait_until(lambda: "errorstat_ASK" in source.info("errorstats"))
        assert not writing.done()
        source.migrate("127.0.0.1", target.port, rest, 0, 5_000)
        for client in (target.client, *clients):
            client.execute_command("CLUSTER SETSLOT", slot, "NODE", new)
        assert writing.result() == ["created"]
        assert store.reviews.counts() == (2, 2, 1)


@pytest.mark.parametrize("owner", [ANN, KETTLE])
def test_a_review_deleted_while_a_history_is_read_is_not_counted(store, owner, monkeypatch):
    write(store, review())
    read = store.reviews._read
    monkeypatch.setattr(store.reviews, "_read", lambda *given: remove(store) and read(*given))
    [history] = store.reviews.histories([owner], 9)
    assert (history.count, history.reviews) == (0, [])


@pytest.mark.parametrize("walk", ["scan", "markers"])
def test_a_walk_through_the_store_misses_nothing_if_redis_restarts_meanwhile(server, walk):
    """A restart reshuffles each hash, so HSCAN's cursor would skip some fields."""
    users = [f"user-{k}" for k in range(3_000)]
    with closing(open_store(server.url, timeout=20)) as store:
        write(store, *(review(user) for user in users))
        store.deletions.add_markers([(marker_name("item", user), Marker(1)) for user in users])
        found = store.reviews.scan() if walk == "scan" else store.deletions.markers()
        first = list(islice(found, 1_200))
        server.kill()
        server.start()
        assert len({*first, *found}) == len(users)
