import json

import pytest

from rgnn.review import MAX_ID_LENGTH, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH
from rgnn_service.errors import StoreFullError
from rgnn_service.http.limits import MAX_BATCH, MAX_BODY, MAX_TOKENS
from rgnn_service.recommend import MAX_K
from rgnn_service.recommender import Recommender

GOOD = {"user": "u", "item": "i", "rating": 3}
JSON = {"Content-Type": "application/json"}


def refusal(response):
    """The status and the field, once the shape is checked."""
    (error,) = response.json().values()
    assert list(error) == ["code", "message", "field"]
    assert response.headers["X-Request-ID"]
    return response.status_code, error["field"]


def post(client, path, body):
    return client.post(path, content=json.dumps(body), headers=JSON)


BAD_FIELDS = [
    ("user", ""),
    ("user", " "),
    ("user", None),
    ("user", True),
    ("user", 4.5),
    ("user", 1e300),
    ("user", "a\0b"),
    ("item", "x" * (MAX_ID_LENGTH + 1)),
    ("item", ["i"]),
    ("rating", 6),
    ("rating", 0),
    ("rating", float("nan")),
    ("rating", float("inf")),
    ("rating", 10**400),
    ("rating", True),
    ("rating", "five"),
    ("text", "a\0b"),
    ("text", "x" * (MAX_TEXT_LENGTH + 1)),
    ("time", "03/04/2024"),
    ("time", "2024"),
    ("time", 1700000000),
    ("time", "0001-01-01T00:00:00+14:00"),
    ("updated", "9999-12-31T23:59:59-14:00"),
    ("txet", "misspelt"),
]


def test_a_bad_field_is_named_and_nothing_is_stored(untrained):
    for field, value in BAD_FIELDS:
        bad = {**GOOD, field: value}
        assert refusal(post(untrained, "/reviews", bad)) == (422, field)
        for batch in ([bad], [GOOD, bad]):
            response = post(untrained, "/reviews/batch", {"reviews": batch})
            assert refusal(response) == (422, f"reviews.{len(batch) - 1}.{field}")
    assert refusal(post(untrained, "/reviews", {"user": "u", "item": "i"})) == (422, "rating")
    assert untrained.get("/status").json()["reviews"] == 0


def test_a_body_that_is_no_json_object_is_refused(untrained):
    for body in ["", "{", json.dumps(GOOD).encode("utf-16"), b'{"user": "\xff"}', "9" * 5000]:
        assert refusal(untrained.post("/reviews", content=body, headers=JSON)) == (400, "body")
    for body in ([GOOD], None, "text", 7):
        assert refusal(post(untrained, "/reviews", body)) == (422, "body")


@pytest.mark.parametrize("path", ["/reviews", "/predict"])
def test_a_body_in_latin_1_is_told_where_it_goes_wrong(untrained, path):
    answer = untrained.post(path, content='{"user": "zoë"}'.encode("latin-1"), headers=JSON)
    assert "byte 12 is in another encoding" in answer.json()["error"]["message"]


@pytest.mark.parametrize("text", ["\ud83d", "\ud83d cut", "\ud83d\u00e9", "\ude00"])
def test_half_an_emoji_is_named(untrained, text):
    for field in ("user", "title", "text", "lang", "id"):
        answer = post(untrained, "/reviews", {**GOOD, field: text})
        assert refusal(answer) == (422, field)
        assert "lone surrogate" in answer.json()["error"]["message"]
    assert refusal(post(untrained, "/reviews", {**GOOD, "time": text})) == (422, "time")
    assert refusal(post(untrained, "/reviews", {**GOOD, text: 1}))[0] == 422
    pairs = [{"user": "u", "item": "i", text: 1}]
    assert refusal(post(untrained, "/predict/batch", {"pairs": pairs}))[0] == 422


@pytest.mark.parametrize("depth", [200, 900, MAX_TOKENS])
def test_nesting_of_any_depth_is_refused(untrained, depth):
    answer = untrained.post("/reviews", content="[" * depth + "]" * depth, headers=JSON)
    assert refusal(answer) in [(400, "body"), (422, "body")]


