"""What purchases, views and the catalogue do to lists, in the sample shop."""

import shutil
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from rgnn.event import Event
from rgnn.item import Item, ItemUpdate
from rgnn.ranking.history import HISTORY
from rgnn.ranking.mix import spaced
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_cli.sample.catalogue import NEW_PRODUCT
from rgnn_cli.sample.shop import kind_of
from rgnn_service.models import publishing
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.recommend import MAX_K
from rgnn_service.recommender import Recommender
from rgnn_training.train import train

RARE = "ointment", "novel"


@pytest.fixture(scope="module")
def stocked(tmp_path_factory, shop_items, shop_events):
    """It has a catalogue and orders, and no review."""
    path = tmp_path_factory.mktemp("orders") / "shop.db"
    shop_items = [*shop_items, *(Item(name, title=name, categories=(name,)) for name in RARE)]
    shop_items.append(Item("kettle-03-unsold", group="kettle-03"))
    shop_events = [*shop_events, *(Event("loner", i, "purchase") for i in (*RARE, "rack-01"))]
    with Recommender(path) as recommender:
        recommender.update_items([ItemUpdate(item.item, item.given()) for item in shop_items])
        recommender.store.events.add(shop_events)
        snapshot = Snapshot.of(recommender.store)
        model = train([], Scale(), items=shop_items, events=shop_events)
        publishing.publish(recommender.store, model, snapshot=snapshot)
    return path


@pytest.fixture
def store(stocked, tmp_path):
    with Recommender(shutil.copy(stocked, tmp_path)) as recommender:
        yield recommender


def ids(ranking):
    return [pick.item for pick in ranking.items]


def kinds(ranking):
    return Counter(map(kind_of, ids(ranking)))


def score(store, item, user=None):
    return store.rank([item], user).items[0].score


def test_a_purchase_makes_the_next_list_personal_and_leaves_it(store):
    assert not store.recommend("ann").personal
    store.add_event(Event("ann", "kettle-03-red", "purchase"))
    found = store.recommend("ann", k=MAX_K)
    assert found.personal
    assert not [item for item in ids(found) if item.startswith("kettle-03")]


def test_an_owner_gets_what_goes_with_it_and_a_browser_more_of_its_kind(store):
    store.add_events([Event("ann", "kettle-01", "purchase"), Event("bob", "kettle-01", "view")])
    owner, browser = kinds(store.recommend("ann")), kinds(store.recommend("bob"))
    assert owner["descaler"]
    assert owner["kettle"] < browser["kettle"]


def test_similar_gives_substitutes_and_bought_with_complements(store):
    assert set(kinds(store.similar("grinder-01", k=5))) == {"grinder"}
    found = store.bought_with("grinder-01", k=5)
    assert not kinds(found)["grinder"]
    assert {"beans", "coffeemaker", "filters"} <= set(kinds(found))
    title = store.store.catalogue.get(["grinder-01"])[0].title
    assert found.items[0].reason.text == f"Often bought together with “{title}”."


def test_only_what_people_buy_again_stays_in_its_buyers_list(store):
    store.add_events([Event("ann", item, "purchase") for item in ("filters-01", "rack-01")])
    reasons = {pick.item: pick.reason.kind for pick in store.recommend("ann", k=MAX_K).items}
    assert "rack-01" not in reasons
    assert reasons["filters-01"] == "again"
    assert "filters-01" in ids(store.recommend("ann"))
    store.add_review(Review("ann", "filters-01", 1))
    assert "filters-01" not in ids(store.recommend("ann", k=MAX_K))


def test_a_poor_review_of_one_variant_speaks_for_the_one_that_was_bought(store):
    store.update_item("large filters", group="filters-01")
    store.add_event(Event("ann", "filters-01", "purchase"))
    store.add_review(Review("ann", "large filters", 1))
    picks = store.recommend("ann", k=MAX_K).items
    assert "filters-01" not in {item for pick in picks for item in (pick.item, pick.reason.item)}


def test_a_products_page_does_not_show_what_its_only_buyer_bought(store):
    assert not {*RARE, "rack-01"} & set(ids(store.bought_with("ointment", k=MAX_K)))
    assert not {*RARE, "rack-01"} & set(ids(store.similar("ointment", k=3)))
    assert not set(RARE) & set(ids(store.bought_with("rack-01", k=MAX_K)))


