"""The contract for the catalogue, on SQLite, Redis and Redis Cluster."""

from concurrent.futures import ThreadPoolExecutor

from rgnn.item import Item, ItemUpdate
from rgnn.ranking.signals import fingerprint
from tests.service.stores.steps import (
    ODD_IDS,
    add_version,
    cache,
    cached,
    follow_log,
    remove,
    review,
    revision,
    update,
    write,
)

KETTLE = "item", "kettle"


def test_a_field_left_out_stays_and_none_clears_it(store):
    fields = {"title": "Tea", "price": 0, "categories": ["A > B"], "attributes": {"tags": ["x"]}}
    created = store.catalogue.update([ItemUpdate(id_, fields) for id_ in ODD_IDS])
    assert created == [(Item(id_, **fields), "created") for id_ in ODD_IDS]
    assert store.catalogue.get([*ODD_IDS, "none"]) == [*(item for item, _ in created), None]
    assert sorted(item.item for item in store.catalogue.scan()) == sorted(ODD_IDS)

    digest, left = store.catalogue.digest(), Item("NA", title="Tea", price=0)
    assert update(store, "NA", title="Tea").result == "unchanged"
    assert store.catalogue.digest() == digest
    assert update(store, "NA", categories=None, attributes=None) == (left, "updated")
    assert store.catalogue.digest() != digest
    update(store, "NA", title=None, price=None)
    assert (store.catalogue.get(["NA"]), store.catalogue.count()) == ([None], len(ODD_IDS) - 1)


def test_concurrent_updates_to_different_fields_lose_nothing(store):
    items = [f"item-{k}" for k in range(20)]
    fields = {"title": "T", "brand": "B", "price": 3, "url": "U"}

    def set_one(name):
        store.catalogue.update([ItemUpdate(item, {name: fields[name]}) for item in items])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(set_one, fields))
    assert store.catalogue.get(items) == [Item(item, **fields) for item in items]


def test_a_description_raises_the_revision_and_a_price_does_not(store):
    add_version(store, "v1")
    news = follow_log(store)
    update(store, price=5)
    assert (revision(store, KETTLE), news()) == (0, (["kettle"], []))
    update(store, title="Kettle")
    first = revision(store, KETTLE)
    assert list(store.reviews.revisions("item")) == [("kettle", first)]
    assert list(store.profiles.outdated("v1")) == [KETTLE]
    assert (store.reviews.counts(), store.reviews.search("item", "", 9)) == ((0, 0, 0), [])
    cache(store, "v1", KETTLE)
    update(store, price=6, available=False)
    assert (revision(store, KETTLE), cached(store, "v1", KETTLE)) == (first, b"profile")
    update(store, brand="Acme")
    assert revision(store, KETTLE) > first and cached(store, "v1", KETTLE) is None

    write(store, review())
    assert len(list(store.reviews.revisions("item"))) == 1
    remove(store)
    assert revision(store, KETTLE) and news() == (["kettle"], [])
    cache(store, "v1", KETTLE, b"dropped with its version")
    store.profiles.drop("v1")
    assert cached(store, "v1", KETTLE) is None


def test_removing_an_entry_keeps_the_reviews_and_spares_a_later_entry(store):
    add_version(store, "v1")
    write(store, review())
    update(store, title="Kettle")
    update(store, "mug", title="Mug")
    exported = store.now()
    update(store, "later", title="Later")
    news = follow_log(store)
    assert store.catalogue.remove(["kettle", "mug", "later", "none"], exported) == 2
    assert news() == (["kettle"], [fingerprint("mug")])
    assert sorted(dict(store.reviews.revisions("item"))) == ["kettle", "later"]
    assert store.reviews.counts() == (1, 1, 1)
    assert ("item", "mug") not in list(store.profiles.outdated("v1"))
