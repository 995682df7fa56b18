import gzip
import io
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
import redis

from rgnn.errors import RgnnError
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_service.errors import StoreError
from rgnn_service.recommender import Recommender
from rgnn_service.records import metadata
from rgnn_service.records.backups import BackupError, Contents, Restored
from rgnn_service.stores.sharding import shard_of
from tests.service.recommender.models import assert_fresh
from tests.service.stores.steps import ODD_IDS, ahead, day, event, imported, unavailable

ERASED = [
    Review("Gone@X.test", "bag", 1, text="Erased user", time=day(1)),
    Review("ann", "withdrawn", 1, text="Erased item", time=day(1)),
]
RETRIED = Review("ann", "mug", 1, text="Deleted, and posted without a date")
ODD = [Review(id_, id_, 0.5, "A & <b>", " x\n", day(1), day(15_400), "en", id_) for id_ in ODD_IDS]
EVENTS = [event(on=1), event(on=None, order="#2"), event(type="view")]
ERASED_EVENTS = [event(on=None, item="tea", order="#1"), event("Gone@x.test", on=None)]


def stock(shop):
    shop.set_scale(Scale(0, 7))
    shop.add_reviews([*ODD, *ERASED, RETRIED, Review("hid", "bag", 2)])
    imported(shop, Review("undated", "bag", 7))
    shop.add_events([*EVENTS, *ERASED_EVENTS])
    shop.update_item("tea", title="Tëa", price=3, categories=["A"], attributes={"tags": ["x"]})
    shop.delete_event(ERASED_EVENTS[0])
    shop.delete_user("gone@x.test")
    shop.delete_item("withdrawn")
    shop.delete_review("ann", "mug")
    shop.set_hidden("hid", "bag", True)
    shop.set_available({"bag": False, "never reviewed": False})
    shop.block_word("Rival Mart")
    shop.block_review("hid", "bag")


def holdings(shop):
    store = shop.store
    found = set(store.reviews.records(store.reviews.pairs())), dict(store.deletions.markers())
    others = sorted(store.catalogue.records(), key=str), set(store.events.records())
    return *found, *others, shop.scale, shop.blocks()


def backup_of(shop):
    shop.backup(file := io.BytesIO())
    return file.getvalue()


def test_a_shop_moves_whole_from_any_store_to_any_other(tmp_path, redis_url, cluster_url):
    with Recommender(tmp_path / "first.db") as shop:
        stock(shop)
        expected = holdings(shop)
        assert shop.backup(tmp_path / "shop.backup") == Contents(len(ODD) + 1, 1, 3, 3, 9, 2)
    assert (tmp_path / "shop.backup").stat().st_mode & 0o077 == 0
    for location in (redis_url, cluster_url, tmp_path / "last.db"):
        with Recommender(location, timeout=20) as shop:
            restored = Restored(restored=len(ODD) + 2, items=3, events=3)
            assert shop.restore(tmp_path / "shop.backup") == restored
            assert shop.restore(tmp_path / "shop.backup") == Restored(unchanged=len(ODD) + 2)
            assert holdings(shop) == expected
            assert {r.result for r in shop.add_reviews([*ERASED, RETRIED])} == {"stale"}
            assert shop.add_events(ERASED_EVENTS) == ["stale"] * 2
            shop.backup(tmp_path / "shop.backup")


@pytest.mark.parametrize("replacing", [False, True])
def test_a_restore_into_a_live_store_keeps_erasures_and_replicas_follow(
    live, few, location, replacing
):
    live.set_available({few[1].item: False})
    backup = backup_of(live)
    erased = [review for review in few if review.user == few[0].user]
    edit = replace(few[-1], text="Edited since", updated=day(2_400))
    later = [edit, Review("ann", "newer", 5, time=day(1))]
    live.delete_user(few[0].user)
    live.add_reviews(later)
    live.set_available({few[1].item: True, "newer": False})

    with Recommender(location, timeout=20) as replica:
        assert few[1].item in listed(replica)
        found = live.restore(io.BytesIO(backup), replace=replacing)
        assert listed(replica) == {review.item for review in few} - {few[1].item}
    rest = set(few) - set(erased)
    same = {"unchanged": len(rest) - 1, "erased": len(erased)}
    if replacing:
        assert (found, set(live.export())) == (
            Restored(restored=1, removed=1, items=2, **same),
            rest,
        )
    else:
        assert found == Restored(stale=1, kept=1, items=1, **same)
        assert set(live.export()) == rest - {few[-1]} | set(later)
    assert ("newer" in unavailable(live.store)) != replacing
    assert live.backlog() == 0
    assert_fresh(live)


