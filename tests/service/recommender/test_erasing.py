from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import pytest

from rgnn.event import EVENT_TYPES, Event
from rgnn.review import Review
from rgnn_service.models.publishing import publish
from rgnn_service.recommend.items import item_ids, read_items
from rgnn_service.recommender import Recommender
from rgnn_service.results import Imported
from tests.redis_servers import RedisServer, wait_until
from tests.service.recommender.models import assert_fresh, variant
from tests.service.stores.steps import ahead, day, imported, raw_contents

USER, ITEM, WORD = "zoe.secret@example.com", "secret-gadget", "xylophonic"


@pytest.mark.parametrize("side", ["user", "item"])
def test_an_erasure_leaves_no_trace_in_any_kept_version(any_location, few, trained, side):
    name, text = USER if side == "user" else ITEM, f"So {WORD}! Truly {WORD}."
    pairs = {(USER, r.item) if side == "user" else (r.user, ITEM) for r in few[:20]}
    reviews = [Review(*pair, 1, WORD, text, id=f"{WORD}-1") for pair in sorted(pairs)]
    learned = {side: {name: {"private": np.frombuffer(WORD.encode(), np.uint8)}}}
    with Recommender(any_location, timeout=20) as recommender:
        recommender.add_reviews(few + reviews)
        for version in ("v1", "v2"):
            publish(recommender.store, variant(trained, version, learned=learned))
        recommender.update_item(reviews[0].item, available=False, title="Gadget")
        events = [Event(*pair, type_, order=WORD) for pair in pairs for type_ in EVENT_TYPES]
        recommender.add_events(events)
        found = recommender.lookup([reviews[0].user], [reviews[0].item])
        assert WORD in (found.users if side == "user" else found.items)[0].keywords
        before = raw_contents(any_location)
        assert name.encode() in before and WORD.encode() in before

        assert getattr(recommender, f"delete_{side}")(name) == len(reviews)
        after = raw_contents(any_location)
        assert name.encode() not in after and WORD.encode() not in after
        assert {receipt.result for receipt in recommender.add_reviews(reviews)} == {"stale"}
        assert set(recommender.add_events(events)) == {"stale"}
        assert set(recommender.export()) == set(few)
        publish(recommender.store, "v1")
        assert_fresh(recommender)


def test_a_deleted_review_leaves_both_profiles_and_a_new_one_may_follow(live, few, location):
    user, item = few[0].user, few[0].item
    review = Review(user, item, 1, text=f"{WORD}, {WORD}.")
    live.add_review(review)
    assert [live.delete_review(user, item), live.delete_review(user, item)] == [1, 0]
    assert WORD.encode() not in raw_contents(location)
    assert live.backlog() == 0
    assert_fresh(live)
    posts = [review, few[0], Review(user, item, 4, text="The second one works.")]
    assert [live.add_review(post).result for post in posts] == ["stale", "stale", "created"]


def test_profiles_past_the_limit_of_one_deletion_are_rebuilt_later(live, few, monkeypatch):
    monkeypatch.setattr("rgnn_service.records.erasing.REFRESHED_AT_MOST", 0)
    live.delete_item(few[0].item)
    assert live.backlog() > 0
    assert_fresh(live)
    assert live.backlog() == 0