def test_the_buyers_of_any_variant_give_a_reason_for_the_product(store):
    store.add_event(Event("ann", "descaler-01", "purchase"))
    assert store.rank(["kettle-03-unsold"], "ann").items[0].reason.kind == "linked"


def test_a_parents_reviews_speak_for_a_variant_that_has_none(store):
    red = {"filter": {"colour": "red"}, "k": MAX_K}
    assert "kettle-03-red" in ids(store.recommend(**red))
    store.add_reviews([Review(f"critic {k}", "kettle-03", 1) for k in range(100)])
    assert ids(store.recommend(k=MAX_K))[-1] == "kettle-03"
    assert "kettle-03-red" not in ids(store.recommend(**red))
    assert not [item for item in ids(store.similar("kettle-01", k=MAX_K)) if "kettle-03" in item]
    reason = store.rank(["kettle-03-red"], "ann").items[0].reason
    assert reason.text == "Rated 1 out of 5 across 100 reviews."
    assert reason == store.explain("ann", "kettle-03-red").reason
    store.add_review(Review("fan", "kettle-03-red", 5))
    assert "kettle-03-red" in ids(store.recommend(**red))


def test_a_purchase_too_old_to_shape_a_list_still_leaves_it(store):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    bought = ["rack-01", *(f"thing {k}" for k in range(HISTORY)), "filters-01"]
    store.add_events(
        [Event("ann", i, "purchase", start + timedelta(k)) for k, i in enumerate(bought)]
    )
    assert set(bought) & set(ids(store.recommend("ann", k=MAX_K))) == {"filters-01"}


def test_buyers_raise_an_item_at_once_and_move_no_rating(store):
    before, rating = score(store, NEW_PRODUCT), store.predict("ann", NEW_PRODUCT)
    store.add_events([Event(f"buyer {k}", NEW_PRODUCT, "purchase") for k in range(200)])
    assert score(store, NEW_PRODUCT) > before
    assert NEW_PRODUCT in ids(store.recommend(k=3))
    assert store.predict("ann", NEW_PRODUCT) == rating


def test_an_item_that_training_never_saw_is_listed_by_its_entry_and_follows_its_edits(
    store, shop_items
):
    entries = {item.item: item.describing() for item in shop_items}
    store.add_event(Event("ann", "mixer-01", "view"))
    store.update_item("fresh", **entries["kettle-01"])
    assert "fresh" in ids(store.similar("kettle-01", k=2))
    assert "descaler-01" in ids(store.bought_with("fresh"))
    as_kettle = score(store, "fresh", "ann")
    store.update_item("fresh", **entries["mixer-01"])
    assert set(kinds(store.similar("fresh", k=3))) == {"mixer"}
    assert score(store, "fresh", "ann") > as_kettle


def test_an_edit_to_a_trained_entry_changes_its_prospects(store, shop_items):
    store.update_item(NEW_PRODUCT, **shop_items[-1].describing(), attributes=None)
    store.update_item("twin", **shop_items[-1].describing())
    assert score(store, NEW_PRODUCT) == pytest.approx(score(store, "twin"), abs=1e-5)


def test_a_reason_names_the_shoppers_item_by_its_current_title(store):
    store.add_event(Event("ann", "kettle-01", "purchase"))
    store.update_item("kettle-01", title="The {old} one")
    reason = store.explain("ann", "descaler-01").reason
    assert reason.text == "People who chose “The {old} one” also chose this."
    assert reason == store.rank(["descaler-01"], "ann").items[0].reason
    store.update_item("kettle-01", title=None)
    assert "something you bought" in store.explain("ann", "descaler-01").reason.text
    store.delete_user("ann")
    assert store.explain("ann", "descaler-01").reason.item is None


@pytest.mark.parametrize(
    ("mix", "owned", "expected"),
    [
        (0.125, 1, "FooooFoooo"),
        (1, 1, "FoFoFoFoFo"),
        (np.inf, 1, "FFFFFFFFoo"),
        (0.125, 100, "FFoFFoFFoF"),
    ],
)
def test_familiar_items_keep_their_order_and_their_share(mix, owned, expected):
    familiar = np.arange(30) < 8
    order = np.argsort(-spaced(-np.arange(30.0), familiar, mix, owned))
    assert "".join("F" if familiar[k] else "o" for k in order[:10]) == expected
    assert order[familiar[order]].tolist() == list(range(8))
