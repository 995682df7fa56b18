from collections import Counter, defaultdict
from statistics import correlation, fmean

import pytest

from rgnn_cli.sample import SampleShop, sample_shop
from rgnn_cli.sample.catalogue import NEW_PRODUCT
from rgnn_cli.sample.shop import kind_of


@pytest.fixture(scope="module")
def planted():
    return SampleShop.generate()


def test_a_seed_repeats_its_shop():
    assert sample_shop(1, 20, 12) == sample_shop(1, 20, 12) != sample_shop(2, 20, 12)


def test_the_default_shop_has_thousands_of_varied_dated_reviews_one_a_pair(planted):
    reviews = planted.reviews
    assert 2_700 < len(reviews) < 3_300
    assert len({(r.user, r.item) for r in reviews}) == len(reviews)
    assert len({r.text for r in reviews}) > 0.95 * len(reviews)
    assert {r.rating for r in reviews} == {1, 2, 3, 4, 5}
    assert all(r.time and r.title and "{" not in r.title + r.text for r in reviews)


def test_tastes_drive_ratings_and_choices(planted):
    chosen = [planted.affinity(r.user, r.item) for r in planted.reviews]
    everything = [planted.affinity(u, i) for u in planted.tastes for i in planted.traits]
    assert correlation(chosen, [r.rating for r in planted.reviews]) > 0.5
    assert fmean(chosen) > fmean(everything) + 0.25


@pytest.mark.parametrize(("phrase", "sign"), [("not durable", -1), ("sturdy housing", 1)])
def test_remarks_follow_the_items_traits(planted, phrase, sign):
    traits = [planted.traits[r.item]["durability"] for r in planted.reviews if phrase in r.text]
    assert sign * fmean(traits) > 0.4


def test_the_catalogue_describes_every_item_and_one_that_is_new(shop, shop_items, shop_events):
    entries = {item.item: item for item in shop_items}
    assert entries.keys() - {record.item for record in [*shop, *shop_events]} == {NEW_PRODUCT}
    assert {record.item for record in [*shop, *shop_events]} < entries.keys()
    assert all(i.description and i.categories and i.brand and i.price for i in shop_items)
    assert len({item.title for item in shop_items}) == len(shop_items)
    assert Counter(item.product for item in shop_items)["kettle-03"] == 4


def test_each_review_follows_a_purchase_and_most_buyers_write_none(shop, shop_events):
    bought = {(e.user, e.item): e.time for e in shop_events if e.type == "purchase"}
    assert all(bought[review.user, review.item] < review.time for review in shop)
    assert len({user for user, _ in bought}) > 2 * len({review.user for review in shop})
    assert {event.type for event in shop_events} == {"view", "cart", "purchase"}


def test_orders_hold_complements_and_only_supplies_are_bought_again(shop_events):
    purchases, orders = [e for e in shop_events if e.type == "purchase"], defaultdict(set)
    for event in purchases:
        orders[event.order].add(kind_of(event.item))
    assert all("grinder" in kinds for kinds in orders.values() if "coffeemaker" in kinds)
    assert sum({"coffeemaker", "filters"} <= kinds for kinds in orders.values()) > 50
    times = Counter((event.user, event.item) for event in purchases)
    again = {kind_of(item) for (_, item), n in times.items() if n > 1}
    assert again == {"filters", "beans", "descaler"}