def test_repair_finishes_an_erasure_and_spares_later_records(live, few, monkeypatch):
    item = few[0].item
    live.add_event(Event("earlier", item, "purchase"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(live.store.reviews, "apply", lambda _: 1 / 0)
        live.delete_item(item)
    live.add_review(Review("ann", item, 5))
    live.add_event(Event("ann", item, "purchase"))
    live.update_item(item, price=5)
    assert live.repair(age=600) == 0
    assert live.repair(age=0) == 1
    assert [r.user for r in live.export() if r.item == item] == ["ann"]
    assert [event.user for event in live.store.events.scan()] == ["ann"]
    assert live.item(item).price == 5
    assert live.backlog() == 0


def test_items_are_listed_with_their_availability_until_deleted(live, few):
    ids = sorted({review.item for review in few})
    live.set_available({ids[0]: False})
    batch = read_items(live.store, live.profiles, list(item_ids(live.store)))
    assert dict(zip(batch.ids, batch.available, strict=True)) == {i: i != ids[0] for i in ids}
    assert sum(profile.reviews for profile in batch.profiles) == len(few)
    live.delete_item(ids[0])
    gone = read_items(live.store, live.profiles, ids[:1])
    assert (gone.profiles[0].reviews, gone.learned, gone.available) == (0, [None], [True])


DELETIONS = {
    "review": lambda shop: shop.delete_review("ann", "bag"),
    "user": lambda shop: shop.delete_user("ann"),
    "item": lambda shop: shop.delete_item("bag"),
}


@pytest.mark.parametrize("kind", DELETIONS)
@pytest.mark.parametrize("written", [day(1), ahead(hours=9), day(15_000), None])
def test_no_later_edit_brings_back_what_was_written_before_a_deletion(empty, kind, written):
    old = Review("ann", "bag", 2, text="Old.", time=written)
    imported(empty, old)
    assert DELETIONS[kind](empty) == 1
    later = [replace(old, updated=ahead(hours=hours)) for hours in (0, 10)]
    if written:
        later += [replace(review, text="Edited.", id="1") for review in later]
    assert imported(empty, old, *later) == Imported(stale=1 + len(later))
    assert {receipt.result for receipt in empty.add_reviews(later)} == {"stale"}
    assert empty.add_review(Review("ann", "bag", 4, text="New.")).result == "created"


def test_a_deleted_review_without_a_time_is_known_by_its_words_or_its_id(empty):
    post = Review("Ann@X.test", "bag", 2, text="Posted.")
    row = Review("Ann@X.test", "mug", 2, text="Imported.", updated=day(1), id="7")
    empty.add_reviews([post, row])
    empty.delete_user("Ann@X.test")
    again = [replace(post, user="ann@x.test"), replace(row, rating=5, updated=ahead())]
    assert [receipt.result for receipt in empty.add_reviews(again)] == ["stale", "stale"]


def test_an_erasure_refuses_rows_whose_dates_cannot_show_them_to_be_new(empty):
    row = Review("ann", "bag", 2, text="Old.", updated=day(1))
    imported(empty, row)
    empty.delete_user("ann")
    edited = replace(row, text="Edited.", updated=ahead())
    local = Review("ann", "never stored", 2, time=ahead(hours=5))
    assert imported(empty, edited, local) == Imported(stale=2)
    assert imported(empty, replace(edited, item="mug")) == Imported(created=1)


def test_an_erasure_refuses_every_version_in_local_time(empty):
    versions = [Review("ann", "bag", hours, time=ahead(hours=hours)) for hours in (4, 5)]
    empty.add_reviews(versions)
    empty.delete_user("ann")
    assert imported(empty, *versions) == Imported(stale=2)


def test_an_erasure_refuses_an_edited_row_that_the_store_never_held(empty):
    empty.delete_user("ann")
    row = Review("ann", "bag", 2, time=day(1), updated=ahead())
    assert imported(empty, row, replace(row, time=day(15_000))) == Imported(stale=2)


SPELLINGS = ["Zoë.İnce@Example.test", "ZOË.INCE@EXAMPLE.TEST", "zoë.ince@example.tesT"]


def test_an_address_is_found_and_erased_in_any_letter_case(any_location):
    crowd = [f"{user[:size]}{k}" for user in SPELLINGS for size in (1, 9, 21) for k in range(20)]
    theirs = [Review(user, "bag", 2, text=WORD, time=day(1)) for user in SPELLINGS]
    with Recommender(any_location, timeout=20) as shop:
        shop.add_review(theirs[0])
        shop.set_hidden(SPELLINGS[0], "bag", True)
        shop.add_reviews([*theirs, *(Review(user, "bag", 4) for user in crowd)])
        found = {(r.user, r.text, r.hidden) for r in shop.user("zoë.ince@EXAMPLE.test").reviews}
        assert found == {(user, WORD, user == SPELLINGS[0]) for user in SPELLINGS}

        assert shop.delete_user("zoë.ince@EXAMPLE.test") == 3
        assert WORD.encode() not in raw_contents(any_location)
        assert {review.user for review in shop.export()} == set(crowd)
        unseen = Review("zOë.ince@example.test", "mug", 2, time=day(1))
        assert imported(shop, *theirs, unseen) == Imported(stale=4)
        assert (shop.user(SPELLINGS[0]).reviews, shop.backlog()) == ([], 0)


def test_one_review_is_deleted_under_any_spelling_and_other_ids_keep_their_case(empty):
    empty.add_reviews([Review(u, i, 3) for u in ("Ann@X.test", "Ann") for i in ("bag", "mug")])
    assert [empty.delete_review("ann@x.TEST", "bag"), empty.delete_user("ann")] == [1, 0]
    assert imported(empty, Review("ANN@x.test", "bag", 3, time=day(1))) == Imported(stale=1)
    assert sorted((r.user, r.item) for r in empty.export())[-1] == ("Ann@X.test", "mug")
    assert empty.status().reviews == 3


def test_a_users_data_has_their_reviews_as_given_and_their_profile(live, few):
    review = Review("ann", few[0].item, 1, text=f"<b>{WORD}</b>, 555 0100 200", time=day(1))
    live.add_review(review)
    data = live.user("ann")
    assert [asdict(stored) for stored in data.reviews] == [asdict(review) | {"hidden": False}]
    assert [(p.model, p.keywords) for p in data.profiles] == [(live.model().version, (WORD,))]


def test_repair_has_redis_rewrite_its_file_without_what_was_erased(tmp_path):
    def on_disk():
        with suppress(FileNotFoundError):  # the rewrite replaces the files
            return b"".join(path.read_bytes() for path in tmp_path.rglob("*.aof*"))

    with RedisServer(tmp_path) as server, Recommender(server.url, timeout=20) as shop:
        shop.add_reviews([Review(user, "bag", 1, text=f"{user} {WORD}") for user in ("ann", "bo")])
        shop.repair()
        shop.delete_user("ann")
        assert f"ann {WORD}".encode() in on_disk()
        shop.repair()
        wait_until(lambda: (left := on_disk()) and f"ann {WORD}".encode() not in left)
        shop.delete_user("bo")
        shop.repair()
        assert server.client.info("persistence")["aof_rewrites"] == 1  # the next is a day away


def test_repair_rewrites_a_sqlite_file_after_an_erasure(tmp_path):
    with Recommender(tmp_path / "rgnn.db") as shop:
        shop.add_reviews([Review(f"user-{k}", "bag", 1, text="x" * 9_000) for k in range(200)])
        shop.delete_item("bag")
        before = (tmp_path / "rgnn.db").stat().st_size
        shop.repair()
        assert (tmp_path / "rgnn.db").stat().st_size < before / 4
