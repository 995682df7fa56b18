"""What only a real server shows: workers, signals, sockets and a Redis that fails."""

import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rgnn_service.http.limits import MAX_BODY, MAX_HEAD
from rgnn_service.http.server import _worker_app
from rgnn_service.recommender import Recommender
from rgnn_service.settings import ServiceSettings
from tests.redis_servers import RedisServer, wait_until
from tests.service.http.servers import Service, fill
from tests.service.http.test_observing import read_metrics

REVIEW = {"user": "u", "item": "i", "rating": 4}


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def begin_post(service, **headers):
    """A request whose body is still to come."""
    connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
    connection.putrequest("POST", "/reviews")
    for name, value in {**service.headers, "Content-Type": "application/json", **headers}.items():
        connection.putheader(name, value)
    connection.endheaders()
    return closing(connection)


def test_a_worker_multiplies_on_one_thread_however_many_cores_the_host_has():
    with threadpool_limits(4, user_api="blas"):
        _worker_app(ServiceSettings())
        assert all(p["num_threads"] == 1 for p in threadpool_info() if p["user_api"] == "blas")


def test_a_large_body_is_refused_before_it_has_arrived(service):
    with begin_post(service, **{"Content-Length": MAX_BODY + 1}) as announced:
        assert announced.getresponse().status == 413
    with begin_post(service, **{"Transfer-Encoding": "chunked"}) as endless:
        endless.send(b"%x\r\n%s\r\n" % (MAX_BODY + 1, b" " * (MAX_BODY + 1)))
        assert endless.getresponse().status == 413


BROKEN_HEADS = {
    "endless header": (b"GET / HTTP/1.1\r\nCookie: " + b"x" * MAX_HEAD, 431),
    "long header": (b"GET / HTTP/1.1\r\nCookie: " + b"x" * MAX_HEAD + b"\r\n\r\n", 431),
    "long URL": (b"GET /" + b"x" * MAX_HEAD + b" HTTP/1.1\r\n\r\n", 431),
    "space in the URL": (b"GET /a b HTTP/1.1\r\n\r\n", 400),
    "tunnel": (b"CONNECT / HTTP/1.1\r\n\r\n", 400),
}


@pytest.mark.parametrize(("sent", "status"), BROKEN_HEADS.values(), ids=BROKEN_HEADS)
def test_a_broken_head_is_refused_in_the_usual_shape(service, sent, status):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(sent)
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.status == status
        assert json.load(response)["error"]["message"]


def test_a_head_of_the_largest_size_is_accepted(service):
    head = b"GET /healthz HTTP/1.1\r\nCookie: ".ljust(MAX_HEAD - 4, b"x") + b"\r\n\r\n"
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(head)
        assert connection.recv(100).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("connection", ["Upgrade, HTTP2-Settings", "Upgrade, close"])
def test_a_client_that_offers_http2_keeps_its_body(service, known, connection):
    offer = {"Connection": connection, "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}
    for _ in range(2):
        assert service.api.post("/predict", json=known, headers=offer).json()["user_reviews"]


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_a_request_that_has_begun(tmp_path, workers):
    body = json.dumps(REVIEW).encode()
    headers = {"Content-Length": len(body), "Expect": "100-continue"}
    store = tmp_path / "rgnn.db"
    with Service(store, workers=workers) as service, begin_post(service, **headers) as connection:
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
        service.process.terminate()
        wait_until(lambda: is_closed(service.port))
        connection.send(body)
        assert connection.getresponse().status == 202
        assert service.process.wait(30) == 0
        assert [line["status"] for line in service.log() if "status" in line] == [202]
    with Recommender(store) as recommender:
        assert recommender.status().reviews == 1


def test_workers_add_up_their_metrics_and_end_with_their_parent(published, known):
    with Service(published, workers=2) as service:
        workers = psutil.Process(service.process.pid).children()
        workers = [worker for worker in workers if "spawn_main" in "".join(worker.cmdline())]
        assert len(workers) == 2
        for total, other in enumerate(workers, 1):
            other.suspend()  # so that each worker answers in turn
            with service.client() as api:
                assert api.post("/predict", json=known).status_code == 200
                metrics = read_metrics(api)
            other.resume()
            assert metrics["rgnn_predictions_total"] == total
            assert metrics["rgnn_request_seconds_count POST /predict 200"] == total
        service.process.kill()
        wait_until(lambda: is_closed(service.port))


def test_redis_with_its_default_sync_serves_after_one_warning_in_the_log(tmp_path):
    with RedisServer(tmp_path, "--appendfsync", "everysec") as redis, Service(redis.url) as service:
        assert service.api.post("/reviews", json=REVIEW).status_code == 202
        assert service.stop() == 0
        assert sum("appendfsync always" in line["message"] for line in service.log()) == 1


def test_it_starts_without_redis_and_outlasts_a_stall_and_a_crash(tmp_path, shop, trained, known):
    calls = [
        ("POST", "/predict", known),
        ("POST", "/reviews", REVIEW),
        ("POST", "/reviews/batch", {"reviews": [REVIEW]}),
        ("GET", "/explain/u/i", None),
        ("GET", "/recommend/u", None),
        ("DELETE", "/users/nobody", None),
        ("GET", "/readyz", None),
    ]

    def call_all(service, times):
        with ThreadPoolExecutor(len(calls) * times) as pool:
            return list(pool.map(lambda c: service.api.request(*c[:2], json=c[2]), calls * times))

    def check_outage(service):
        for response in call_all(service, 10):
            assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
            assert response.json()["error"]["code"] == "store_unavailable"
            assert "redis-secret" not in response.text
        assert "127.0.0.1" not in service.api.get("/readyz").text
        assert service.api.get("/healthz").status_code == 200
        assert read_metrics(service.api)["rgnn_store_up"] == 0

    def check_recovery(service):
        wait_until(lambda: all(response.status_code == 200 for response in call_all(service, 1)))

    with RedisServer(tmp_path, password="redis-secret") as redis:
        fill(redis.url, shop[:200], trained)
        redis.kill()
        with Service(redis.url, store_timeout=0.5) as service:
            check_outage(service)
            redis.start()
            check_recovery(service)
            for fail, mend in [(redis.pause, redis.resume), (redis.kill, redis.start)]:
                fail()
                check_outage(service)
                mend()
                check_recovery(service)
            assert service.stop() == 0
            assert "waiting for the store" in service.output()
            assert "redis-secret" not in service.output()
