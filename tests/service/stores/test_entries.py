"""The contract for tables of named bytes, on SQLite, Redis and Redis Cluster."""

from concurrent.futures import ThreadPoolExecutor

from rgnn_service.stores.entries import Key, Table
from rgnn_service.stores.records import Marker, marker_name
from tests.service.stores.steps import ODD_IDS, raw_contents, review, write


def test_entries_come_back_by_key_and_by_scan_until_they_are_deleted(store):
    keys = [Key.of("notes", (side, id_)) for side in ("user", "item") for id_ in ODD_IDS]
    keys.append(Key("notes", b"\0\xff"))
    entries = {key: b"\0%d" % k for k, key in enumerate(keys)}
    assert store.entries.write({**entries, Key(Table.SETTINGS, keys[0].name): b"another table's"})
    assert store.entries.get([*keys, Key("notes", b"none")]) == [*entries.values(), None]
    assert sorted(store.entries.scan("notes")) == sorted((k.name, v) for k, v in entries.items())
    store.entries.write(dict.fromkeys(keys))
    assert list(store.entries.scan("notes")) == []


def test_a_write_changes_nothing_unless_all_that_it_expects_holds(store):
    one, two = Key(Table.SINGLES, b"one"), Key(Table.SETTINGS, b"two")
    assert store.entries.write({one: b"1"}, expected={one: None})
    for expected in ({one: None, two: None}, {one: b"1", two: b"2"}):
        assert not store.entries.write({one: None, two: b"2"}, expected)
        assert store.entries.get([one, two]) == [b"1", None]
    assert store.entries.write({one: None, two: b"2"}, {one: b"1", two: None})
    assert store.entries.get([one, two]) == [None, b"2"]


def test_markers_that_are_merged_at_the_same_time_lose_nothing(store):
    name, digests = marker_name("user", "ann"), [b"%08d" % k for k in range(16)]
    with ThreadPoolExecutor(8) as pool:
        added = ([(name, Marker(int(digest), 0, digest))] for digest in digests)
        list(pool.map(store.deletions.add_markers, added))
    [(_, merged)] = store.deletions.markers()
    assert merged.date == 15 and all(digest in merged.digests for digest in digests)


def test_one_of_many_who_ask_at_the_same_time_gets_the_lease(store):
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda holder: store.models.lease(holder, 60), "abcdefgh")) == 1


def test_tracking_a_version_that_was_swept_leaves_nothing(store):
    store.models.stage("swept", b"{}", b"bundle")
    store.models.sweep("swept")
    store.models.track("swept")
    store.close()
    assert b"swept" not in raw_contents(store.location)


def test_a_version_that_is_tracked_while_it_is_swept_leaves_nothing(store, monkeypatch):
    def drop_and_let_the_publisher_wake(version, learned):
        monkeypatch.undo()
        store.profiles.drop(version, learned=learned)
        store.models.track(version)
        store.profiles.put_learned(version, [(("user", "ann"), b"x")], 0)

    write(store, review("ann"))
    store.models.stage("swept", b"{}", b"bundle")
    monkeypatch.setattr(store.profiles, "drop", drop_and_let_the_publisher_wake)
    store.models.sweep("swept")
    assert store.profiles.learned("swept", [("user", "ann")]) == [None]
    write(store, review("bob"))
    assert store.profiles.count_outdated("swept") == 0
