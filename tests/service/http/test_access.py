import re
import socket

import pytest

from rgnn.errors import RgnnError
from rgnn_service.http.app import ROUTES
from rgnn_service.http.server import check_address, serve
from rgnn_service.settings import ServiceSettings
from tests.service.http.servers import in_process

REVIEW = {"user": "u", "item": "i", "rating": 3}
API = [
    (method, re.sub(r"{\w+}", "x", route.path_format), route.tags == ["Writing"])
    for route in ROUTES
    for method in route.methods
    if route.include_in_schema and route.path not in ("/healthz", "/readyz")
]


@pytest.fixture
def locked(tmp_path):
    with in_process(tmp_path / "rgnn.db", api_key="old, new", read_key="reader") as client:
        yield client


def statuses(client, **headers):
    return [client.request(m, path, json={}, headers=headers).status_code for m, path, _ in API]


def test_with_keys_every_route_needs_one(locked):
    assert set(statuses(locked)) == {401}
    for wrong in ("Bearer", "Bearer ne", "Bearer newer", "Bearer old, new", "Basic new", "new"):
        assert set(statuses(locked, Authorization=wrong)) == {401}
    assert locked.get("/status", headers={"Authorization": b"Bearer \xe9"}).status_code == 401
    assert locked.get("/status").headers["WWW-Authenticate"] == "Bearer"


def test_each_of_several_keys_works_from_any_host(locked):
    for key in ("Bearer old", "bearer new"):
        assert not {401, 403} & set(statuses(locked, Authorization=key, Host="rgnn.example"))


def test_a_read_key_reads_answers_but_no_users_data_and_writes_nothing(locked):
    found = statuses(locked, Authorization="Bearer reader")
    assert [status == 403 for status in found] == [writes for *_, writes in API]
    assert 401 not in found


@pytest.mark.parametrize("query", ["user=u", "unscreened=true", "moderation=shown"])
def test_a_read_key_is_not_told_who_wrote_a_review_or_what_is_withheld(locked, query):
    response = locked.get(f"/reviews?item=i&{query}", headers={"Authorization": "Bearer reader"})
    assert response.status_code == 403


def test_probes_and_pages_need_no_key(locked):
    for path in ("/healthz", "/docs", "/docs/start.js", "/openapi.json"):
        assert locked.get(path).status_code == 200
    assert locked.get("/readyz").json()["error"]["code"] == "no_model"
    policy = locked.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example:8000"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_without_keys_a_page_from_elsewhere_neither_reads_nor_writes(untrained, headers):
    assert set(statuses(untrained, **headers)) == {403}


def test_without_keys_this_machine_and_the_console_are_served(untrained):
    for host in ("localhost:8000", "127.0.0.1", "[::1]:8000"):
        own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
        assert untrained.post("/reviews", json=REVIEW, headers=own).status_code == 202
    assert untrained.get("/docs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_a_body_that_a_form_could_send_is_refused(untrained):
    body = b'{"user": "u", "item": "i", "rating": 3}'
    for kind in (None, "text/plain", "text/plain; application/json", "multipart/form-data"):
        headers = {"Content-Type": kind} if kind else {}
        assert untrained.post("/reviews", content=body, headers=headers).status_code == 415
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    assert untrained.post("/reviews", content=body, headers=headers).status_code == 202


@pytest.mark.parametrize("keys", [{}, {"api_key": " , "}, {"read_key": "reader"}])
def test_no_other_address_than_loopback_is_served_without_a_key(keys):
    with pytest.raises(RgnnError, match="RGNN_API_KEY"):
        check_address(ServiceSettings(host="0.0.0.0", port=0, **keys))


def test_a_port_in_use_gets_a_plain_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(RgnnError, match=f"port {port} is in use; choose another with --port"):
            serve(ServiceSettings(store=str(tmp_path / "rgnn.db"), port=port))


def test_a_store_that_can_never_work_stops_the_start(tmp_path):
    (tmp_path / "notes.txt").write_text("These are not reviews. " * 50)
    with pytest.raises(RgnnError, match="not an rgnn store"):
        serve(ServiceSettings(store=str(tmp_path / "notes.txt"), port=0))
