import re
from dataclasses import asdict
from urllib.parse import quote

import pytest

from rgnn_service.http.app import ROUTES
from rgnn_service.recommender import Recommender

ODD_IDS = [
    "0108775015",
    "cable/6m",
    "a&b+c",
    "{x}:y",
    "NA",
    "zoë@example.com",
    "50%2F",
    "batch",
    "a\n",
]


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def items(ranking):
    return [pick["item"] for pick in ranking["items"]]


def test_a_prediction_is_the_recommenders(api, published, known):
    with Recommender(published) as recommender:
        expected = asdict(recommender.predict(**known))
    assert ok(api.post("/predict", json=known)) == expected
    assert expected["user_reviews"] > 0


def test_a_batch_answers_in_order_and_marks_cold_starts(api, known):
    pairs = [known, {"user": "nobody", "item": known["item"]}, {"user": "nobody", "item": "none"}]
    batch = ok(api.post("/predict/batch", json={"pairs": pairs}))["predictions"]
    assert batch == [pytest.approx(ok(api.post("/predict", json=pair))) for pair in pairs]
    assert [(p["user_reviews"] > 0, p["item_reviews"] > 0) for p in batch] == [
        (True, True),
        (False, True),
        (False, False),
    ]
    assert ok(api.post("/predict/batch", json={"pairs": []})) == {"predictions": []}


def test_a_review_shows_on_the_next_read_and_is_safe_to_repeat(api, known):
    pair = {"user": "new", "item": known["item"]}
    review = {**pair, "rating": 1, "text": "The clamp broke.", "title": None}
    before = ok(api.post("/predict", json=pair))
    receipt = ok(api.post("/reviews", json=review))
    after = ok(api.post("/predict", json=pair))
    assert (receipt["result"], receipt["predicted"]) == ("created", before["rating"])
    assert (after["user_reviews"], after["item_reviews"]) == (1, before["item_reviews"] + 1)
    assert after["rating"] < before["rating"]
    later = [review, {**review, "rating": 2}, {**review, "time": "2001-01-01"}]
    results = [ok(api.post("/reviews", json=version))["result"] for version in later]
    assert results == ["unchanged", "updated", "stale"]


def test_ids_come_back_as_they_went_in_by_path_and_by_query(api):
    reviews = [{"user": name, "item": name, "rating": 4, "text": "Sturdy."} for name in ODD_IDS]
    ok(api.post("/reviews/batch", json={"reviews": reviews}))
    for name in ODD_IDS:
        escaped = quote(name, safe="")
        explanation = ok(api.get(f"/explain/{escaped}/{escaped}"))
        assert explanation == ok(api.get("/explain", params={"user": name, "item": name}))
        assert (explanation["user"], explanation["item"]) == (name, name)
        assert (explanation["user_reviews"], explanation["item_reviews"]) == (1, 1)
        for route, side in [("recommend", "user"), ("similar", "item"), ("items", "item")]:
            by_query = ok(api.get(f"/{route}", params={side: name}))
            assert ok(api.get(f"/{route}/{escaped}")) == by_query
        assert ok(api.put(f"/items/{escaped}", json={"available": False}))["item"] == name
        assert ok(api.delete(f"/users/{escaped}")) == {"deleted": 1}


def test_every_id_in_a_path_is_decoded():
    names = {name for r in ROUTES if r.include_in_schema for name in re.findall("{(.*?)}", r.path)}
    assert {name.partition(":")[2] for name in names} == {"id"}


def test_a_whole_number_means_its_digits(api):
    long = 123456789012345678901234567890
    ok(api.post("/reviews", json={"user": 42, "item": long, "rating": 5, "id": 7}))
    for user in ("42", 42, 42.0):
        answer = ok(api.post("/predict", json={"user": user, "item": str(long)}))
        assert (answer["user"], answer["user_reviews"], answer["item_reviews"]) == ("42", 1, 1)


def test_dates_are_utc_unless_they_say_otherwise(untrained, tmp_path):
    dates = ["2024-03-01T10:00:00Z", "2024-03-01 10:00", "2024-03-01T12:00:00+02:00"]
    reviews = [{"user": date, "item": "i", "rating": 3, "time": date} for date in dates]
    assert untrained.post("/reviews/batch", json={"reviews": reviews}).is_success
    with Recommender(tmp_path / "empty.db") as recommender:
        assert {review.written for review in recommender.export()} == {1709287200_000000}


