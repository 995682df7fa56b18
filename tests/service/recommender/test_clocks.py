"""Dates that lie ahead, and clocks that are wrong."""

from dataclasses import replace
from datetime import datetime

import pytest

from rgnn.review import Review, microseconds
from rgnn_service.recommender import Recommender
from rgnn_service.results import Imported
from rgnn_service.stores.changes import Write
from rgnn_service.stores.records import DAY, NEVER, NO_MARKER, State, date_of
from tests.service.stores.steps import ahead, day, imported

MISDATED = {"a typo": day(15_400), "local time": ahead(hours=9)}


def texts(recommender):
    return [review.text for review in recommender.export()]


@pytest.mark.parametrize("date", MISDATED.values(), ids=MISDATED)
@pytest.mark.parametrize("edit", ["undated", "updated", "time"])
def test_a_review_dated_ahead_can_be_edited_and_does_not_return(empty, date, edit):
    first = Review("ann", "bag", 2, text="First.", time=date)
    imported(empty, first)
    assert list(empty.export()) == [first]
    dates = {"time": None} if edit == "undated" else {edit: ahead()}
    assert empty.add_review(replace(first, text="Second.", **dates)).result == "updated"
    assert imported(empty, first) == Imported(stale=1)
    assert texts(empty) == ["Second."]


def test_a_mistyped_date_can_be_corrected_and_an_earlier_version_stays_out(empty):
    earlier = Review("ann", "bag", 2, text="Earlier.", time=day(1))
    mistyped = replace(earlier, text="Later.", time=day(15_400))
    corrected = replace(mistyped, time=day(2))
    steps = [earlier, mistyped, earlier, replace(earlier, time=None), corrected, mistyped]
    results = [imported(empty, review) for review in steps]
    assert [r.stale for r in results] == [0, 0, 1, 1, 0, 1]
    assert list(empty.export()) == [corrected]


def test_a_mistyped_edit_does_not_lose_to_a_review_from_before_it_was_written(empty):
    imported(empty, Review("ann", "bag", 2, time=day(9), updated=day(15_400)))
    assert imported(empty, Review("ann", "bag", 3, time=day(1))) == Imported(stale=1)
    assert imported(empty, Review("ann", "bag", 4, time=day(9))) == Imported(updated=1)


def test_versions_in_local_time_keep_their_order_before_and_after_the_clock_passes_them():
    hour, start = DAY // 24, microseconds(day(1))
    first, second = (
        Review("ann", "bag", stars, time=date_of(start + 9 * hour + stars)) for stars in (1, 2)
    )
    empty = State(None, NO_MARKER, NEVER)
    swapped, _ = Write(second).apply(empty, start)
    assert Write(first).apply(swapped, start + 1)[1] == "stale"

    state, _ = Write(first).apply(empty, start)
    state, _ = Write(second).apply(state, start + 1)
    assert Write(first).apply(state, start + DAY)[1] == "stale"
    edited, _ = Write(Review("ann", "bag", 5), posted=True).apply(state, start + hour)
    assert [Write(r).apply(edited, start + DAY)[1] for r in (first, second)] == ["stale"] * 2


@pytest.mark.parametrize("side", ["user", "item"])
def test_an_erasure_on_a_fast_clock_blocks_nothing_new_and_still_holds(empty, side, monkeypatch):
    recent = Review("ann", "bag", 2, text="An hour old.", time=ahead(hours=-1))
    empty.add_review(recent)
    with monkeypatch.context() as patch:
        patch.setattr(empty.store, "now", lambda: microseconds(day(15_400)))
        getattr(empty, f"delete_{side}")(recent.owner(side))
    old = replace(recent, text="Never stored.", time=day(1))
    edit = replace(recent, text="Edited.", updated=ahead())
    new = replace(recent, text="New.", time=ahead())
    assert [r.result for r in empty.add_reviews([old, edit, new])] == ["stale", "stale", "created"]
    assert max(marker.date for _, marker in empty.store.deletions.markers()) <= empty.store.now()


def test_a_replicas_own_clock_dates_nothing_in_redis(redis_url, monkeypatch):
    class Fast(datetime):
        now = staticmethod(lambda zone: day(15_400))

    with Recommender(redis_url) as shop:
        monkeypatch.setattr("rgnn_service.stores.records.datetime", Fast)
        shop.delete_item("bag")
        shop.add_review(Review("ann", "mug", 3))
        monkeypatch.undo()
        assert next(shop.export()).time <= ahead()
        assert imported(shop, Review("ann", "bag", 3, time=ahead(hours=-1))) == Imported(stale=1)
        assert shop.add_review(Review("ann", "bag", 3)).result == "created"
