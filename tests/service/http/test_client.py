import subprocess
import sys
from datetime import UTC, datetime

import httpx
import pytest

from rgnn.event import Event
from rgnn.item import ItemUpdate
from rgnn.review import Review
from rgnn_service.client import Client, ServiceError


@pytest.fixture
def client(service):
    with Client(service.url, key="write-secret") as client:
        yield client


def test_each_list_takes_a_language(client, shop):
    user, item = shop[0].user, shop[0].item
    lists = client.recommend(user, lang="fr"), client.rank([item], lang="fr")
    for found in (*lists, client.similar(item, lang="fr")):
        assert {pick["reason"]["lang"] for pick in found["items"]} == {"fr"}


def test_a_review_goes_in_shows_and_is_erased(client):
    user, item = "..", "a/b?c&d+e#f"
    written = datetime(2024, 5, 1, tzinfo=UTC)
    review = Review(user, item, 1, text="The lid broke.", time=written, lang="en", id="r1")
    assert client.add_review(review)["result"] == "created"
    receipts = client.add_reviews([review, Review("other", item, 3), Review(user, "more", 3)])
    assert [receipt["result"] for receipt in receipts] == ["unchanged", "created", "created"]
    assert client.predict_many([(user, item)]) == [client.predict(user, item)]
    assert client.explain(user, item, k=1)["item_keywords"][0]["quote"]["id"] == "r1"
    assert [found["id"] for found in client.reviews(item)["reviews"]] == [None, "r1"]
    assert client.reviews(user=user, k=1)["total"] == 2
    client.set_available({item: False})
    assert (client.item(item)["rating"], client.item(item)["available"]) == (2, False)
    before = client.status()["reviews"]
    assert client.delete_review(user, item) == client.delete_user(user) == 1
    assert client.delete_item(item) == 1
    assert client.status()["reviews"] == before - 3


def test_an_entry_and_its_events_go_in_and_are_erased_with_the_item(client):
    item, bought = "../a&b", Event("eve", "../a&b", "purchase", datetime(2024, 5, 1, tzinfo=UTC))
    assert client.update_item(item, title="Tea", price=3)["title"] == "Tea"
    assert client.update_items([ItemUpdate(item, {"price": None})]) == [
        {"item": item, "available": True, "title": "Tea"}
    ]
    assert client.add_event(bought) == "created"
    assert client.add_events([bought, Event("eve", item, "view")]) == ["unchanged", "created"]
    assert client.delete_event(bought) == 1
    assert [event["type"] for event in client.user("eve")["events"]] == ["view"]
    client.delete_item(item)
    assert (client.item(item)["title"], client.user("eve")["events"]) == (None, [])


def test_a_review_is_hidden_found_by_its_address_and_shown_again(service, client):
    written = datetime(2024, 5, 1, tzinfo=UTC)
    review = Review("Dana/K@X.test", "hideable", 1, text="Call 020 7946 0018.", time=written)
    client.add_review(review)
    assert client.set_hidden(review.user, review.item, True)
    assert client.add_review(review)["result"] == "hidden"
    assert client.item(review.item)["reviews"] == 0
    [found] = client.user("dana/k@x.test")["reviews"]
    assert (found["text"], found["time"], found["hidden"]) == (
        review.text,
        "2024-05-01T00:00:00Z",
        True,
    )

    assert client.set_hidden(review.user, review.item, False)
    assert client.item(review.item)["reviews"] == 1
    by_path = httpx.get(f"{service.url}/users/DANA%2FK@X.TEST", headers=service.headers).json()
    assert [profile["user"] for profile in by_path["profiles"]] == [review.user]
    assert client.delete_user("dana/k@x.test") == 1
    assert not client.set_hidden(review.user, review.item, False)


def test_a_review_is_swapped_in_and_out_and_found_by_a_word(client):
    review = Review("swapper", "swappable", 2, text="The lids broke.")
    assert client.swap_review(None, review)["swapped"]
    [found] = client.reviews("swappable", word="lid", moderation="shown")["reviews"]
    assert found["moderation"] == {"user": "swapper", "blocked": False, "hidden": False}
    assert client.swap_review(review, None) == {"swapped": True, "review": None}
    client.update_item("swappable", categories=["Swaps"])
    assert "Swaps" in client.categories()


def test_blocks_are_made_listed_and_lifted(client):
    pair = {"user": "a&b/c", "item": "blockable?"}
    client.add_review(Review(**pair, rating=1))
    assert client.block_word("Zoë & Co") and client.block_review(**pair)
    assert "zoë co" in client.blocks()["words"]
    assert pair in client.blocks()["reviews"]
    assert client.unblock_word("Zoë & Co") and client.unblock_review(**pair)
    assert not (client.unblock_word("Zoë & Co") or client.unblock_review(**pair))


def test_lists_take_the_recommenders_arguments(client, known):
    picks = [pick["item"] for pick in client.recommend(known["user"], k=3)["items"]]
    assert client.recommend(known["user"], exclude=picks[:1])["items"][0]["item"] == picks[1]
    assert [pick["item"] for pick in client.rank(picks[::-1], known["user"])["items"]] == picks
    assert len(client.similar(known["item"], k=2)["items"]) == 2


def test_a_refusal_is_raised_with_its_parts(service, client):
    with pytest.raises(ServiceError, match="outside this shop's scale") as refused:
        client.add_review(Review("u", "i", 11))
    error = refused.value
    assert (error.status, error.code, error.field) == (422, "invalid", "rating")
    with Client(service.url) as keyless, pytest.raises(ServiceError, match="Bearer"):
        keyless.status()


def test_a_proxys_page_is_an_error_too():
    error = ServiceError(httpx.Response(502, html="<h1>Down</h1>", headers={"Retry-After": "3"}))
    assert (error.status, error.code, error.retry_after) == (502, "http", 3)


def test_the_client_imports_nothing_heavy():
    program = "import sys, rgnn_service.client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"numpy", "onnxruntime", "fastapi", "pydantic", "redis"}
