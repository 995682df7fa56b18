import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import numpy as np
import pytest

from rgnn.errors import BundleError
from rgnn.model.runtime import Model
from rgnn.review import Review
from rgnn_service.errors import StoreUnavailableError, UnknownVersionError, WorseModelError
from rgnn_service.models import lease
from rgnn_service.models.publishing import publish, versions
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.recommender import Recommender
from rgnn_service.stores import open_store
from tests.core.model.profiles import altered
from tests.redis_servers import wait_until
from tests.service.recommender.models import assert_fresh, variant
from tests.service.stores.steps import raw_contents


def listed(recommender):
    return [(v.manifest.version, v.live) for v in versions(recommender.store)]


def once_during_publishing(action):
    """A progress callback that acts after the publisher has read the reviews."""
    waiting = [action]

    def progress(stage, done, total):
        if waiting:
            waiting.pop()()

    return progress


def test_readers_see_one_version_or_the_other_and_never_a_mix(live, few, trained, location):
    pairs = [(review.user, review.item) for review in few[:20]]
    expected, seen, stop = {}, set(), threading.Event()
    for version in ("v1", "v2"):
        publish(live.store, variant(trained, version))
        expected[version] = [p.rating for p in live.predict_many(pairs)]
    assert expected["v1"] != pytest.approx(expected["v2"], abs=0.01)

    def read():
        with Recommender(location, timeout=20) as replica:
            while not stop.wait(0.002):
                found = replica.predict_many(pairs)
                (version,) = {p.model for p in found}
                assert [p.rating for p in found] == pytest.approx(expected[version], abs=1e-3)
                seen.add(version)

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        try:
            for version in ("v1", "v2"):
                seen.clear()
                publish(live.store, version)
                wait_until(lambda version=version: version in seen or reading.done())
        finally:
            stop.set()
        reading.result()


def test_nothing_that_arrives_while_publishing_is_missed(any_location, few, trained):
    def meanwhile():
        one.add_review(Review("new", few[0].item, 1, text="The zipper broke."))
        one.add_review(Review(few[1].user, "bag", 5, text="Roomy."))
        one.delete_review(few[2].user, few[2].item)
        one.delete_user(few[3].user)

    with Recommender(any_location, timeout=20) as one:
        one.add_reviews(few)
        publish(one.store, trained)
        publish(one.store, variant(trained, "v2"), progress=once_during_publishing(meanwhile))
        assert (one.model().version, one.backlog()) == ("v2", 0)
        assert one.predict(few[3].user, "bag").user_reviews == 0
        assert_fresh(one)


def test_what_was_learned_of_an_id_erased_during_training_is_left_out(live, few, trained):
    earlier, during, kept = sorted({review.user for review in few})[:3]
    live.delete_user(earlier)
    live.add_review(Review(earlier, "bag", 3))
    snapshot = Snapshot.of(live.store)
    live.delete_user(during)
    live.add_review(Review(during, "bag", 3))
    learned = {"user": {user: {"x": np.ones(1)} for user in (earlier, during, kept)}}
    publish(live.store, variant(trained, "v2", learned=learned), snapshot=snapshot)
    found = live.profiles.learned(live.model(), [("user", user) for user in learned["user"]])
    assert [own is not None for own in found] == [True, False, True]


def test_a_rollback_includes_later_writes(live, few, trained):
    first = live.model().version
    publish(live.store, variant(trained, "v2"))
    live.add_review(Review("ann", few[0].item, 1, text="The zipper broke."))
    assert publish(live.store, first).version == first
    assert listed(live) == [("v2", False), (first, True)]
    assert_fresh(live)
    with pytest.raises(UnknownVersionError, match="no model v9"):
        publish(live.store, "v9")


def test_publishing_the_live_version_repairs_its_cache(live, few):
    item = few[0].item
    before, owner = live.lookup(items=[item]), ("item", item)
    wrong = altered(before.items[0], keywords=["wrong"])
    live.store.profiles.put(before.model.version, [(owner, before.revision(owner), wrong)])
    assert live.lookup(items=[item]).items[0].keywords == ("wrong",)
    publish(live.store, before.model.version)
    assert_fresh(live)


def test_old_versions_are_pruned_and_only_the_live_one_has_profiles(empty, few, trained, location):
    empty.add_reviews(few[:30])
    for number in range(1, 5):
        publish(empty.store, variant(trained, f"version-{number}"))
    assert listed(empty) == [("version-4", True), ("version-3", False), ("version-2", False)]
    assert empty.store.profiles.get("version-3", [("user", few[0].user)])[1][0][2] is None
    empty.close()
    assert b"version-1" not in raw_contents(location)