@pytest.mark.parametrize("replacing", [False, True])
def test_a_restore_merges_or_replaces_items_and_events_and_keeps_erasures(empty, replacing):
    saved = [event(on=1), event(on=2, type="view"), event("gone"), event(item="withdrawn")]
    later = [event(on=5), event(on=6, type="view"), event("new", "mug")]
    empty.add_events(saved)
    for item in ("kettle", "withdrawn"):
        empty.update_item(item, title="Saved")
    backup = backup_of(empty)
    empty.add_events(later)
    for item in ("kettle", "mug"):
        empty.update_item(item, title="Later")
    empty.delete_user("gone")
    empty.delete_item("withdrawn")

    restored = empty.restore(io.BytesIO(backup), replace=replacing)
    titles = {item.item: item.title for item in empty.store.catalogue.scan()}
    if replacing:
        assert (restored, titles) == (Restored(items=2, events=3), {"kettle": "Saved"})
        assert set(empty.store.events.scan()) == set(saved[:2])
    else:
        assert (restored, titles) == (Restored(), {"kettle": "Later", "mug": "Later"})
        assert set(empty.store.events.scan()) == {saved[0], *later}
    assert empty.store.events.buyers(["kettle", "mug"]) == [1, not replacing]


def test_a_shop_without_reviews_is_a_real_shop(empty, tmp_path):
    blank = backup_of(empty)
    empty.add_event(event())
    assert [empty.backup(tmp_path / "shop.backup").events for _ in range(2)] == [1, 1]
    with pytest.raises(BackupError, match="would empty"):
        empty.restore(io.BytesIO(blank), replace=True)
    with pytest.raises(StoreError, match="real shop"):
        metadata.mark_sample(empty.store)


def test_a_backups_erasures_reach_a_store_that_missed_them(empty, tmp_path):
    empty.add_reviews(ERASED)
    empty.add_events(ERASED_EVENTS)
    empty.update_item("tea", title="Tea")
    with Recommender(tmp_path / "other.db") as other:
        other.delete_user("gone@x.test")
        other.delete_item("tea")
        restored = empty.restore(io.BytesIO(backup_of(other)))
    assert restored == Restored(kept=1, removed=1, items=1, events=2)
    assert list(empty.export()) == ERASED[1:]


def test_a_restore_takes_the_later_post_and_any_hiding_and_nothing_erased(empty, tmp_path):
    edited, hidden = (Review(user, "bag", 3, time=day(1)) for user in ("ann", "bo"))
    local = Review("cy", "bag", 3, time=ahead(hours=5))
    with Recommender(tmp_path / "other.db") as other:
        empty.add_reviews([edited, hidden])
        other.add_reviews([replace(edited, rating=1), hidden, local])
        other.set_hidden("bo", "bag", True)
        empty.delete_user("cy")
        assert empty.restore(io.BytesIO(backup_of(other))) == Restored(restored=2, erased=1)
    assert list(empty.export()) == [replace(edited, rating=1)]


def test_an_erasure_during_a_backup_holds_on_its_restore(empty, tmp_path, monkeypatch):
    def erase_first():
        empty.delete_user(ERASED[0].user)
        return markers()

    empty.add_reviews(ERASED)
    markers = empty.store.deletions.markers
    monkeypatch.setattr(empty.store.deletions, "markers", erase_first)
    with Recommender(tmp_path / "other.db") as other:
        assert other.restore(io.BytesIO(backup_of(empty))) == Restored(restored=1, erased=1)


