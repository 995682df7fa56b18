"""Publishing in parts, by tasks that may run twice, or late."""

import fcntl
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import pytest

from rgnn.event import Event
from rgnn.model.runtime import Model
from rgnn.partitions.workers import Workers
from rgnn.review import SIDES, Review
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.insights.cache import MentionCache
from rgnn_service.models import tasks
from rgnn_service.models.derived import put_in_turns
from rgnn_service.models.publishing import publish
from rgnn_service.search.cache import DocumentCache
from rgnn_service.search.votes import WINDOW
from rgnn_service.stores import open_store
from rgnn_service.stores.models import derived_name
from rgnn_service.stores.sqlite import database
from tests.service.recommender.models import assert_fresh, assert_settled, variant
from tests.service.stores.steps import raw_contents

pytestmark = pytest.mark.usefixtures("several_parts")

SECRET = "xylophonic"


@dataclass
class Handle:
    call: int
    place: int


class Forgetful(Workers):
    """Makes a lost value again by the same call, as a cluster does, and remembers every call."""

    def __init__(self):
        self.calls, self.values = [], {}

    def map(self, task, calls):
        for arguments in calls:
            self.calls.append((task, arguments))
            yield self.perform(len(self.calls) - 1)

    def keep(self, task, calls, count=1):
        for result, values in self.map(task, calls):
            self.values[len(self.calls) - 1] = values
            yield result, [Handle(len(self.calls) - 1, k) for k in range(count)]

    def share(self, value):
        return value

    def perform(self, call):
        task, arguments = self.calls[call]
        return task(*map(self._value, arguments))

    def _value(self, argument):
        if type(argument) is list:
            return list(map(self._value, argument))
        if not isinstance(argument, Handle):
            return argument
        if argument.call not in self.values:
            self.values[argument.call] = self.perform(argument.call)[1]
        return self.values[argument.call][argument.place]


def add_secrets(recommender, few):
    items = sorted({review.item for review in few})[:3]
    recommender.add_reviews([Review(SECRET, item, 5, SECRET, f"So {SECRET}!") for item in items])


def test_tasks_store_what_a_live_rebuild_does(empty, few, trained, monkeypatch):
    monkeypatch.setattr(tasks, "_TOKENS_AT_ONCE", 300)
    long = [
        Review(f"fan-{n}", few[0].item, 1 + n % 5, text=few[n % 9].title) for n in range(WINDOW)
    ]
    burst = [Review(f"fake-{n}", few[-1].item, 5, text="The best zipper.") for n in range(40)]
    empty.add_events([Event(review.user, review.item, "purchase") for review in few + long])
    empty.add_reviews(few + long + burst)
    empty.update_item("unsold", title="A quiet kettle")
    publish(empty.store, trained)
    assert [bool(own.doubt) for own in empty.lookup(items=[few[0].item, few[-1].item]).items] == [
        False,
        True,
    ]

    store, model = empty.store, empty.model()
    reviewed = sorted({review.item for review in few})
    for kind, cache, items in (
        ("mentions", MentionCache, reviewed),
        ("terms", DocumentCache, [*reviewed, "unsold"]),
    ):
        name, owners = derived_name(model.version, kind), [("item", item) for item in items]
        published = store.profiles.get(name, owners)
        store.profiles.drop(name)
        store.profiles.track(name)
        cache(store, model).read(items)
        assert store.profiles.get(name, owners) == published
    assert store.profiles.get(model.version, [("item", "unsold")])[1][0][2]


def test_the_parts_give_the_whole_shops_profiles(live):
    assert_settled(live)


def test_each_users_records_are_of_their_own_reviews(live, few):
    store, model = live.store, live.model()
    items = sorted({review.item for review in few})
    published = MentionCache(store, model).read(items)
    for item in items:  # This drops the item's mentions, which its users' records then give.
        live.update_item(item, title="Renamed")
    assert MentionCache(store, model).read(items) == published


@pytest.mark.parametrize("stage", ["Reading opinions", "Building profiles"])
def test_parts_that_are_read_again_after_changes_do_no_harm(empty, few, trained, location, stage):
    def progress(name, done, total):
        if name == stage and done and empty.delete_user(SECRET):
            empty.add_review(Review(few[0].user, few[0].item, 1, text="The zipper broke."))
            empty.add_review(Review("ann", few[-1].item, 1, text="Rusty."))
            workers.values.clear()

    empty.add_reviews(few)
    add_secrets(empty, few)
    publish(empty.store, trained, progress=progress, workers=(workers := Forgetful()))
    assert empty.backlog() == 0
    assert SECRET.encode() not in raw_contents(location)
    assert_fresh(empty)


def test_tasks_that_outlive_their_publisher_store_nothing_stale(empty, few, trained, location):
    def run_again():
        for call in range(len(workers.calls)):
            workers.perform(call)

    def die(stage, done, total):
        if stage == "Building profiles" and done == total:
            raise ZeroDivisionError

    empty.add_reviews(few[:40])
    add_secrets(empty, few[:40])
    publish(empty.store, trained, workers=(workers := Forgetful()))
    empty.delete_user(SECRET)
    run_again()
    assert SECRET.encode() not in raw_contents(location)
    assert_fresh(empty)

    workers = Forgetful()
    with pytest.raises(ZeroDivisionError):
        publish(empty.store, variant(trained, "swept"), progress=die, workers=workers)
    run_again()
    owners = [(side, few[0].owner(side)) for side in SIDES]
    for name in ("swept", derived_name("swept", "mentions"), derived_name("swept", "terms")):
        assert [blob for _, _, blob in empty.store.profiles.get(name, owners)[1]] == [None, None]


def test_a_process_loads_the_model_that_it_is_sent_once(trained):
    one, other = (pickle.dumps(Model(variant(trained, name).bundle)) for name in ("v1", "v2"))
    assert pickle.loads(one) is pickle.loads(one)
    assert pickle.loads(other).version == "v2"


def test_a_worker_outwaits_a_lock_that_fails_a_request(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "MIN_TIMEOUT", 0.05)
    with closing(open_store(tmp_path / "rgnn.db", timeout=0.01)) as store:
        with closing(pickle.loads(pickle.dumps(store))) as workers, ThreadPoolExecutor(1) as pool:
            with (tmp_path / "rgnn.db-lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                writing = pool.submit(workers.set_setting, "by", "worker")
                for _ in range(2):
                    with pytest.raises(StoreUnavailableError, match="locked"):
                        store.set_setting("by", "request")
            writing.result()
        assert store.setting("by") == "worker"


def test_large_entries_are_stored_in_short_writes(empty, monkeypatch):
    sizes = []
    monkeypatch.setattr(empty.store.profiles, "put", lambda _, rows, **__: sizes.append(len(rows)))
    put_in_turns(empty.store, "v1", [(("item", str(n)), 1, bytes(400_000)) for n in range(7)])
    assert sizes == [3, 3, 1]


def test_a_version_that_takes_many_turns_is_dropped_whole(live, few, monkeypatch):
    monkeypatch.setattr("rgnn_service.stores.sqlite.profiles._DROPPED_AT_ONCE", 7)
    monkeypatch.setattr("rgnn_service.stores.sqlite.profiles._SECONDS_A_TURN", -1)
    version, owners = live.model().version, [("user", review.user) for review in few]
    live.store.profiles.drop(version)
    assert not any(blob for _, _, blob in live.store.profiles.get(version, owners)[1])
