"""Real Redis servers for tests, on free loopback ports."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

VALKEY = "valkey-server"
DURABLE = ("--appendonly", "yes", "--appendfsync", "always")
UNSYNCED = ("--appendfsync", "no")  # quicker, for the shared servers that no test kills
PROMPT_SYNC = ("--repl-diskless-sync-delay", "0")
NO_CONFIG = ("--rename-command", "CONFIG", "")

_given_ports = set()


def free_port():
    """The system may offer a port again before its server has bound it, so none is given twice."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(redis.ConnectionError, redis.TimeoutError):
            if condition():
                return
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def need(program):
    if not shutil.which(program):
        if os.environ.get("CI") == "true":
            pytest.fail(f"CI must run the tests that need {program}: install it")
        pytest.skip(f"{program} is not installed")


class RedisServer:
    """A durable server, unless later `options` say otherwise. Starts and stops with `with`."""

    def __init__(self, directory, *options, password=None, program="redis-server"):
        need(program)
        self.program = program
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.port = free_port()
        self.options = [*options, *(("--requirepass", password) if password else ())]
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = redis.Redis(
            "127.0.0.1",
            self.port,
            password=password,
            socket_timeout=10,
            retry=Retry(NoBackoff(), 0),
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()
        self.client.close()

    def start(self):
        """Also restarts, on the same port and data."""
        address = ("--bind", "127.0.0.1", "--port", str(self.port))
        self.process = subprocess.Popen(
            [self.program, *address, "--save", "", *DURABLE, *self.options],
            cwd=self.directory,
            stdout=subprocess.DEVNULL,
        )
        wait_until(self.client.ping)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)


@contextmanager
def redis_cluster(directory, *options, replicas=0, program="redis-server"):
    """Three primaries, then the replicas of the first; any one's `url` reaches them all."""
    with ExitStack() as stack:
        servers, buses = [], []
        for index in range(3 + replicas):
            buses.append(free_port())
            own = ("--cluster-enabled", "yes", "--cluster-port", str(buses[-1]), *options)
            server = RedisServer(directory / str(index), *own, *PROMPT_SYNC, program=program)
            servers.append(stack.enter_context(server))
            server.client.execute_command("CLUSTER SET-CONFIG-EPOCH", index + 1)
        for index, server in enumerate(servers[:3]):
            first, last = 16384 * index // 3, 16384 * (index + 1) // 3 - 1
            server.client.execute_command("CLUSTER ADDSLOTSRANGE", first, last)
        for (_, one), (bus, other) in combinations(zip(buses, servers, strict=True), 2):
            one.client.execute_command("CLUSTER MEET", "127.0.0.1", other.port, bus)
        wait_until(lambda: all(s.client.cluster("INFO")["cluster_state"] == "ok" for s in servers))
        for replica in servers[3:]:
            replica.client.execute_command("CLUSTER REPLICATE", servers[0].client.cluster("MYID"))
        await_replicas(servers[0], replicas)
        yield servers


def await_replicas(primary, count):
    """Until each is online and has confirmed a change."""
    key = "{b}probe"  # in a Cluster, on the first primary

    def confirmed():
        with primary.client.pipeline(transaction=False) as pipeline:
            return pipeline.set(key, 1).delete(key).wait(count, 100).execute()[-1] == count

    wait_until(confirmed)


def emptied(servers):
    for server in servers:
        server.client.flushall()
    return servers[0].url


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    """Denies CONFIG, as hosted servers do."""
    with RedisServer(tmp_path_factory.mktemp("redis"), *NO_CONFIG, *UNSYNCED) as server:
        yield server


@pytest.fixture(scope="session")
def cluster_servers(tmp_path_factory):
    with redis_cluster(tmp_path_factory.mktemp("cluster"), *UNSYNCED) as servers:
        yield servers


@pytest.fixture(scope="session")
def valkey_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("valkey"), *UNSYNCED, program=VALKEY) as server:
        yield server


@pytest.fixture
def valkey_url(valkey_server):
    return emptied([valkey_server])


@pytest.fixture
def redis_url(redis_server):
    return emptied([redis_server])


@pytest.fixture
def cluster_url(cluster_servers):
    return emptied(cluster_servers)


def _location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "rgnn.db")
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture(params=["sqlite", "redis"])
def location(request, tmp_path):
    """An empty store of each kind."""
    return _location(request, tmp_path)


@pytest.fixture(params=["sqlite", "redis", "cluster"])
def any_location(request, tmp_path):
    """As `location`, and a Cluster too."""
    return _location(request, tmp_path)


@pytest.fixture(params=["sqlite", "redis", "cluster", "valkey"])
def contract_location(request, tmp_path):
    """Every server that the stores' contract holds on."""
    return _location(request, tmp_path)
