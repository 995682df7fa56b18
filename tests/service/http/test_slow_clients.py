"""Clients that stall, trickle, hoard or never read, against a service with short time limits."""

import gc
import http.client
import json
import select
import socket
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest

from rgnn_service.http.limits import MAX_BATCH_BODY, MAX_BODY, MAX_HELD, MIN_RATE, SMALL_BODY
from tests.redis_servers import wait_until
from tests.service.http.servers import Service

BATCH = json.dumps({"reviews": [{"user": "u", "item": "i", "rating": 4}]}).encode()
PROBE = b"GET /healthz HTTP/1.1\r\n\r\n"


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    store = tmp_path_factory.mktemp("hasty") / "rgnn.db"
    with Service(store, {"MAX_STALL": 1, "KEEP_ALIVE": 1.5}, api_key="secret") as service:
        yield service


def connect(service):
    return socket.create_connection(("127.0.0.1", service.port), timeout=20)


def head(size, key="secret"):
    return (
        f"POST /reviews/batch HTTP/1.1\r\nAuthorization: Bearer {key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {size}\r\n\r\n"
    ).encode()


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response).get("error", {}).get("code")


def count_logged(service, code):
    return service.output().count(f'"error":"{code}"')


def all_answers(service, start, then=b""):
    """Sends `start`, and `then` over and over. Gives what came before the service hung up."""
    answers, deadline = [], time.monotonic() + 20
    with connect(service) as connection, suppress(ConnectionError):
        connection.sendall(start)
        while True:
            assert time.monotonic() < deadline, "the connection stays open"
            if select.select([connection], [], [], 0.1)[0]:
                answers.append(answer(connection))
            else:
                connection.sendall(then)
    return answers


def test_every_kind_of_stall_ends_the_connection(hasty):
    too_slow, refused, healthy = (408, "too_slow"), (401, "unauthorized"), (200, None)
    chunked = head(0).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
    clients = {
        "silent": ([b""], []),
        "stalled head": ([b"POST /reviews HT"], [too_slow]),
        "trickled head": ([b"GET / HTTP/1.1\r\nCookie: ", b"x"], [too_slow]),
        "stalled body": ([head(MAX_BODY) + b" " * (MAX_BODY - 1)], [too_slow]),
        "trickled body": ([head(MAX_BODY), b" "], [too_slow]),
        "trickled chunks": ([chunked, b"1\r\n \r\n"], [too_slow]),
        "refused, then stalled": ([head(MAX_BODY, "wrong") + b" " * 500_000], [refused]),
        "refused, then trickled": ([head(MAX_BODY, "wrong"), b" "], [refused]),
        "blank lines": ([PROBE, b"\r\n"], [healthy, too_slow]),
        "stalled second request": ([PROBE + b"GET /"], [healthy]),
    }
    with ThreadPoolExecutor(len(clients)) as pool:
        got = {name: pool.submit(all_answers, hasty, *sent) for name, (sent, _) in clients.items()}
    assert {name: got[name].result() for name in got} == {n: c[1] for n, c in clients.items()}
    wait_until(lambda: count_logged(hasty, "too_slow") == 3)


def test_a_slow_but_steady_batch_of_the_largest_size_gets_through(hasty):
    body = BATCH.ljust(MAX_BATCH_BODY)
    with connect(hasty) as connection:
        connection.sendall(head(len(body)))
        for piece in range(20):  # for longer than any of the service's timeouts
            connection.sendall(body[piece * MIN_RATE :][:MIN_RATE])
            time.sleep(0.1)
        connection.sendall(body[20 * MIN_RATE :])
        assert answer(connection) == (202, None)


@pytest.mark.parametrize("requests", [100, 100_000])
def test_a_client_that_never_reads_is_dropped(hasty, requests):
    process = psutil.Process(hasty.process.pid)
    with connect(hasty) as connection:
        assert hasty.api.get("/healthz").status_code == 200
        address = connection.getsockname()
        assert any(known.raddr == address for known in process.net_connections())
        with suppress(ConnectionError):
            connection.sendall(b"GET /docs/swagger-ui-bundle.js HTTP/1.1\r\n\r\n" * requests)
        wait_until(lambda: all(known.raddr != address for known in process.net_connections()))
    assert hasty.api.get("/healthz").status_code == 200
    assert not [line for line in hasty.log() if line["level"] == "error"]


def test_uploads_share_a_bound_that_leaves_room_for_reads(service):
    count = MAX_HELD // MAX_BATCH_BODY
    cut_off = count_logged(service, "bad_request")
    with ExitStack() as stack:
        uploads = [stack.enter_context(connect(service)) for _ in range(count + 2)]
        for upload in uploads:
            upload.sendall(head(MAX_BATCH_BODY, "write-secret") + b" " * (MAX_BATCH_BODY - 1))
        wait_until(lambda: len(select.select(uploads, [], [], 0)[0]) == 2)
        assert {answer(u) for u in select.select(uploads, [], [], 0)[0]} == {(429, "busy")}
        pairs = [{"user": "u" * 100, "item": "i"}] * 1_000
        assert len(json.dumps(pairs)) > SMALL_BODY
        assert service.api.post("/predict/batch", json={"pairs": pairs}).status_code == 200
    wait_until(lambda: count_logged(service, "bad_request") >= cut_off + count)
    with connect(service) as connection:
        connection.sendall(head(MAX_BATCH_BODY, "write-secret") + BATCH.ljust(MAX_BATCH_BODY))
        assert answer(connection) == (200, None)


@pytest.mark.parametrize("path", ["/reviews", "/predict"])
@pytest.mark.parametrize(("start", "status"), [(b"{", 400), (b'"\xff"', 400), (b"{}", 422)])
def test_a_refused_body_is_freed_without_the_collector(untrained, path, start, status):
    def post():
        headers = {"Content-Type": "application/json"}
        assert untrained.post(path, content=body, headers=headers).status_code == status

    body = start.ljust(MAX_BODY)
    post()
    gc.disable()
    tracemalloc.start()
    try:
        post()
        kept = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(False, "*/httpx*")])
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(trace.size for trace in kept.traces) < MAX_BODY / 10
