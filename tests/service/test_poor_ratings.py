"""Poor ratings sink an item in every list, under a new model and under one of format 1."""

import shutil
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from rgnn.event import Event
from rgnn.model.feature_set import FORMAT_1
from rgnn.ranking.learned import FADED_REVIEWS, PAST, pasts
from rgnn.ranking.signals import GENERAL_WEIGHTS, PERSONAL_WEIGHTS
from rgnn.review import Review, newest_first
from rgnn_service.models import publishing
from rgnn_service.recommend import MAX_K
from rgnn_service.recommender import Recommender
from tests.core.model.profiles import altered

LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)
RECENT = 2
"""How many of each item's reviews the model of format 1 counts as recent."""


def as_format_1(trained, shop):
    """With weights that a shop where fashions pass would get: nearly all on the trend."""
    manifest = trained.bundle.manifest.model_copy(update={"features": FORMAT_1})
    weights = np.array([0.05, 0.9, 0.1, 2.5, 0.5, 2])
    arrays = trained.bundle.arrays | {GENERAL_WEIGHTS: weights[:3], PERSONAL_WEIGHTS: weights}
    counts = Counter(review.item for review in shop)
    items = {
        item: {name: array for name, array in own.items() if name != PAST}
        | {FADED_REVIEWS: np.array([counts[item] - RECENT], np.float32)}
        for item, own in trained.learned["item"].items()
    }
    bundle = replace(trained.bundle, manifest=manifest, arrays=arrays)
    return replace(trained, bundle=bundle, learned={"user": {}, "item": items})


@pytest.fixture(scope="module")
def stores(tmp_path_factory, shop, trained, published_once):
    path = tmp_path_factory.mktemp("poor") / "shop.db"
    with Recommender(path) as recommender:
        store = recommender.store
        recommender.add_reviews(shop)
        version = publishing.publish(store, as_format_1(trained, shop)).version
        ids, revisions = zip(*store.reviews.revisions("item"), strict=True)
        old = [altered(p, mean_rating=None) for p in recommender.lookup(items=ids).items]
        owners = [("item", id_) for id_ in ids]
        store.profiles.put(version, list(zip(owners, revisions, old, strict=True)))
    return {1: path, 2: published_once}


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def path(request, stores, tmp_path):
    return shutil.copy(stores[request.param], tmp_path)


@pytest.fixture
def recommender(path):
    with Recommender(path) as opened:
        yield opened


@pytest.fixture(scope="module")
def visitors(shop):
    return [None, *sorted({review.user for review in shop})[:3]]


def order(recommender, **visitor):
    return [pick.item for pick in recommender.recommend(k=MAX_K, **visitor).items]


def scores(recommender, items, visitors):
    found = [{p.item: p.score for p in recommender.rank(items, user).items} for user in visitors]
    return np.array([[own[item] for item in items] for own in found])


def flood(item, rating, count, start=0, **fields):
    return [Review(f"flood-{start + n}", item, rating, **fields) for n in range(count)]


@pytest.mark.parametrize(
    ("rating", "time", "sign"), [(1, None, -1), (2, None, -1), (1, LONG_AGO, -1), (5, None, 1)]
)
def test_one_poor_review_lowers_any_item_and_a_good_one_raises_it(
    recommender, path, visitors, rating, time, sign
):
    items = order(recommender)
    before = scores(recommender, items, visitors)
    recommender.add_reviews([Review(f"by-{item}", item, rating, time=time) for item in items])
    after = scores(recommender, items, visitors)
    assert (np.sign(after - before) == sign).all()
    with Recommender(path) as restarted:
        np.testing.assert_allclose(scores(restarted, items, visitors), after, atol=1e-5)


def test_a_flood_of_buyers_sinks_an_item_and_goes_on_sinking_it_beyond_its_window(
    recommender, visitors
):
    item = order(recommender)[10]
    twin = recommender.similar(item).items[0].item
    assert item in [pick.item for pick in recommender.similar(twin).items]
    found = [scores(recommender, [item], visitors)]
    for start in (0, 200, 400):
        reviews = flood(item, 1, 200, start)
        recommender.add_events([Event(review.user, item, "purchase") for review in reviews])
        recommender.add_reviews(reviews)
        found.append(scores(recommender, [item], visitors))
        assert order(recommender)[-1] == item
        assert item in order(recommender, items=[twin])[-10:]
        assert item not in [pick.item for pick in recommender.similar(twin, k=MAX_K).items]
    assert (np.diff(found, axis=0) < 0).all()


@pytest.mark.parametrize("count", [1, 30])
def test_a_new_item_with_poor_reviews_comes_after_an_unknown_one_whatever_they_say(
    recommender, shop, count
):
    text = " ".join(review.text for review in shop if review.item == shop[0].item)[:5_000]
    recommender.add_reviews(flood("poor", 1, count, text=text) + flood("good", 5, count, text=text))
    for viewed in ([], [shop[0].item]):
        found = recommender.rank(["poor", "unknown", "good"], items=viewed)
        assert [pick.item for pick in found.items] == ["good", "unknown", "poor"]


def test_poor_reviews_that_came_before_an_upgrade_are_no_trend(stores, tmp_path, shop):
    item = shop[0].item
    approvals = [(review.rating - 3) / 2 for review in newest_first(shop) if review.item == item]
    with Recommender(shutil.copy(stores[1], tmp_path)) as recommender:
        recommender.add_reviews(flood(item, 1, 3))
        recommender.lists.load()
        [learned] = recommender.profiles.learned(recommender.model(), [("item", item)])
    assert pasts([learned])["faded_approval"] == pytest.approx(sum(approvals[RECENT:]), abs=1e-3)


def test_a_new_models_items_load_without_a_call_for_each(stores, tmp_path, shop, monkeypatch):
    with Recommender(shutil.copy(stores[2], tmp_path)) as recommender:
        monkeypatch.setattr(recommender.store.reviews, "mean_rating", None)
        monkeypatch.setattr(recommender.store.reviews, "histories", None)
        assert set(order(recommender)) == {review.item for review in shop}
