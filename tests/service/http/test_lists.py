import json

import pytest

from rgnn.item import ItemUpdate
from rgnn_service.client import Client
from rgnn_service.recommender import Recommender

CHEAP = {"price": {"max": 20}}


def test_get_and_post_give_the_recommenders_page(api, published, known):
    user, item = known["user"], known["item"]
    with Recommender(published) as shop:
        items = shop.search("item", limit=100)
        shown = {"url": "/a", "image": "a.png"}
        shop.update_items([ItemUpdate(i, {"price": n, **shown}) for n, i in enumerate(items)])
        asked = {"filter": CHEAP, "exclude": items[:2], "offset": 1, "k": 3}
        expected = {
            "recommend": (user, {"user": user}, shop.recommend(user, **asked)),
            "similar": (item, {"item": item}, shop.similar(item, **asked)),
            "bought-with": (item, {"item": item}, shop.bought_with(item, **asked)),
        }
    assert len(expected["recommend"][2].items) == 3
    for route, (id_, subject, ranking) in expected.items():
        found = api.get(f"/{route}/{id_}", params=asked | {"filter": json.dumps(CHEAP)}).json()
        assert found == api.post(f"/{route}", json=asked | subject).json()
        shown = [[p[k] for k in ("item", "price", "url", "image")] for p in found["items"]]
        assert shown == [[p.item, items.index(p.item), "/a", "a.png"] for p in ranking.items]
    ranked = api.post("/rank", json={"candidates": items, "filter": CHEAP, "exclude": items[:2]})
    assert sorted(pick["item"] for pick in ranked.json()["items"]) == items[2:21]


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("filter=category:Stout", "filter"),
        ("filter=[1]", "filter"),
        ('filter={"price":{"lt":5}}', "filter.price"),
        ("filter={}&filter={}", "filter"),
        ("offset=-1", "offset"),
        ("exclude=a&exclude=", "exclude.1"),
    ],
)
def test_a_malformed_query_is_refused_by_name(untrained, query, field):
    answer = untrained.get(f"/bought-with/kettle?{query}")
    assert (answer.status_code, answer.json()["error"]["field"]) == (422, field)


def test_a_key_that_only_reads_gets_every_list(service, known):
    with Client(service.url, key="read-secret") as client:
        order = [pick["item"] for pick in client.similar(known["item"], k=4)["items"]]
        page = client.similar(known["item"], exclude=order[:1], offset=1, k=2)
        assert [pick["item"] for pick in page["items"]] == order[2:]
        for ask in client.recommend, client.similar, client.bought_with:
            assert ask(known["item"], filter={"brand": "Nobody"})["items"] == []
        assert client.rank(order, filter={"brand": "Nobody"})["items"] == []


def test_a_query_goes_by_get_and_post_and_has_a_limit(api, known):
    asked = {"query": "sturdy lid", "k": 3}
    found = api.get(f"/recommend/{known['user']}", params=asked).json()
    assert found == api.post("/recommend", json=asked | {"user": known["user"]}).json()
    assert [pick["reason"]["kind"] for pick in found["items"]] == ["mentioned"] * 3
    assert api.post("/recommend", json={"query": "submarine"}).json()["items"] == []
    assert api.post("/recommend", json={"query": "a" * 501}).status_code == 422