def test_the_direct_route_of_predict_refuses_as_fastapis_routes_do(untrained):
    def answers(query="", **request):
        found = (untrained.post(path + query, **request) for path in ("/predict", "/reviews"))
        return [(answer.status_code, answer.json()) for answer in found]

    pairs = [{}, [], {"user": "u"}, {"user": 4.5}, {"user": "\ud83d"}, {"user": ""}]
    for body in [*map(json.dumps, pairs), "", "{", b'"\xff"', "[" * MAX_TOKENS]:
        direct, usual = answers(content=body, headers=JSON)
        assert direct == usual, body
    for direct, usual in (answers("?k=1", json=GOOD), answers(content="{}")):
        assert direct == usual
    assert refusal(post(untrained, "/predict", GOOD)) == (422, "rating")


def test_a_body_of_countless_small_values_is_refused_unparsed(untrained):
    assert refusal(post(untrained, "/reviews/batch", [0] * (MAX_TOKENS + 1))) == (413, "body")


def test_the_largest_review_and_batch_are_accepted(untrained):
    longest = {"title": "😀" * MAX_TITLE_LENGTH, "text": "😀" * MAX_TEXT_LENGTH}
    assert post(untrained, "/reviews", {**GOOD, **longest}).status_code == 202
    full = {"title": "t", "time": "2024-01-01", "updated": "2024-01-02", "lang": "en", "id": "1"}
    batch = [{**GOOD, **full, "user": n, "text": '"so, [so]" ' * 250} for n in range(MAX_BATCH)]
    assert post(untrained, "/reviews/batch", {"reviews": batch}).status_code == 202


def test_limits_are_refused_by_name(untrained):
    over = MAX_BATCH + 1
    pairs = [{"user": "u", "item": "i"}] * over
    assert refusal(post(untrained, "/predict/batch", {"pairs": pairs})) == (422, "pairs")
    assert refusal(post(untrained, "/reviews/batch", {"reviews": [GOOD] * over})) == (
        422,
        "reviews",
    )
    assert refusal(post(untrained, "/reviews", {**GOOD, "text": " " * MAX_BODY})) == (413, "body")
    assert refusal(post(untrained, "/recommend", {"k": MAX_K + 1})) == (422, "k")
    for path in ("/recommend/u", "/similar/i", "/explain/u/i", "/items/i"):
        for k in (0, MAX_K + 1, "many"):
            assert refusal(untrained.get(path, params={"k": k})) == (422, "k")


def test_a_url_that_could_mean_another_id_deletes_nothing(untrained):
    post(untrained, "/reviews/batch", {"reviews": [{**GOOD, "user": u} for u in ("a", "\ufffd")]})
    for url, expected in {
        "/users?user=a&b": (422, "b"),
        "/users?user=b&user=a": (422, "user"),
        "/users/a?item=i": (422, "item"),
        "/users?user=%FF": (422, "query"),
        "/users/%FF": (422, "path"),
        "/users/a%00": (422, "user"),
        "/users/a/": (404, None),
        "/users": (422, "user"),
    }.items():
        assert refusal(untrained.delete(url)) == expected, url
    assert untrained.get("/status").json()["reviews"] == 2


def test_unknown_routes_and_methods_get_the_same_shape(untrained):
    for path in ("/nothing", "/explain/a%2Fb", "/console/..%2Fsettings.py", "/docs/nothing.js"):
        assert refusal(untrained.get(path)) == (404, None)
    response = untrained.post("/items/i", json={})
    assert refusal(response) == (405, None)
    assert response.headers["Allow"] == "DELETE, GET, PUT"


@pytest.mark.parametrize(
    ("error", "status", "shown"),
    [(KeyError("private"), 500, "its log has"), (StoreFullError("free space"), 507, "free space")],
)
def test_failures_get_the_same_shape(untrained, monkeypatch, error, status, shown):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(Recommender, "add_reviews", fail)
    response = post(untrained, "/reviews", GOOD)
    assert refusal(response) == (status, None)
    assert shown in response.text
    assert "private" not in response.text


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"user": " "}, "user"),
        ({"item": "a\0"}, "item"),
        ({"item": "x" * 513}, "item"),
        ({"user": True}, "user"),
        ({"rating": 5}, "rating"),
    ],
)
def test_a_bad_pair_in_a_batch_is_named(untrained, change, field):
    pair = {"user": "ann", "item": 7}
    response = post(untrained, "/predict/batch", {"pairs": [pair, pair | change]})
    assert refusal(response) == (422, f"pairs.1.{field}")
