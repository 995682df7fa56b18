"""The contract for events, on SQLite, Redis and Redis Cluster."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

from rgnn.event import EVENT_TYPES, Event
from rgnn.ranking.signals import fingerprint
from rgnn_service.stores import partitions
from rgnn_service.stores.events import PURCHASES_READ
from rgnn_service.stores.occurrences import MAX_RECENT, MAX_REPEATS, Activity, Occurrence
from rgnn_service.stores.records import DAY
from tests.service.stores.steps import (
    ODD_IDS,
    add_version,
    ahead,
    day,
    event,
    follow_log,
    raw_contents,
    remove,
    review,
    write,
)


def test_events_come_back_as_they_went_in_and_a_repeat_changes_nothing(store):
    events = [
        Event(id_, id_, type_, day(k), id_)
        for id_ in ODD_IDS
        for k, type_ in enumerate(EVENT_TYPES)
    ]
    assert set(store.events.add(events)) == {"created"}
    digest = store.events.digest()
    assert set(store.events.add(events)) == {"unchanged"}
    assert store.events.digest() == digest
    scanned = [each for part in partitions(3) for each in store.events.scan(part)]
    assert (len(scanned), set(scanned)) == (len(events), set(events))
    assert store.events.of_user(ODD_IDS[0]) == events[2::-1]
    assert sorted(store.events.users()) == sorted(store.events.items()) == sorted(ODD_IDS)
    assert store.events.search("", 99) == sorted(ODD_IDS)
    assert store.events.counts() == (len(events), *[len(ODD_IDS)] * 3)
    assert store.reviews.counts() == (0, 0, 0)
    store.events.add([event()])
    assert store.events.digest() != digest


def test_buyers_count_once_however_often_they_buy(store):
    store.events.add([event(on=1), event(on=9), event("bob"), event("cy", type="view")])
    assert store.events.buyers(["mug", "kettle"]) == [0, 2]
    assert store.events.having(["mug", "kettle"]) == {"kettle"}
    assert store.events.bought("ann", ["kettle", "mug"]) == {"kettle"}
    assert store.events.customers(["cy", "bob", "nobody"]) == {"bob"}
    assert store.events.remove([event(on=1), event("bob")]) == [1, 1]
    assert store.events.buyers(["kettle"]) == [1]
    assert store.events.counts() == (2, 1, 2, 1)


def test_a_history_is_bounded_and_what_it_pushes_out_leaves_no_trace(store):
    views = [event(item=f"seen-{k:03}", type="view", on=k) for k in range(MAX_RECENT + 5)]
    repeats = [event(item="tea", on=1_000 + k) for k in range(MAX_REPEATS + 5)]
    others = [event(item=f"bought-{k}", on=200 + k) for k in range(PURCHASES_READ)]
    store.events.add([*views[:50], *repeats, *others])
    store.events.add(views[50:])
    newest = [*views[5:], *others[MAX_REPEATS:], *repeats[5:]][::-1]
    assert store.events.of_user("ann") == newest
    assert store.events.bought("ann", ["bought-0"]) == {"bought-0"}
    assert store.events.counts().events == MAX_RECENT + MAX_REPEATS + PURCHASES_READ

    digest = store.events.digest()
    assert store.events.add([views[0], repeats[0]]) == ["stale", "stale"]
    assert (store.events.of_user("ann"), store.events.digest()) == (newest, digest)
    assert "seen-000" not in set(store.events.items())
    # The oldest view is renewed in the batch that would have pushed it out.
    store.events.add([event(item="new", type="view", on=300), replace(views[5], time=day(301))])
    kept = {each.item for each in store.events.of_user("ann") if each.type == "view"}
    assert kept == {"new", "seen-005", *(each.item for each in views[7:])}


def test_posts_are_dated_in_their_order_and_a_date_ahead_does_not_stay_on_top(store):
    typo = Event("ann", "typo", "purchase", ahead(days=3_000))
    store.events.add([typo], posted=True)
    views = [event(item=item, type="view", on=None) for item in ("b", "c", "a")]
    store.events.add(views, posted=True)
    store.events.add([event(item="row", on=None)])
    history = store.events.of_user("ann")
    assert [each.item for each in history] == ["a", "c", "b", "typo", "row"]
    assert history[3].time < ahead(seconds=1) and history[4].time is None
    assert store.events.add([typo], posted=True) == ["unchanged"]
    assert store.events.remove(history) == [1] * len(history)


def test_a_refund_holds_against_retries_but_not_against_a_new_order(store):
    first, second = event(order="1"), event(order="2")
    store.events.add([first, second])
    assert store.events.remove([event(on=None, order="1"), event(on=None, order="3")]) == [1, 0]
    retries = [first, replace(first, time=None), event(on=5, order="3")]
    assert store.events.add(retries, posted=True) == ["stale"] * 3
    assert store.events.of_user("ann") == [second]

    assert store.events.remove([second], for_good=False) == [1]
    assert store.events.add([second, event(on=7, order="4")]) == ["created"] * 2
    assert store.events.remove([event(on=None)]) == [2]
    later = Event("ann", "kettle", "purchase", ahead(seconds=30))
    assert store.events.add([event(on=3), later], posted=True) == ["stale", "created"]


def test_erasing_removes_both_sides_and_spares_what_came_since(store):
    store.events.add([event("gone", type=type_) for type_ in EVENT_TYPES] + [event(item="mug")])
    date = store.now()
    store.deletions.begin_erasure(("user", "gone"), date)
    since = Event("gone", "mug", "view", ahead(seconds=1))
    assert store.events.add([since]) == ["created"]
    assert store.events.erase(("user", "gone"), date) == 3
    assert [each.item for each in store.events.of_user("gone")] == ["mug"]
    store.deletions.end_erasure(("user", "gone"))
    assert store.events.buyers(["kettle"]) == [0]
    store.close()
    assert b"kettle" not in raw_contents(store.location)


def test_an_erasure_removes_an_event_that_a_fast_clock_dated(store):
    late = Occurrence(store.now() + DAY, None, None)
    change = SimpleNamespace(activity=Activity.of(event()), apply=lambda *_: ((late,), None))
    store.events.apply([change])
    assert store.events.erase(("user", "ann"), store.now()) == 1


def test_the_log_tells_of_first_events_buyers_and_the_last_record(store):
    add_version(store, "v1")
    news, kettle = follow_log(store), ("item", "kettle")
    store.events.add([event(type="view")])
    assert news() == (["kettle"], [])
    store.events.add([event("bob", type="view"), event(type="view", on=2)])
    assert news() == ([], [])
    store.events.add([event()])
    assert news() == (["kettle"], [])
    store.profiles.put_learned("v1", [(kettle, b"x"), (("user", "ann"), b"x")], 0)
    write(store, review())
    remove(store)
    assert news() == (["kettle"], [])
    assert store.profiles.learned("v1", [kettle, ("user", "ann")]) == [b"x", None]
    store.events.remove([event(), event(type="view", on=2), event("bob", type="view")])
    assert news() == ([], [fingerprint("kettle")])
    assert store.profiles.learned("v1", [kettle]) == [None]


def test_concurrent_purchases_of_one_item_lose_nothing(store):
    orders = [event(on=k, order=str(k)) for k in range(12)]
    with ThreadPoolExecutor(4) as pool:
        results = [r for [r] in pool.map(lambda each: store.events.add([each]), orders * 2)]
    assert results.count("created") == len(orders)
    assert store.events.of_user("ann") == orders[::-1]
    assert (store.events.buyers(["kettle"]), store.events.unfinished()) == ([1], 0)
