"""The contract for profiles, versions and the item log, on SQLite, Redis and Redis Cluster."""

import time

from rgnn.ranking.signals import fingerprint
from rgnn_service.stores.entries import LIVE, SWITCHED
from rgnn_service.stores.records import now
from rgnn_service.stores.sharding import shard_of
from tests.service.stores.steps import (
    add_version,
    cache,
    cached,
    follow_log,
    raw_contents,
    remove,
    review,
    revision,
    unavailable,
    update,
    write,
)

ANN, KETTLE = ("user", "ann"), ("item", "kettle")


def test_one_read_tells_the_live_version_and_cold_from_lost(store):
    assert store.profiles.get("v1", []) == (None, [])
    add_version(store, "v1")
    write(store, review())
    cache(store, "v1", ANN)
    ann, kettle = revision(store, ANN), revision(store, KETTLE)
    found = [(ann, ann, b"profile"), (kettle, 0, None), (0, 0, None)]
    assert store.profiles.get("v1", [ANN, KETTLE, ("item", "ann")]) == ("v1", found)
    add_version(store, "v2")
    assert store.profiles.get("v1", [ANN]) == ("v2", found[:1])


def test_a_write_drops_the_profile_of_every_version_but_the_serving_one(store):
    write(store, review())
    for version in ("v1", "v2"):
        add_version(store, version)
        for owner in (ANN, KETTLE):
            cache(store, version, owner)
    write(store, review(rating=1), serving="v2")
    assert [cached(store, "v1", owner) for owner in (ANN, KETTLE)] == [None, None]
    assert [cached(store, "v2", owner) for owner in (ANN, KETTLE)] == [b"profile"] * 2
    assert list(store.profiles.outdated("v2")) == [KETTLE, ANN]
    assert list(store.profiles.outdated("v2", age=600)) == []
    cache(store, "v2", ANN)
    assert [store.profiles.count_outdated(version) for version in ("v1", "v2")] == [2, 1]


def test_an_older_profile_never_replaces_a_newer_and_nobody_must_retry(store):
    add_version(store, "v1")
    write(store, review())
    cache(store, "v1", KETTLE)
    revisions = []
    for user in "abc":
        write(store, review(user), serving="v1")
        revisions.append(revision(store, KETTLE))
    for order, left in ((1, b"1"), (0, b"1"), (2, b"2"), (1, b"2")):
        store.profiles.put("v1", [(KETTLE, revisions[order], b"%d" % order)])
        assert cached(store, "v1", KETTLE) == left
        assert (KETTLE in list(store.profiles.outdated("v1"))) == (left != b"2")


def test_a_profile_built_before_a_deletion_is_refused(store):
    add_version(store, "v1")
    write(store, review(), review("bob"))
    before = [(owner, revision(store, owner), b"profile") for owner in (ANN, KETTLE)]
    store.profiles.put("v1", before)
    remove(store)
    store.profiles.put("v1", before)
    assert cached(store, "v1", ANN) is cached(store, "v1", KETTLE) is None
    assert ANN not in list(store.profiles.outdated("v1"))


def test_learned_data_goes_with_its_id(store):
    owners = [("user", name) for name in ("ann", "bob", "cy", "di", "nobody")]
    write(store, *(review(name) for _, name in owners[:4]))
    store.deletions.begin_erasure(owners[0], now())  # before training read the reviews
    read = now() + 1
    store.deletions.begin_erasure(owners[1], read + 1)
    add_version(store, "v1")
    store.profiles.put_learned("v1", [(owner, b"x") for owner in owners], read)
    assert store.profiles.learned("v1", owners) == [b"x", None, b"x", b"x", None]
    write(store, review("ann", "mug", on=None), posted=True)
    store.deletions.begin_erasure(owners[2], now())
    remove(store, "di")
    assert store.profiles.learned("v1", owners) == [b"x", None, None, None, None]


def test_a_version_is_staged_switched_retired_and_swept(store):
    write(store, review())
    add_version(store, "first")
    cache(store, "first", ANN)
    store.profiles.put_learned("first", [(ANN, b"x")], 0)
    add_version(store, "second", live=False)
    assert (list(store.models.manifests()), store.models.leftovers()) == (["first"], ["second"])
    assert not store.models.withdraw("first", "test")
    assert store.models.switch("second", "test")
    assert list(store.models.manifests()) == ["first", "second"]

    store.profiles.drop("first")
    cache(store, "first", KETTLE)
    assert cached(store, "first", ANN) is cached(store, "first", KETTLE) is None
    assert store.profiles.learned("first", [ANN]) == [b"x"]
    assert store.models.bundle("first") == b"bundle of first"

    assert store.models.withdraw("first", "test")
    store.models.sweep("first")
    assert (list(store.models.manifests()), store.models.leftovers()) == (["second"], [])
    store.close()
    assert b"first" not in raw_contents(store.location)


def test_a_version_that_an_old_trainer_put_live_is_no_leftover(store):
    add_version(store, "v1")
    add_version(store, "v2", live=False)
    store.entries.write({LIVE: b"v2", SWITCHED: b"%d" % store.now()})
    assert (list(store.models.manifests()), store.models.leftovers()) == (["v1", "v2"], [])
    add_version(store, "v3")
    assert (list(store.models.manifests()), store.models.leftovers()) == (["v1", "v2", "v3"], [])


def test_the_lease_has_one_holder_and_runs_out(store):
    store.models.stage("v1", b"{}", b"")
    assert store.models.lease("a", 60) and store.models.lease("a", 60)
    assert not store.models.lease("b", 60) and not store.models.switch("v1", "b")
    store.models.lease("a", 0.01)
    time.sleep(0.02)
    assert store.models.lease("b", 60)
    assert not store.models.switch("v1", "a") and not store.models.withdraw("v1", "a")
    assert store.models.live() is None
    assert store.models.lease("b", 0, renewing=True)
    assert not store.models.lease("a", 60, renewing=True)


def test_the_log_tells_of_each_kind_of_item_change(store):
    add_version(store, "v1")
    assert store.profiles.changes().reload
    news = follow_log(store)
    assert news() == ([], [])
    write(store, review(), review(item="mug"))
    assert news() == (["kettle", "mug"], [])
    cache(store, "v1", KETTLE)
    assert news() == (["kettle"], [])
    for item, available in ("mug", False), ("unreviewed", False), ("kettle", True):
        update(store, item, available=available)
    assert news() == (["mug", "unreviewed"], [])
    assert unavailable(store) == ["mug", "unreviewed"]
    remove(store)
    assert news() == ([], [fingerprint("kettle")])
    store.models.switch("v1", "test")
    assert [news(), news()] == ["reload", ([], [])]


def test_a_replica_too_far_behind_is_told_to_reload(store, monkeypatch):
    monkeypatch.setattr("rgnn_service.stores.sqlite.item_log.LOG_LENGTH", 1_024)
    names = (str(k) for k in range(10**6))
    items = [next(n for n in names if shard_of(("item", n)) == 0) for _ in range(1_025)]
    add_version(store, "v1")
    start = store.profiles.changes().cursor
    write(store, *(review(item=item) for item in items[:-1]))
    middle = store.profiles.changes(start)
    assert len(middle.changed) == 1_024
    write(store, review(item=items[-1]))
    assert store.profiles.changes(start).reload
    assert store.profiles.changes(middle.cursor).changed == items[-1:]
