"""A Cluster whose nodes fail, and the URL that names several of them."""

import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count

import pytest

from rgnn_cli.output import complain
from rgnn_service.errors import StoreError, StoreUnavailableError
from rgnn_service.stores import open_store
from rgnn_service.stores.redis.address import Address
from tests.redis_servers import (
    UNSYNCED,
    await_replicas,
    free_port,
    redis_cluster,
    wait_until,
)
from tests.service.stores.steps import review, write


def url_of(*ports, login=""):
    return f"redis://{login}" + ",".join(f"127.0.0.1:{port}" for port in ports)


@contextmanager
def writers(store):
    """Three threads post reviews. Gives those that were acknowledged, and the refusals."""
    acknowledged, refusals, numbers, done = [], [], count(), threading.Event()

    def post():
        while not done.wait(0.002):
            number = next(numbers)
            posted = review(f"user-{number}", f"item-{number}")
            try:
                write(store, posted)
            except StoreUnavailableError as refusal:
                refusals.append(refusal)
                done.wait(0.05)
            else:
                acknowledged.append(posted)

    with ThreadPoolExecutor(3) as pool:
        threads = [pool.submit(post) for _ in range(3)]
        try:
            yield acknowledged, refusals
        finally:
            done.set()
    for thread in threads:
        thread.result()


def await_more(acknowledged):
    enough = len(acknowledged) + 50
    wait_until(lambda: len(acknowledged) >= enough)


def await_promotion(server):
    wait_until(lambda: server.client.info("replication")["role"] == "master")


def test_no_failover_loses_an_acknowledged_review(tmp_path):
    with redis_cluster(tmp_path, *UNSYNCED, replicas=1) as servers:
        first, *others, second = servers
        url = url_of(second.port, first.port)
        with closing(open_store(url, timeout=20)) as store, writers(store) as (kept, refusals):
            await_more(kept)
            # The primaries heed only a node that they know as a replica.
            wait_until(lambda: all("slave" in str(s.client.cluster("NODES")) for s in servers))
            second.client.execute_command("CLUSTER FAILOVER")
            await_promotion(second)
            await_more(kept)
            assert not refusals

            await_replicas(second, 1)
            for server in (first, *others):
                server.client.config_set("cluster-node-timeout", 500)
            await_more(kept)
            second.kill()
            await_promotion(first)
            for server in (first, *others):
                server.client.config_set("cluster-node-timeout", 15_000)
            await_more(kept)
            assert refusals

        with closing(open_store(url, timeout=20)) as newcomer:  # its first node is dead
            users = newcomer.reviews.histories([("user", posted.user) for posted in kept], 9)
            assert [history.reviews for history in users] == [[posted] for posted in kept]


def test_one_live_node_is_enough_to_start(cluster_servers, cluster_url):
    with socket.create_server(("127.0.0.1", 0)) as hung:
        url = url_of(free_port(), hung.getsockname()[1], cluster_servers[1].port)
        # Waiting out the node that hangs would take an hour.
        with closing(open_store(url, timeout=3600)) as store:
            assert write(store, review()) == ["created"]
            assert store.location == url
    with pytest.raises(StoreUnavailableError):
        open_store(url_of(free_port(), free_port()))


def test_servers_that_are_no_cluster_cannot_share_a_url(redis_server):
    with pytest.raises(StoreError, match="not in a Cluster"):
        open_store(url_of(redis_server.port, free_port()))


def test_every_node_in_a_url_is_read():
    address = Address.parse("rediss://shop:a,b%40@one:7000,two, [::1]:7002/0?ssl_ca_certs=a,b.pem")
    assert address.nodes == (("one", 7000), ("two", 6379), ("::1", 7002))
    assert (address.options["password"], address.options["ssl_ca_certs"]) == ("a,b@", "a,b.pem")


def test_no_message_about_several_nodes_holds_the_password(cluster_servers, capsys):
    secret = "hunter" + "2"
    live, dead = (f"127.0.0.1:{port}" for port in (cluster_servers[0].port, free_port()))
    with pytest.raises(StoreError, match="refused the user name or password"):
        open_store(f"redis://shop:{secret}@{dead},{live}")
    for url in [
        f"redis://shop:{secret}@{dead},{live}",
        f"redis://:{secret}@{dead},redis://:{secret}@{live}",
        f"redis://shop:{secret}@{dead},shop:{secret}@{live}",
        f"redis://:{secret}@{dead},",
        f"redis://:1,{secret}/@{dead},{live}",
        f":{secret}@localhost,{live}",
    ]:
        with pytest.raises(StoreError) as refusal:
            open_store(url)
        complain(f"there is no file {url}")
        shown = "".join(traceback.format_exception(refusal.value)) + capsys.readouterr().err
        assert secret not in shown