def test_a_clearly_worse_model_replaces_a_working_one_only_by_force(empty, trained):
    publish(empty.store, variant(trained, "v1", worse=True))
    publish(empty.store, variant(trained, "v2"))
    with pytest.raises(WorseModelError, match="v2 stays live"):
        publish(empty.store, variant(trained, "v3", worse=True))
    assert listed(empty) == [("v2", True), ("v1", False)]
    publish(empty.store, variant(trained, "v3", worse=True), force=True)
    assert empty.model().version == "v3"


def test_a_corrupt_bundle_is_refused_by_name(empty, trained):
    for version in ("v1", "v2"):
        publish(empty.store, variant(trained, version))
    empty.store.models.stage("v1", b"{}", trained.bundle.to_bytes()[:-100])
    with pytest.raises(BundleError, match=r"model v1 .* corrupt"):
        publish(empty.store, "v1")
    assert empty.model().version == "v2"


def test_two_publishers_take_turns(live, trained):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda v: publish(live.store, variant(trained, v)), ["v1", "v2"]))
    assert sorted(is_live for _, is_live in listed(live)[:2]) == [False, True]
    assert_fresh(live)


def test_a_publisher_that_lost_its_lease_changes_nothing(live, trained, monkeypatch):
    def take_over():
        live.store.models.lease("stalled", 0)
        publish(live.store, variant(trained, "v2"))

    holders = iter(["stalled", "next"])
    monkeypatch.setattr(lease.secrets, "token_hex", lambda _: next(holders))
    with pytest.raises(StoreUnavailableError, match="took over"):
        publish(live.store, variant(trained, "v1"), progress=once_during_publishing(take_over))
    assert (listed(live)[0], live.store.models.leftovers()) == (("v2", True), [])
    assert_fresh(live)


def test_a_stalled_publisher_cannot_put_a_swept_version_live(live, few, trained, monkeypatch):
    def stall_until_swept():
        lease_of(live.store.models, holder="stalled", seconds=0)
        assert live.repair() == 1
        renewing.clear()
        awake.set()
        assert renewing.wait(20)

    def lease_while_awake(models, holder, *arguments, **options):
        if threading.current_thread().name != "rgnn-lease" or holder != "stalled":
            return lease_of(models, holder, *arguments, **options)
        assert awake.wait(20)
        try:
            return lease_of(models, holder, *arguments, **options)
        finally:
            renewing.set()

    before, lease_of = live.predict(few[0].user, few[0].item), type(live.store.models).lease
    awake, renewing, holders = threading.Event(), threading.Event(), iter(["stalled", "repairer"])
    monkeypatch.setattr(lease, "SECONDS", 0.5)
    monkeypatch.setattr(lease.secrets, "token_hex", lambda _: next(holders))
    monkeypatch.setattr(type(live.store.models), "lease", lease_while_awake)
    stalling = once_during_publishing(stall_until_swept)
    with pytest.raises(StoreUnavailableError, match="took over"):
        publish(live.store, variant(trained, "v2"), progress=stalling)
    assert live.predict(few[0].user, few[0].item) == before


def test_a_renewal_that_had_to_wait_is_followed_by_the_next_at_once(tmp_path, monkeypatch):
    """Each renewal takes most of the lease's time, by a clock that jumps."""
    clock, renewals = count(step=lease.SECONDS * 80), threading.Semaphore(0)
    monkeypatch.setattr(lease, "SECONDS", lease.SECONDS * 100)
    monkeypatch.setattr(lease, "monotonic", lambda: next(clock))
    monkeypatch.setattr(lease.Lease, "renew", lambda _: renewals.release() or True)
    with closing(open_store(tmp_path / "rgnn.db")) as store, lease.Lease(store):
        assert all(renewals.acquire(timeout=20) for _ in range(3))


def test_a_failed_publish_cleans_up(live, trained, monkeypatch):
    before = listed(live)
    monkeypatch.setattr(Model, "finish", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        publish(live.store, variant(trained, "v2"))
    assert (listed(live), live.store.models.leftovers()) == (before, [])


def publish_and_die(location, trained):
    lease.SECONDS = 0.3
    store = open_store(location, timeout=20)
    store.models.switch = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    publish(store, trained)


def test_a_killed_publisher_leaves_the_old_model_and_is_cleaned_up(live, few, trained, location):
    before = live.predict(few[0].user, few[0].item)
    arguments = location, variant(trained, "killed-version")
    process = multiprocessing.get_context("spawn").Process(target=publish_and_die, args=arguments)
    process.start()
    process.join()
    assert live.store.models.leftovers() == ["killed-version"]
    assert live.predict(few[0].user, few[0].item) == before
    wait_until(live.repair)
    live.close()
    assert b"killed-version" not in raw_contents(location)
