"""Events whose write on Redis stops, or stalls, between the user's side and the item's."""

from contextlib import closing

import pytest

from rgnn_service.recommender import Recommender
from rgnn_service.stores.redis.events import RedisEvents
from tests.service.stores.steps import event, raw_contents

ANN, KETTLE = ("user", "ann"), ("item", "kettle")


@pytest.fixture
def shop(cluster_url):
    with closing(Recommender(cluster_url, timeout=20)) as opened:
        yield opened


@pytest.fixture
def halfway(monkeypatch):
    """Runs a step that stops after the user's side; returns what it had left to do."""

    def run(step):
        left = []
        with monkeypatch.context() as patch:
            patch.setattr(RedisEvents, "_link", lambda _, unfollowed: left.extend(unfollowed))
            patch.setattr(RedisEvents, "_settle", lambda *_: None)
            step()
        return left

    return run


def test_a_repair_or_a_retry_finishes_a_write(shop, halfway):
    halfway(lambda: shop.add_events([event(), event("bob")]))
    assert (shop.backlog(), shop.store.events.buyers(["kettle"])) == (2, [0])
    assert shop.add_event(event()) == "unchanged"
    assert (shop.backlog(), shop.store.events.buyers(["kettle"])) == (1, [1])
    assert [shop.repair(age=600), shop.repair(age=0)] == [0, 1]
    assert (shop.backlog(), shop.store.events.buyers(["kettle"])) == (0, [2])


def test_a_late_step_undoes_no_later_one(shop, halfway):
    events = shop.store.events
    added = halfway(lambda: events.add([event()]))
    removed = halfway(lambda: events.remove([event()], for_good=False))
    events.mend(age=0)
    events._link(added)
    assert list(events.items()) == []
    events.add([event()])
    events._link(removed)
    assert events.buyers(["kettle"]) == [1]


@pytest.mark.parametrize("side", ["user", "item"])
def test_an_erasure_finds_a_write_that_stopped_halfway(shop, halfway, side):
    halfway(lambda: shop.add_event(event("Ann@x.test")))
    shop.delete_user("ann@x.test") if side == "user" else shop.delete_item("kettle")
    assert shop.store.events.counts() == (0, 0, 0, 0)
    contents = raw_contents(shop.store.location)
    assert b"Ann" not in contents and b"kettle" not in contents


@pytest.mark.parametrize(
    "delete",
    [
        lambda shop: shop.delete_user("ann@x.test"),
        lambda shop: shop.delete_item("kettle"),
        lambda shop: shop.delete_event(event("ann@x.test", on=None, order="1")),
    ],
)
def test_a_write_that_a_deletion_overtakes_is_undone(shop, monkeypatch, delete):
    read = RedisEvents._read

    def overtaken(events, wanted):
        found = read(events, wanted)
        monkeypatch.undo()
        delete(shop)
        return found

    monkeypatch.setattr(RedisEvents, "_read", overtaken)
    assert shop.add_event(event("Ann@x.test", order="1")) == "stale"
    assert (shop.store.events.counts(), shop.backlog()) == ((0, 0, 0, 0), 0)