def test_an_explanation_has_parts_that_sum_to_its_rating(api, known):
    answer = ok(api.get("/explain", params={**known, "k": 3}))
    assert answer["rating"] == pytest.approx(ok(api.post("/predict", json=known))["rating"])
    assert sum(answer["parts"].values()) == pytest.approx(answer["rating"])
    assert len(answer["user_keywords"]) == len(answer["item_keywords"]) == 3


def test_the_graph_is_of_one_side(api, known):
    for side, name in known.items():
        graph = ok(api.get("/graph", params={side: name, "recent": 2}))
        assert (graph["side"], graph["id"], len(graph["recent"])) == (side, name, 2)
        assert graph["nodes"] and graph["edges"]
    assert api.get("/graph", params=known).status_code == api.get("/graph").status_code == 422


def test_lists_follow_their_options(api, known):
    first = items(ok(api.get(f"/recommend/{known['user']}?k=4")))
    assert len(first) == 4
    without = ok(api.post("/recommend", json={"user": known["user"], "exclude": first[:1], "k": 3}))
    assert items(without) == first[1:]
    assert not items(ok(api.get("/recommend", params={"user": known["user"], "min_rating": 6})))
    assert not ok(api.post("/recommend", json={}))["personal"]
    assert ok(api.post("/recommend", json={"items": first[:2]}))["personal"]
    ranked = ok(
        api.post("/rank", json={"user": known["user"], "candidates": [*first[::-1], "new"]})
    )
    assert [item for item in items(ranked) if item != "new"] == first
    assert len(items(ok(api.get(f"/similar/{known['item']}?k=2")))) == 2


def test_an_unavailable_item_leaves_the_lists_until_it_is_back(api, known):
    def recommended():
        return items(ok(api.get(f"/recommend/{known['user']}?k=3")))

    first, second, _ = before = recommended()
    ok(api.put("/items", params={"item": first}, json={"available": False}))
    assert recommended()[0] == second
    back = [{"item": first, "available": True}]
    assert ok(api.post("/items/batch", json={"items": back})) == {"items": back}
    assert recommended() == before


def test_deletions_count_what_they_remove(api, known):
    before = ok(api.post("/predict", json=known))
    assert ok(api.delete("/reviews", params=known)) == {"deleted": 1}
    assert ok(api.delete("/reviews", params=known)) == {"deleted": 0}
    assert ok(api.delete(f"/items/{known['item']}")) == {"deleted": before["item_reviews"] - 1}
    user = {"user": known["user"]}
    assert ok(api.delete("/users", params=user)) == {"deleted": before["user_reviews"] - 1}
    after = ok(api.post("/predict", json=known))
    assert (after["user_reviews"], after["item_reviews"]) == (0, 0)


def test_status_and_search_describe_the_store_but_not_where_it_is(api, published, shop, trained):
    response = api.get("/status")
    status = ok(response)
    assert (status["reviews"], status["scale"]) == (len(shop), {"low": 1, "high": 5})
    assert status["model"] == trained.bundle.manifest.model_dump(mode="json")
    assert published not in response.text
    found = ok(api.get("/search", params={"side": "user", "prefix": "shopper-01", "limit": 2}))
    assert found == {"ids": ["shopper-010", "shopper-011"]}


def test_before_any_training_reviews_are_kept_and_reads_name_the_command(untrained):
    review = {"user": "u", "item": "i", "rating": 5}
    assert untrained.post("/reviews", json=review).status_code == 202
    assert untrained.post("/reviews/batch", json={"reviews": [review]}).status_code == 202
    assert ok(untrained.get("/status"))["reviews"] == 1
    assert ok(untrained.get("/healthz")) == {"status": "ok"}
    paths = ["/readyz", "/explain/u/i", "/recommend/u", "/similar/i"]
    predicted = untrained.post("/predict", json={"user": "u", "item": "i"})
    for response in [predicted, *map(untrained.get, paths)]:
        assert response.status_code == 503
        assert "rgnn train" in response.json()["error"]["message"]
        assert response.headers["Retry-After"]
