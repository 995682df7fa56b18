"""A burst of new accounts moves lists no more than one review does, and a real hit still rises."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from rgnn.event import Event
from rgnn.review import Review
from rgnn_service.models import standing
from rgnn_service.models.publishing import publish
from rgnn_service.recommend import MAX_K
from tests.service.insights.conftest import whole  # noqa: F401
from tests.service.recommender.conftest import empty, few  # noqa: F401

# The fixtures above are also the names of the tests' arguments.
# ruff: noqa: F811

LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


def burst(item, rating=5, count=50, **fields):
    return [Review(f"new-{n}", item, rating, **fields) for n in range(count)]


def purchases(reviews):
    return [Event(review.user, review.item, "purchase") for review in reviews]


def regulars(shop, item, count=50):
    """Users whose reviews of other items began long ago."""
    others = {r.user for r in shop[:1_000]} - {r.user for r in shop if r.item == item}
    return sorted(others)[:count]


def order(recommender):
    return [pick.item for pick in recommender.recommend(k=MAX_K).items]


def doubted(recommender, item):
    doubt = recommender.lookup(items=[item]).items[0].doubt
    return round(doubt.reviews + 1) if doubt else 0


@pytest.mark.parametrize(("place", "rating"), [(-8, 5), (0, 1)], ids=["raising", "burying"])
@pytest.mark.parametrize("count", [50, 400])
def test_a_burst_moves_neither_lists_nor_predictions_and_still_shows(whole, place, rating, count):
    item = order(whole)[place]
    page, predicted = whole.item(item), whole.predict("nobody", item).rating
    whole.add_reviews(burst(item, rating, count))
    assert doubted(whole, item) == count
    assert (item in order(whole)[:10]) == (place == 0)
    assert whole.predict("nobody", item).rating == pytest.approx(predicted, abs=0.35)
    shown, reviews = whole.item(item), page.reviews + count
    mean = (page.reviews * page.rating + count * rating) / reviews
    assert (shown.reviews, shown.rating) == (reviews, pytest.approx(mean))


def test_regulars_raise_an_item_even_in_a_file(whole, shop):
    item = order(whole)[-8]
    whole.import_reviews(pl.DataFrame({"user": regulars(shop, item), "item": item, "rating": 5}))
    assert item in order(whole)[:10]


def test_buyers_raise_an_item_whether_their_orders_come_first_or_last(whole):
    items = first, last, imported = order(whole)[-10:-7]
    bursts = {item: [replace(r, user=f"{r.user} {item}") for r in burst(item)] for item in items}
    whole.add_events(purchases(bursts[first]))
    whole.add_reviews(bursts[first] + bursts[last] + bursts[imported])
    assert [doubted(whole, item) for item in items] == [0, 50, 50]
    whole.add_events(purchases(bursts[last]))
    users = [review.user for review in bursts[imported]]
    whole.import_events(pl.DataFrame({"user": users, "item": imported, "type": "purchase"}))
    assert [doubted(whole, item) for item in items] == [0, 0, 0]
    assert set(items) <= set(order(whole)[:10])


def test_an_order_under_a_variants_id_vouches_for_a_review_of_its_product(bought, trained):
    bought.add_events(purchases(burst("shirt, large")))
    bought.add_events([Event(f"viewer-{n}", "hat", "view") for n in range(50)])
    bought.add_reviews(burst("shirt") + [Review(f"viewer-{n}", "hat", 5) for n in range(50)])
    assert [doubted(bought, item) for item in ("shirt", "hat")] == [0, 50]
    publish(bought.store, trained.bundle.manifest.version)
    assert [doubted(bought, item) for item in ("shirt", "hat")] == [0, 50]


@pytest.fixture
def bought(empty, few, trained):
    """A small shop on each kind of store, all of whose reviewers are buyers."""
    empty.add_events(purchases(few))
    empty.add_reviews(few)
    publish(empty.store, trained)
    return empty


def test_a_file_with_cover_is_judged_as_publishing_judges_it(bought, few, trained):
    items = sorted({review.item for review in few})[:2]
    rows = [(f"new-{n}", item, 1, LONG_AGO + timedelta(n)) for n in range(40) for item in items]
    bought.import_reviews(pl.DataFrame(rows, ["user", "item", "rating", "time"], orient="row"))
    before = bought.lookup(items=items).items
    publish(bought.store, trained.bundle.manifest.version)
    after = bought.lookup(items=items).items
    assert [doubted(bought, item) for item in items] == [40, 40]
    assert [(p.doubt, p.offset) for p in after] == [(p.doubt, p.offset) for p in before]


def test_deleting_a_burst_ends_the_doubt(bought):
    bought.add_reviews(fakes := burst("new", count=9))
    assert doubted(bought, "new") == 9
    for review in fakes[:2]:
        bought.delete_user(review.user)
    assert doubted(bought, "new") == 0


def test_a_burst_is_found_behind_a_full_window_which_few_writes_look_behind(whole, monkeypatch):
    buyers = [Review(f"buyer-{n}", "hit", 5) for n in range(1_020)]
    whole.add_events(purchases(buyers))
    whole.add_reviews(buyers[:1_000])
    looks, look = [], standing.Judge.item
    monkeypatch.setattr(standing.Judge, "item", lambda *a: looks.append(a) or look(*a))
    for review in buyers[1_000:1_005]:
        whole.add_review(review)
    assert len(looks) <= 1
    whole.add_reviews(burst("hit", 1, time=LONG_AGO))
    whole.add_review(buyers[-1])
    assert doubted(whole, "hit") == 50


def test_few_writes_look_behind_the_window_of_a_long_burst(whole, monkeypatch):
    fakes = burst("hit", count=1_005)
    whole.add_reviews(fakes[:1_000])
    looks, look = [], standing.Judge.item
    monkeypatch.setattr(standing.Judge, "item", lambda *a: looks.append(a) or look(*a))
    for review in fakes[1_000:]:
        whole.add_review(replace(review, time=None))
    assert len(looks) <= 1
    assert doubted(whole, "hit") == 1_005
    [carried] = whole.lookup(items=["hit"]).items
    whole.add_review(replace(fakes[0], text="An edit has the item judged anew.", time=None))
    [judged] = whole.lookup(items=["hit"]).items
    assert carried.doubt == pytest.approx(judged.doubt, abs=0.05)
    assert carried.bias == pytest.approx(judged.bias, abs=0.01)


def test_a_burst_beyond_what_a_write_reads_is_still_doubted(whole, monkeypatch):
    monkeypatch.setattr(standing, "DEPTH", 310)
    whole.add_reviews(burst("new", count=400))
    assert doubted(whole, "new") == 400


def test_a_burst_counts_as_one_review_in_a_search(whole, trained):
    def found(query):
        return {pick.item: pick.reason.text for pick in whole.recommend(query=query).items}

    item, before = next(iter(found("sturdy").items()))
    whole.add_reviews(burst(item, count=300, text="It is waterproof."))
    for is_published in False, True:
        if is_published:
            publish(whole.store, trained)
        assert found("waterproof") == {item: "Reviews mention what you searched for."}
        assert whole.recommend(query="waterproof").items[0].score < 9  # 300 would score over 10.
        assert found("sturdy")[item] == before
