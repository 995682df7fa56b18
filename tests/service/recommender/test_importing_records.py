import io
import os
from dataclasses import replace
from datetime import UTC, datetime
from itertools import permutations

import pytest

from rgnn.event import Event
from rgnn.item import Item
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender
from rgnn_service.records.importing.guards import DoubtfulSyncError
from rgnn_service.records.importing.results import ImportedRecords
from rgnn_training.train import train
from tests.core.files.shortcuts import SHOPS

SHOPIFY = "shopify-products.csv", "shopify-orders.csv", "judgeme-reviews.csv"
WOOCOMMERCE = "woocommerce-products.csv", "woocommerce-orders.csv", "woocommerce-reviews.csv"


@pytest.fixture
def local(tmp_path):
    with Recommender(tmp_path / "shop.db") as recommender:
        yield recommender


def table(header, *rows):
    return io.StringIO("\n".join([header, *rows, ""]))


def catalogue(ids):
    return table("item,title", *(f"{id_},Title {id_}" for id_ in ids))


def entries(recommender):
    return {item.item: item for item in recommender.store.catalogue.scan()}


def purchases(recommender):
    return sorted((e.user, e.item, e.order) for e in recommender.store.events.scan())


def load(recommender, names, order=(0, 1, 2)):
    verbs = recommender.import_items, recommender.import_events, recommender.import_reviews
    return [verbs[k](SHOPS / names[k]) for k in order]


def test_importing_a_shop_twice_changes_nothing(empty):
    load(empty, SHOPIFY)
    digests = empty.store.catalogue.digest(), empty.store.events.digest()
    assert load(empty, SHOPIFY)[:2] == [ImportedRecords(unchanged=9), ImportedRecords(unchanged=5)]
    assert empty.import_items(SHOPS / SHOPIFY[0], sync=True) == ImportedRecords(unchanged=9)
    assert empty.import_events(SHOPS / SHOPIFY[1], sync=True) == ImportedRecords(unchanged=5)
    assert (empty.store.catalogue.digest(), empty.store.events.digest()) == digests


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize(
    ("names", "bought", "reviewed"),
    [(SHOPIFY, {"rain-coat", "wool-hat"}, "rain-coat"), (WOOCOMMERCE, {"12", "21"}, "12")],
    ids=["Shopify", "WooCommerce"],
)
def test_a_platforms_exports_meet_in_any_order(local, names, order, bought, reviewed):
    load(local, names, order)
    found, ann = entries(local), local.user("ann@example.com")
    assert {found[event.item].product for event in ann.events} == bought
    assert [found[review.item].product for review in ann.reviews] == [reviewed]
    assert found[ann.reviews[0].item].title == found[reviewed].title


@pytest.mark.parametrize(
    ("product", "variants"), [("umbrella", ["UMB-1"]), ("rain-coat", ["00451", "00452", "00453"])]
)
def test_a_product_is_listed_while_one_of_its_variants_is_in_stock(local, product, variants):
    sold_out = (SHOPS / SHOPIFY[0]).read_text().replace("UMB-1,shopify,7", "UMB-1,shopify,0")
    local.import_items(io.StringIO(sold_out))
    load(local, SHOPIFY, (2,))
    publishing.publish(local.store, train([], Scale(), items=entries(local).values()))

    def is_listed():
        return product in {entries(local)[p.item].product for p in local.recommend().items}

    assert is_listed() == (product != "umbrella")
    local.set_available({variants[0]: True})
    assert is_listed()
    local.set_available(dict.fromkeys(variants, False))
    assert not is_listed()


def test_a_linked_id_follows_its_item_and_is_offered_only_with_reviews(local):
    load(local, SHOPIFY)
    found = entries(local)
    offered = [found[id_].available for id_ in ("7000000000001", "7000000000004")]
    assert offered == [True, False]  # The second is archived.
    assert not found["Wool Hat - Classic - Grey"].available
    local.import_items(table("item,title,available", "rain-coat,Storm Coat,no"))
    copy = entries(local)["7000000000001"]
    assert (copy.title, copy.available, copy.group) == ("Storm Coat", False, "rain-coat")


