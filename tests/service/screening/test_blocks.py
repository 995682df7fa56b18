import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rgnn.errors import InvalidInputError
from rgnn.model.runtime import Model
from rgnn.review import Review
from rgnn_service.recommender import Recommender
from rgnn_service.screening import Screens
from rgnn_service.screening.blocks import BlockedReview, Blocks
from rgnn_service.stores.blocks import MAX_BLOCKS
from rgnn_service.stores.changes import Removal
from tests.service.stores.steps import day, imported

DANAS = Review("Dana@X.test", "kettle", 1, text="The handle broke.", time=day(1))
BOS = Review("bo", "kettle", 5, text="The handle broke.", time=day(1))


@pytest.fixture(scope="module")
def model(trained):
    return Model(trained.bundle)


@pytest.fixture
def blocking(location):
    with Recommender(location, timeout=20) as recommender:
        recommender.add_reviews([DANAS, BOS])
        yield recommender


def backup_of(recommender):
    recommender.backup(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def drop_as_a_sync_does(recommender, review):
    recommender.store.reviews.apply([Removal((review.user, review.item), lambda *_: True)])


def test_a_block_shows_on_another_replica_at_once_for_one_read(any_location, model, monkeypatch):
    with Recommender(any_location, timeout=20) as one, Recommender(any_location) as other:
        one.add_reviews([DANAS, BOS])
        screens, stamps = Screens(other.store), []

        def allowed():
            screen = screens.current(model)
            stamps.append(screen.stamp)
            quotable = (screen.allows_quote(r, r.text, "en") for r in (DANAS, BOS))
            return screen.allows_word("handle", "en"), *quotable

        assert allowed() == (True, True, True)
        assert [one.block_review("dana@x.test", "kettle") for _ in range(2)] == [True, False]
        assert allowed() == (True, False, True)
        assert [one.block_word("Handles!"), one.block_word("handles")] == [True, False]
        assert allowed() == (False, False, False)
        assert other.blocks() == Blocks(["handles"], [BlockedReview("Dana@X.test", "kettle")])
        assert [one.unblock_word("HANDLES") for _ in range(2)] == [True, False]
        assert one.unblock_review(DANAS.user, "kettle")
        assert allowed() == (True, True, True)
        assert len(set(stamps)) == 4

        reads, get = [], other.store.entries.get
        monkeypatch.setattr(other.store.entries, "get", lambda k: reads.append(k) or get(k))
        monkeypatch.setattr(other.store.entries, "scan", None)
        allowed()
        assert list(map(len, reads)) == [1]


def test_a_block_outlasts_an_edit_a_sync_and_an_import(blocking):
    blocking.block_review("bo", "kettle")
    blocking.add_review(replace(BOS, text="Edited.", updated=day(2)))
    assert blocking.blocks().reviews == [BlockedReview("bo", "kettle")]
    drop_as_a_sync_does(blocking, BOS)
    assert blocking.blocks().reviews == []
    imported(blocking, replace(BOS, updated=day(3)))
    assert blocking.blocks().reviews == [BlockedReview("bo", "kettle")]


@pytest.mark.parametrize(
    "erase",
    [
        lambda shop: shop.delete_user("DANA@x.test"),
        lambda shop: shop.delete_review("DANA@x.test", "kettle"),
        lambda shop: shop.delete_item("kettle"),
    ],
)
def test_an_erasure_takes_the_block_and_a_backup_does_not_bring_it_back(blocking, erase):
    blocking.block_review(DANAS.user, "kettle")
    blocking.block_word("kettle")
    assert b"dana" not in repr(list(blocking.store.entries.scan("blocks"))).lower().encode()
    backup = backup_of(blocking)
    erase(blocking)
    assert [block.kind for block in blocking.store.blocks.all()] == ["word"]
    blocking.restore(backup)
    assert [block.kind for block in blocking.store.blocks.all()] == ["word"]


def test_a_restore_adds_its_blocks_and_lifts_others_only_to_replace(blocking):
    blocking.block_word("old")
    backup = backup_of(blocking)
    blocking.unblock_word("old")
    blocking.block_word("new")
    blocking.restore(backup)
    assert blocking.blocks().words == ["new", "old"]
    backup.seek(0)
    blocking.restore(backup, replace=True)
    assert blocking.blocks().words == ["old"]


def test_the_limit_holds_against_racing_writers_and_a_restore(blocking, monkeypatch):
    blocking.block_word("saved")
    backup = backup_of(blocking)
    blocking.unblock_word("saved")
    monkeypatch.setitem(MAX_BLOCKS, "word", 3)
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(blocking.block_word, f"word {n}") for n in range(6)]
    assert sum("lift some first" in str(done.exception()) for done in tries) == 3
    assert len(blocking.blocks().words) == 3
    with pytest.raises(InvalidInputError, match="over 3 words"):
        blocking.restore(backup)


def test_the_blocks_of_reviews_that_are_gone_give_way_at_the_limit(blocking, monkeypatch):
    monkeypatch.setitem(MAX_BLOCKS, "review", 1)
    blocking.block_review("bo", "kettle")
    with pytest.raises(InvalidInputError, match="lift some first"):
        blocking.block_review(DANAS.user, "kettle")
    drop_as_a_sync_does(blocking, BOS)
    assert blocking.block_review(DANAS.user, "kettle")


def test_what_cannot_be_blocked_is_refused(tmp_path):
    with Recommender(tmp_path / "shop.db") as recommender:
        for word in ("", " ?! ", "x" * 101, "ﬁ" * 51, "a\0b", 7):
            with pytest.raises(InvalidInputError, match="word"):
                recommender.block_word(word)
        with pytest.raises(InvalidInputError, match="has no review of this item"):
            recommender.block_review("nobody", "kettle")
