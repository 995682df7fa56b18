import io
from dataclasses import replace
from datetime import timedelta

import pytest

from rgnn.review import Review
from rgnn_service.results import Imported
from tests.service.recommender.models import assert_fresh
from tests.service.stores.steps import ahead, day, imported, raw_contents

REVIEW = Review("ann", "bag", 5, text="Roomy.", time=day(0))


def export(recommender, status, updated="", time="2020-01-01"):
    rows = (
        f"user,item,rating,text,time,updated,curated\nann,bag,5,Roomy.,{time},{updated},{status}\n"
    )
    return recommender.import_reviews(io.BytesIO(rows.encode()))


@pytest.mark.parametrize("status", ["spam", "pending", "hidden"])
@pytest.mark.parametrize("time", ["2020-01-01", "", "2062-01-01"])
def test_a_file_hides_a_review_and_the_next_shows_it_again(empty, status, time):
    for _again in range(2):
        assert export(empty, "ok", time=time) == Imported(created=1)
        assert export(empty, status, time=time) == Imported(removed=1)
        assert export(empty, status, time=time) == Imported()
        assert list(empty.export()) == []


@pytest.mark.parametrize("time", [REVIEW.time, None])
def test_a_retried_post_does_not_show_what_a_file_hid_but_set_hidden_does(empty, time):
    post = replace(REVIEW, time=time)
    empty.add_review(post)
    assert export(empty, "spam", time="") == Imported(removed=1)
    assert (empty.add_review(post).result, list(empty.export())) == ("hidden", [])
    assert empty.set_hidden("ann", "bag", False)
    assert empty.status().reviews == 1


def test_a_row_shows_a_posted_review_again_though_its_date_is_earlier(empty):
    empty.add_review(replace(REVIEW, updated=day(9), id="7"))
    export(empty, "spam")
    assert export(empty, "ok") == Imported(created=1)
    assert next(empty.export()).id == "7"


@pytest.mark.parametrize(
    "dates",
    [
        {"time": None},
        {"time": day(0) + timedelta(hours=9, seconds=5.5)},
        {"updated": day(0) + timedelta(hours=9)},
    ],
)
def test_a_row_hides_a_posted_review_whose_dates_are_finer_than_its_own(empty, dates):
    empty.add_review(replace(REVIEW, id="9", **dates))
    row = b"user,item,rating,text,time,updated,id,curated\nann,bag,5,Roomy.,%s,%s,9,%s\n"
    for status, result in ((b"spam", Imported(removed=1)), (b"ok", Imported(created=1))):
        assert (
            empty.import_reviews(io.BytesIO(row % (b"2020-01-01", b"2020-01-01", status))) == result
        )


def test_an_earlier_version_never_takes_a_hidden_reviews_place(empty):
    imported(empty, REVIEW)
    export(empty, "spam")
    assert imported(empty, replace(REVIEW, text="Earlier.", time=day(-1))) == Imported(stale=1)
    assert empty.add_review(Review("ann", "bag", 3, text="A new review.")).result == "created"


def test_a_hiding_holds_under_any_spelling_and_through_a_sync_that_lacks_it(empty, few):
    review = replace(REVIEW, user="Ann@X.test")
    imported(empty, review, *few)
    assert empty.set_hidden("ann@x.TEST", "bag", True)
    assert imported(empty, *few, sync=True) == Imported(unchanged=len(few))
    assert imported(empty, review) == Imported(hidden=1)


@pytest.mark.parametrize("start", [day(1), ahead(hours=5)])
def test_an_export_from_before_the_hiding_does_not_show_it(empty, start):
    first, second, third = (f"{start + timedelta(minutes=k):%Y-%m-%d %H:%M}" for k in range(3))
    export(empty, "ok", first)
    export(empty, "spam", second)
    assert export(empty, "ok", first) == Imported(stale=1)
    assert export(empty, "ok", third) == Imported(created=1)


def test_a_review_dated_ahead_is_hidden_by_a_row_with_a_true_date(empty):
    export(empty, "ok", time="2062-01-01")
    assert export(empty, "spam", "2020-01-03", time="2062-01-01") == Imported(removed=1)


def test_set_hidden_outlasts_posts_and_imports_and_shows_in_every_answer(live, few):
    review = few[0]
    before = live.predict(review.user, review.item)
    assert live.set_hidden(review.user, review.item, True)
    assert live.add_review(review).result == "hidden"
    assert imported(live, *few, sync=True) == Imported(unchanged=len(few) - 1, hidden=1)
    assert live.predict(review.user, review.item).item_reviews == before.item_reviews - 1
    assert_fresh(live)

    assert live.set_hidden(review.user, review.item, False)
    assert (set(live.export()), live.backlog()) == (set(few), 0)
    assert_fresh(live)
    assert not live.set_hidden("nobody", review.item, True)


@pytest.mark.parametrize("side", ["user", "item"])
def test_an_erasure_takes_hidden_reviews_too(empty, location, side):
    export(empty, "ok")
    export(empty, "spam")
    assert getattr(empty, f"delete_{side}")(REVIEW.owner(side)) == 1
    assert b"Roomy" not in raw_contents(location)
    assert not empty.set_hidden("ann", "bag", False)
    assert export(empty, "ok") == Imported(stale=1)