def backed_up(recommender):
    recommender.backup(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("restored", [False, True])
def test_a_copy_follows_posts_to_its_item_and_its_erasure(empty, local, restored):
    load(local if restored else empty, SHOPIFY)
    if restored:
        empty.restore(backed_up(local))
    before = backed_up(empty)

    def copy():
        found = entries(empty)["7000000000001"]
        return found.available, found.title, found.price

    empty.update_item("rain-coat", available=False, price=5)
    assert copy() == (False, "Rain Coat", 5)
    empty.set_available({"rain-coat": True, "wool-hat": True})
    assert copy() == (True, "Rain Coat", 5)
    assert not entries(empty)["Wool Hat - Classic - Grey"].available  # It has no review.
    empty.set_available({"7000000000001": False})
    empty.update_item("rain-coat", title="Storm Coat")
    assert copy() == (False, "Storm Coat", 5)

    empty.delete_item("rain-coat")
    empty.restore(before)
    assert copy() == (False, None, None)
    empty.import_items(catalogue(["rain-coat"]))
    assert copy() == (True, "Title rain-coat", None)


def test_a_backup_keeps_the_handles_of_reviews_that_are_not_linked_yet(empty, local):
    load(local, SHOPIFY, (2,))
    empty.restore(backed_up(local))
    assert empty.import_items(SHOPS / SHOPIFY[0]).linked == 3


def test_older_exports_bring_back_nothing_of_an_erased_item(empty):
    load(empty, SHOPIFY)
    before, erased = backed_up(empty), {"7000000000001", "Wool Hat - Classic - Grey", "old-boots"}
    for item in erased:
        empty.delete_item(item)
    assert [each.stale for each in load(empty, SHOPIFY)] == [1, 1, 1]
    empty.restore(before)
    stored = empty.store.catalogue
    assert erased.isdisjoint([*entries(empty), *dict(stored.handles())])
    assert stored.copies(["rain-coat", "wool-hat"]) == [[], ["Wool Hat - Classic - Green"]]


def test_reviews_follow_their_product_to_a_new_handle(local):
    load(local, SHOPIFY, (0, 2))
    items, _, reviews = ((SHOPS / n).read_text().replace("rain-coat", "mac") for n in SHOPIFY)
    local.import_reviews(io.StringIO(reviews))
    local.import_items(io.StringIO(items), sync=True)
    copy = entries(local)["7000000000001"]
    assert (copy.group, copy.available) == ("mac", True)


def test_an_id_that_was_only_withdrawn_is_linked_too(local):
    local.import_events(table("user,item,order", "u,Mug,1", "u,Jug,1"))
    local.set_available({"Jug": False})
    local.import_items(catalogue("a"), sync=True, force=True)
    assert local.import_items(table("item,title", "b,Mug", "c,Jug")).linked == 2


def test_a_sync_keeps_the_copy_of_a_skipped_rows_item(local):
    load(local, SHOPIFY)
    faulty = (SHOPS / SHOPIFY[0]).read_text().replace("15.00", "ask")
    assert local.import_items(io.StringIO(faulty), sync=True) == ImportedRecords(unchanged=7)


def test_a_flag_replaces_the_number_one(local):
    for value in (1, True):
        local.update_item("a", attributes={"vegan": value})
    assert entries(local)["a"].attributes["vegan"] is True


def test_a_title_that_two_products_share_links_neither(local):
    local.import_items(table("item,title", "a,Mug", "b,Mug", "c,Jug"))
    imported = local.import_events(table("user,item,order", "u,Mug,1", "u,Jug,1"))
    assert (imported.linked, set(entries(local))) == (1, {"a", "b", "c", "Jug"})


def test_an_import_keeps_what_the_file_has_no_column_for(empty):
    empty.update_item("a", title="Ale", available=False, attributes={"abv": 5, "ibu": 30})
    assert empty.import_items(table("item,price,ibu", "a,3,")) == ImportedRecords(updated=1)
    assert entries(empty) == {"a": Item("a", False, "Ale", price=3, attributes={"abv": 5})}


def test_a_file_of_some_variants_stock_publishes_no_product_and_forgets_no_variant(local):
    load(local, SHOPIFY, (0,))
    before, rows = entries(local), ["old-boots,BOOT-1,3", "rain-coat,00452,0"]
    local.import_items(table("Handle,Variant SKU,Variant Inventory Qty", *rows))
    changed = {id_ for id_, item in entries(local).items() if item != before[id_]}
    assert changed == {"BOOT-1", "00452"}


def test_a_sync_withdraws_items_but_never_their_reviews_or_events(empty):
    empty.import_items(catalogue("abcdefghij"))
    empty.add_reviews([Review("u", "a", 5), Review("u", "never-listed", 5), Review("u", "off", 5)])
    empty.add_event(Event("u", "b", "purchase"))
    empty.set_available({"off": False, "d": False})
    for _ in range(2):
        imported = empty.import_items(catalogue("defghij"), sync=True)
        assert {id_ for id_, item in entries(empty).items() if item.available} == set("efghij")
    assert (imported.unchanged, imported.removed, imported.discontinued) == (7, 0, 0)
    assert "c" not in entries(empty) and entries(empty)["a"].title == "Title a"
    assert (empty.status().reviews, len(purchases(empty))) == (3, 1)
    empty.import_items(catalogue(["a", "off"]))
    found = entries(empty)
    assert (found["a"], found["off"].available) == (Item("a", title="Title a"), False)


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        (["item,title", *(f"{k},T" for k in range(18))], "withdraw 12 of the store's 30 items"),
        (["item,price", *(f"{k},1" for k in range(30))], "withdraw or blank 30 of"),
        (["item,title", *(f"{k},T" for k in range(29)), "8.48313E+12,T"], "1 skipped row"),
    ],
)
def test_a_doubtful_sync_is_refused_until_it_is_forced(local, rows, problem):
    local.import_items(catalogue(range(30)))
    before = entries(local)
    with pytest.raises(DoubtfulSyncError, match=problem):
        local.import_items(table(*rows), sync=True)
    local.import_items(table(*rows), sync=True, force=True, dry_run=True)
    assert entries(local) == before
    local.import_items(table(*rows), sync=True, force=True)
    assert entries(local) != before


