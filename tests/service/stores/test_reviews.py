"""The contract for reviews and deletions, on SQLite, Redis and Redis Cluster."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

from rgnn.review import EPOCH, SIDES, Review, newest_first
from rgnn_service.models.repair import backlog
from rgnn_service.stores.changes import Deletion, Visibility, Write
from rgnn_service.stores.records import DAY, Marker, marker_name, now
from rgnn_service.stores.reviews import Position
from tests.service.stores.steps import ODD_IDS, day, remove, review, revision, write

ANN, KETTLE = ("user", "ann"), ("item", "kettle")


def just_now(**fields):
    return replace(review(**fields), time=datetime.now(UTC))


def test_every_field_comes_back_exactly(store):
    zone = timezone(timedelta(hours=5, minutes=30))
    last = datetime(2199, 12, 31, 23, 59, 59, 999_999, zone)
    reviews = [
        Review("a", "b", 0.1 + 0.2, "Tïtle", 'a "b"\n\\ 😀', EPOCH, last, "pt-BR", "007"),
        Review("a", "c", -3, time=last, lang="", id=""),
        Review("a", "d", 5, text="x" * 100_000),
    ]
    assert write(store, *reviews) == ["created"] * 3
    assert set(store.reviews.scan()) == set(reviews)
    found, missing = store.reviews.get([("a", "b"), ("b", "a")])
    assert (found.review, missing) == (reviews[0], None)
    assert store.reviews.histories([("user", "a")], 9)[0].reviews == newest_first(reviews)


def test_ids_are_opaque_and_never_collide(store):
    reviews = [review(user, item, text=user + item) for user in ODD_IDS for item in ODD_IDS]
    assert set(write(store, *reviews)) == {"created"}
    assert store.reviews.counts() == (len(reviews), len(ODD_IDS), len(ODD_IDS))
    assert newest_first(store.reviews.scan()) == newest_first(reviews)
    for side in SIDES:
        assert store.reviews.search(side, "", 99) == sorted(ODD_IDS)
        assert sorted(dict(store.reviews.revisions(side))) == sorted(ODD_IDS)
        histories = store.reviews.histories([(side, id_) for id_ in ODD_IDS], 99)
        for id_, history in zip(ODD_IDS, histories, strict=True):
            assert history.reviews == newest_first(r for r in reviews if r.owner(side) == id_)
    assert store.reviews.reviewed("1", [*ODD_IDS, "other"]) == set(ODD_IDS)


def test_a_history_is_read_on_from_any_position_even_that_of_a_deleted_review(store):
    users = [*ODD_IDS, "Zoe", "zoe", "émile"]
    reviews = [review(user, on=[None, 1, 1, 2][n % 4]) for n, user in enumerate(users)]
    write(store, *reviews, review("ann", "pot", on=0), review("ann", "pan", on=0))
    history = newest_first(reviews)
    for n, last in enumerate(history, 1):
        position = Position(last.written, last.user)
        assert store.reviews.older(KETTLE, position, 3) == history[n : n + 3]
        remove(store, last.user, last.item)
        assert store.reviews.older(KETTLE, position, 99) == history[n:]
    [older] = store.reviews.older(ANN, Position(review(on=0).written, "pot"), 9)
    assert older.item == "pan"


def test_the_later_version_wins_and_then_the_later_write(store):
    edited = review(rating=2, on=1, updated=day(9))
    steps = [
        (review(on=None), "created"),
        (review(on=None, rating=3), "updated"),
        (review(on=5), "updated"),
        (review(on=5), "unchanged"),
        (review(on=None), "stale"),
        (review(on=4, rating=1), "stale"),
        (review(on=5, rating=1), "updated"),
        (edited, "updated"),
        (review(on=8), "stale"),
    ]
    assert write(store, *(r for r, _ in steps)) == [result for _, result in steps]
    assert [h.reviews for h in store.reviews.histories([ANN, KETTLE], 9)] == [[edited]] * 2
    assert store.reviews.counts() == (1, 1, 1)


def test_only_a_change_raises_the_revisions(store):
    assert revision(store, ANN) == 0
    write(store, review())
    first = [revision(store, owner) for owner in (ANN, KETTLE)]
    assert write(store, review(), review(on=0)) == ["unchanged", "stale"]
    assert write(store, review(on=None), posted=True) == ["unchanged"]
    assert [revision(store, owner) for owner in (ANN, KETTLE)] == first
    write(store, review(rating=1))
    assert revision(store, ANN) > first[0] and revision(store, KETTLE) > first[1]


def test_a_window_is_the_newest_and_the_count_is_of_all(store):
    reviews = [review(f"user-{k}", on=k % 7 or None) for k in range(1_500)]
    write(store, *reviews)
    (history,) = store.reviews.histories([KETTLE], 300)
    assert (history.count, history.reviews) == (1_500, newest_first(reviews)[:300])
    assert newest_first(store.reviews.scan()) == newest_first(reviews)
    assert sorted(store.reviews.counterparts(KETTLE)) == sorted(r.user for r in reviews)


def test_the_mean_rating_follows_edits_and_deletions(store):
    write(store, review("a", rating=1), review("b", rating=2), review("c", rating=-4.5))
    write(store, review("a", rating=5))
    assert store.reviews.mean_rating("kettle") == 2.5 / 3
    remove(store, "c")
    assert store.reviews.mean_rating("kettle") == 3.5
    for user in "ab":
        remove(store, user)
    assert store.reviews.mean_rating("kettle") is None


def test_many_ids_are_each_listed_once(store):
    write(store, *(review(f"user-{k % 50}", f"item-{k}") for k in range(6_000)))
    assert len(list(store.reviews.revisions("item"))) == 6_000
    assert len(list(store.reviews.scan())) == 6_000
    assert store.reviews.search("item", "item-59", 3) == ["item-59", "item-590", "item-5900"]
    assert store.reviews.search("user", "item", 3) == []


def test_a_deleted_review_stays_out_until_a_later_one(store):
    write(store, review())
    assert [remove(store), remove(store)] == [True, False]
    assert write(store, review(), review(on=2, text="edit"), review(on=None)) == ["stale"] * 3
    assert store.reviews.counts() == (0, 0, 0)
    assert revision(store, ANN) == revision(store, KETTLE) == 0
    assert write(store, just_now()) == ["created"]


def test_each_change_of_a_batch_meets_what_the_earlier_ones_left(store):
    write(store, review("bob", text="Stored."), review("eve"), review("Zoe@example.com"))
    steps = [
        (Write(review(text="First.")), "created"),
        (Write(review(text="Second.")), "updated"),
        (Write(review(text="Older.", on=0)), "stale"),
        (Visibility(("bob", "kettle"), True), True),
        (Write(review("bob", text="Edited.", on=2)), "hidden"),
        (Write(review("eve", rating=1, on=2)), "updated"),
        (Deletion(("eve", "kettle")), True),
        (Deletion(("Zoe@example.com", "kettle")), True),
        (Write(review("zoe@example.com")), "stale"),
    ]
    changes, outcomes = zip(*steps, strict=True)
    assert store.reviews.apply(changes) == list(outcomes)
    assert list(store.reviews.scan()) == [review(text="Second.")]
    assert store.reviews.counts() == (1, 1, 1)
    bob, eve, again = store.reviews.get([("bob", "kettle"), ("eve", "kettle"), ("bob", "kettle")])
    assert (bob.review.text, bob.shown, eve, again) == ("Edited.", False, None, bob)


def test_a_deletion_that_overtakes_its_review_still_holds(store):
    assert not remove(store)
    assert write(store, review()) == ["stale"]


def test_undated_retries_of_any_deleted_version_stay_out(store):
    write(store, review(on=None, text="first"), review(on=None, text="second"), posted=True)
    remove(store)
    retries = [review(on=None, text=text) for text in ("first", "second", "new")]
    assert write(store, *retries, posted=True) == ["stale", "stale", "created"]


def test_deleting_a_review_from_the_future_does_not_block_the_present(store):
    misdated = review(on=50_000)
    write(store, misdated)
    remove(store)
    assert write(store, misdated, just_now(text="new")) == ["stale", "created"]


def test_a_hidden_review_is_kept_out_of_everything_until_it_is_shown(store):
    write(store, review(), review("bob", rating=2))
    assert store.reviews.apply([Visibility((u, "kettle"), True) for u in ("ann", "cy")]) == [1, 0]
    assert (list(store.reviews.scan()), store.reviews.counts()) == (
        [review("bob", rating=2)],
        (1, 1, 1),
    )
    assert (store.reviews.mean_rating("kettle"), revision(store, ANN)) == (2, 0)
    assert store.reviews.search("user", "", 9) == ["bob"]
    assert store.reviews.search("hidden", "", 9) == ["ann"]
    assert list(store.reviews.hidden()) == [("ann", "kettle")]
    assert sorted(store.reviews.counterparts(KETTLE)) == ["ann", "bob"]

    edit = review(updated=day(2), text="Edited while hidden")
    assert write(store, review(), edit, review()) == ["hidden", "hidden", "stale"]
    store.reviews.apply([Visibility(("ann", "kettle"), False)])
    assert store.reviews.histories([ANN], 9)[0].reviews == [edit]
    assert (list(store.reviews.hidden()), store.reviews.search("hidden", "", 9)) == ([], [])


def test_markers_can_be_listed_and_added_any_number_of_times(store):
    remove(store)
    added = marker_name("user", "bob"), Marker(now() - DAY, 5, b"8 bytes.")
    for _again in range(2):
        store.deletions.add_markers([added])
    assert len(listed := list(store.deletions.markers())) == 2 and added in listed
    assert write(store, review("bob"), just_now(user="bob")) == ["stale", "created"]


def test_an_erasure_refuses_older_reviews_of_the_id_alone(store):
    date = now()
    for owner in (ANN, KETTLE):
        store.deletions.begin_erasure(owner, date)
    assert sorted(store.deletions.erasures()) == [(KETTLE, date), (ANN, date)]
    assert backlog(store) == 2
    reviews = review("ann", "mug"), review("bob", "kettle"), review("kettle", "ann"), just_now()
    assert write(store, *reviews) == ["stale", "stale", "created", "created"]
    for owner in (ANN, KETTLE):
        store.deletions.end_erasure(owner)
    assert backlog(store) == 0


def test_both_sides_agree_after_concurrent_writes_and_deletions(store):
    def work(seed):
        rng = random.Random(seed)
        for _ in range(60):
            user, item = f"user-{rng.randrange(3)}", f"item-{rng.randrange(2)}"
            if rng.random() < 0.2:
                remove(store, user, item)
            elif rng.random() < 0.3:
                store.reviews.apply([Visibility((user, item), rng.random() < 0.5)])
            else:
                write(store, just_now(user=user, item=item, rating=rng.random()))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    reviews = newest_first(store.reviews.scan())
    assert store.reviews.counts().reviews == len(reviews)
    assert store.reviews.unfinished() == 0
    for side in SIDES:
        ids = [f"{side}-{k}" for k in range(3)]
        histories = store.reviews.histories([(side, id_) for id_ in ids], 9)
        for id_, history in zip(ids, histories, strict=True):
            own = [r for r in reviews if r.owner(side) == id_]
            assert (history.count, history.reviews) == (len(own), own)
    pairs = [(f"user-{u}", f"item-{i}") for u in range(3) for i in range(2)]
    records = store.reviews.records(pairs)
    hidden = [(r.review.user, r.review.item) for r in records if not r.shown]
    assert sorted(store.reviews.hidden()) == hidden