def test_a_cut_foreign_or_newer_file_is_refused_before_anything_changes(tmp_path):
    with Recommender(tmp_path / "old.db") as old, Recommender(tmp_path / "new.db") as new:
        stock(old)
        whole, before = backup_of(old), holdings(new)
        lines = gzip.decompress(whole).splitlines(keepends=True)
        damaged = [whole[:-1], whole[:-9], whole[: len(whole) // 2], whole + whole]
        damaged += [gzip.compress(b"".join(kept)) for kept in (lines[:-1], lines[:1] + lines[2:])]
        refusals = dict.fromkeys(damaged, "truncated or damaged")
        refusals |= dict.fromkeys([b"", b'{"user": "ann"}'], "`rgnn import` reads exports")
        refusals[gzip.compress(b'["rgnn backup",99]\n')] = "format 99.*upgrade"
        for blob, message in refusals.items():
            with pytest.raises(BackupError, match=message):
                new.restore(io.BytesIO(blob))
        with pytest.raises(RgnnError):
            new.import_reviews(io.BytesIO(whole))
        assert holdings(new) == before

        new.add_review(Review("ann", "bag", 3))
        with pytest.raises(BackupError, match="on 0-7, and the store's on 1-5"):
            new.restore(io.BytesIO(whole))
        with Recommender(tmp_path / "blank.db") as blank, pytest.raises(BackupError, match="empty"):
            new.restore(io.BytesIO(backup_of(blank)), replace=True)
        new.restore(io.BytesIO(whole), replace=True)
        assert holdings(new) == holdings(old)


def test_a_failed_backup_leaves_the_last_one_and_no_other_file_is_overwritten(
    tmp_path, monkeypatch
):
    with Recommender(tmp_path / "rgnn.db") as shop:
        shop.add_review(Review("bo", "bag", 3))
        with pytest.raises(BackupError, match="is not a backup"):
            shop.backup(tmp_path / "rgnn.db")
        (path := tmp_path / "backups" / "shop.backup").parent.mkdir()
        shop.backup(path)
        last = path.read_bytes()
        with Recommender(tmp_path / "wiped.db") as wiped, pytest.raises(BackupError, match="never"):
            wiped.backup(path)
        stock(shop)
        monkeypatch.setattr(shop.store.catalogue, "records", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            shop.backup(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [last]


def listed(recommender):
    return {pick.item for pick in recommender.recommend(k=100).items}


def snapshot(location):
    """Copies the store with its own tools, and returns what puts that copy back."""
    if "://" in location:
        client = redis.Redis.from_url(location)
        dumps = {key: client.dump(key) for key in client.keys("*")}

        def put_back():
            with client, client.pipeline() as pipeline:
                pipeline.flushdb()
                for key, dump in dumps.items():
                    pipeline.restore(key, 0, dump)
                pipeline.execute()

        return put_back
    with closing(sqlite3.connect(location)) as file:
        file.backup(copy := sqlite3.connect(":memory:"))

    def copy_back():
        with closing(copy), closing(sqlite3.connect(location)) as file:
            copy.backup(file)

    return copy_back


def test_a_replica_notices_a_restored_snapshot_though_writes_have_overtaken_it(live, few, location):
    def another_in_shard(item):
        names = (f"item-{k}" for k in range(10**5))
        return next(n for n in names if shard_of(("item", n)) == shard_of(("item", item)))

    sold_out = few[0].item
    live.set_available({sold_out: False})
    expected, put_back = listed(live), snapshot(location)
    live.set_available({sold_out: True})
    live.add_review(Review("ann", "phantom", 5))
    assert listed(live) == expected | {sold_out, "phantom"}

    put_back()
    new = {another_in_shard(item) for item in (sold_out, "phantom")}
    with Recommender(location, timeout=20) as other:
        for k, item in enumerate([*new] * 3):
            other.add_review(Review(f"user-{k}", item, 5))
    assert listed(live) == expected | new