def test_a_sync_keeps_a_skipped_rows_item_and_one_posted_after_the_export(local, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("item,price\na,1\nb,2\nc,ask\n")
    os.utime(path, (1e9, 1e9))
    local.import_items(table("item,price", "a,1", "b,2", "c,3", "d,4"))
    local.update_item("e", price=5)
    assert local.import_items(path, sync=True) == ImportedRecords(unchanged=2, removed=1, newer=1)
    assert set(entries(local)) == set("abce")


def orders(*statuses):
    rows = (f"{k},a@example.com,7,{status}" for k, status in enumerate(statuses, 1))
    return table("order_id,billing_email,product_id,status", *rows)


def test_a_later_export_takes_a_refund_back_for_good_and_lets_a_payment_in(empty):
    assert empty.import_events(orders("completed", "on-hold", "pending")).created == 2
    assert empty.import_events(orders("refunded", "failed", "pending")).removed == 2
    again = empty.import_events(orders("completed", "completed", "completed"))
    assert again == ImportedRecords(created=2, stale=1)
    assert [order for _, _, order in purchases(empty)] == ["2", "3"]


def test_a_sync_of_orders_leaves_views_and_later_purchases(empty, tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text(orders(*["completed"] * 3).getvalue())
    os.utime(path, (1e9, 1e9))
    empty.import_events(orders(*["completed"] * 4))
    long_ago = datetime(2000, 1, 1, tzinfo=UTC)
    empty.add_events([Event("b", "7", "view", long_ago), Event("b", "7", "purchase")])
    with pytest.raises(DoubtfulSyncError, match="remove 4 of the store's 5 purchases"):
        empty.import_events(orders("completed"), sync=True)
    assert empty.import_events(path, sync=True) == ImportedRecords(unchanged=3, removed=1, newer=1)
    assert len(purchases(empty)) == 5


def test_many_views_do_not_let_a_sync_remove_the_purchases(local):
    views = [f"v{k},7,view" for k in range(50)]
    local.import_events(orders(*["completed"] * 3))
    local.import_events(table("user,item,type", *views))
    assert not local.import_events(table("user,item,type", *views, "z,7,refund"), sync=True).removed
    with pytest.raises(DoubtfulSyncError, match="3 of the store's 3 purchases"):
        local.import_events(table("user,item,type", *views, "z,7,purchase"), sync=True)


def test_an_order_is_the_same_with_and_without_its_hash_sign(local):
    posted = [Event("a@example.com", "7", "purchase", order=k) for k in ("1", "2")]
    local.add_events(posted)
    rows = "email,item,order", "a@example.com,7,#1", "a@example.com,7,#2"
    assert local.import_events(table(*rows), sync=True) == ImportedRecords(unchanged=2)
    assert local.delete_event(replace(posted[0], order="#1")) == 1
    assert local.add_events(posted) == ["stale", "unchanged"]


def test_an_exports_refund_finds_an_address_in_any_case(empty):
    empty.add_events([Event(f"{name}@Example.com", "7", "purchase", order="1") for name in "AB"])
    assert empty.import_events(orders("refunded")).removed == 1
    assert purchases(empty) == [("B@Example.com", "7", "1")]


def test_a_refund_without_an_order_takes_back_the_last_purchase_before_it(local):
    types = "purchase", "purchase", "refund", "purchase"
    rows = [f"a,7,{type_},2024-03-2{day}" for day, type_ in enumerate(types)]
    for shown in (2, 4, 4):
        local.import_events(table("user,item,type,time", *rows[:shown]))
    assert [event.time.day for event in local.user("a").events] == [23, 20]


@pytest.mark.parametrize(
    ("reviewer", "buyer"),
    [("3", "3"), ("99", "3"), ("a@example.com", "a@example.com"), ("z@a.com", "a@example.com")],
)
def test_buyers_go_by_what_reviewers_do_and_stay_so(local, reviewer, buyer):
    header = "order_id,customer_id,billing_email,product_id"
    rows = "1,3,a@example.com,7", "2,0,guest.b@example.com,7"
    local.add_review(Review(reviewer, "7", 5))
    local.import_events(table(header, *rows))
    assert [user for user, _, _ in purchases(local)] == [buyer, "guest.b@example.com"]
    assert local.import_events(table(header, *rows)) == ImportedRecords(unchanged=2)


def test_ids_that_do_not_meet_are_reported_with_the_column_that_would(local):
    local.add_reviews([Review(f"{k}@example.com", f"400{k}", 5) for k in range(5)])
    rows = [f"p{k},400{k}" for k in range(5)]
    [warning] = local.import_items(table("id,ean", *rows), dry_run=True).warnings
    assert "none of the ids under 'id'" in warning and "--column item='ean'" in warning
    [warning] = local.import_items(table("id,part", "a,1", "b,2", "c,3"), dry_run=True).warnings
    assert "use the same item ids" in warning
    bought = table("user,email,item,order", *(f"u{k},{k}@example.com,400{k},{k}" for k in range(5)))
    [warning] = local.import_events(bought).warnings
    assert "--column user='email'" in warning
    assert not local.import_items(table("id,ean", *(f"400{k},1" for k in range(5)))).warnings
