import json
from collections import Counter
from datetime import datetime

import pytest

from rgnn.errors import InvalidInputError
from rgnn.files import parse_scale
from rgnn.files.reviews.scales import bucket, infer_scale
from rgnn.scale import Scale
from tests.core.files.shortcuts import opened, read, refusal, skips


def dated(*dates):
    return "user;item;rating;date\n" + "".join(f"u;i;5;{date}\n" for date in dates)


def rated(*ratings):
    return "user;item;rating\n" + "".join(f"u{n};i;{r}\n" for n, r in enumerate(ratings))


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-13T14:30:00.000Z",
        "2024-03-13 14:30",
        "2024-03-13 16:30:00 +0200",
        "2024-03-13 09:30:00 EST",
        "2024-03-13 16:30:00 UTC+02:00",
        "2024/03/13 14:30",
        "13.03.2024 14:30",
        "13/03/24 14:30:00",
        "3/13/2024 2:30 PM",
        "March 13, 2024 2:30pm",
        "13 Mar 2024 14:30 GMT",
        "Wed Mar 13 07:30:00 -0700 2024",
        "Wed Mar 13 2024 15:30:00 GMT+0100 (Central European Time)",
        "20240313143000",
        "45364,6041667",
        "1710340200",
        "1710340200.0",
        "1710340200000",
        "1710340200000000000",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert read(dated(text))[0].time == datetime.fromisoformat("2024-03-13T14:30Z")


@pytest.mark.parametrize("text", ["03 13, 2024", "20240313", "Reviewed in Spain on March 13, 2024"])
def test_one_day_in_many_spellings(text):
    assert read(dated(text))[0].time == datetime.fromisoformat("2024-03-13T00:00Z")


def test_a_short_year_that_could_stand_first_is_not_guessed():
    assert "could start or end with the year" in refusal(dated("24-03-13"))
    (review,) = read(dated("13-03-24"), dates="day-first")
    assert review.time == datetime.fromisoformat("2024-03-13T00:00Z")


@pytest.mark.parametrize("text", ["", "NULL", "0", "0000-00-00 00:00:00"])
def test_placeholders_are_no_date(text):
    assert read(dated(text))[0].time is None


@pytest.mark.parametrize(
    "text",
    ["yesterday", "March 2024", "2024", "14:30", "31/02/2024", "2024-13-03", "1850-01-01", "9e99"],
)
def test_no_part_of_a_date_is_guessed(text):
    assert skips(dated("2024-03-13", text, "2024-03-14")) == {"unreadable date": [3]}


def test_one_late_date_settles_the_order_for_all():
    assert read(dated(*["02/04/2024"] * 500, "13/04/2024"))[0].time.month == 4
    assert read(dated(*["02/04/2024"] * 500, "04/13/2024"))[0].time.month == 2


def test_an_ambiguous_order_must_be_stated():
    content = dated("01/01/2024", "02/04/2024")
    assert "'02/04/2024' at line 3" in refusal(content)
    assert "--dates day-first" in refusal(content)
    assert read(content, dates="day-first")[1].time.month == 4
    assert read(content, dates="month-first")[1].time.month == 2


def test_contradicting_orders_are_refused():
    assert "mixes day-first" in refusal(dated("13/04/2024", "04/13/2024"))
    assert "is not month-first" in refusal(dated("13/04/2024"), dates="month-first")


@pytest.mark.parametrize(
    "text", ["4,0", " 4 ", "4/5", "4 Stars", "4.0 out of 5 stars", "FOUR", "★★★★☆", "⭐️" * 4, "４"]
)
def test_one_rating_in_many_spellings(text):
    assert read(rated(text))[0].rating == 4


@pytest.mark.parametrize("text", ["NaN", "inf", "#N/A", "4 or 5", "good"])
def test_other_ratings_are_skipped(text):
    assert skips(rated(5, text, 4)) == {"rating is not a number": [3]}


@pytest.mark.parametrize(
    ("ratings", "scale"),
    [
        ([4, 5, 5], "1-5"),
        ([1, 1], "1-5"),
        ([1, 1, 5], "1-5"),
        ([3, 4, 5, 55], "1-5"),
        ([3, 4, 5, 0], "1-5"),
        ([3, 4, 5, -1], "1-5"),
        ([3, 4, 5] * 10 + [7, 99], "1-5"),
        ([3, 4, 5] * 10 + [0.5], "1-5"),
        ([1.3, 3.7, 4.5], "1-5"),
        ([4, 4.5, 5], "0.5-5"),
        ([0.5, 0.8, 3.7, 4.1, 2.2], "0.5-5"),
        ([0, 1, 2, 3, 4, 5] * 5, "0-5"),
        ([3, 7, 8], "1-10"),
        ([3, 7, 8, 9, 100], "1-10"),
        ([0, 0, 7, 8, 10], "0-10"),
        ([0, 1, 1], "0-1"),
        ([0.2, 0.8, 0.9, 5], "0-1"),
        ([12, 15, 18], "0-20"),
        ([60, 80, 100], "0-100"),
        ([-7, -3, 8], "None"),
    ],
)
def test_the_scale_is_inferred(ratings, scale):
    assert str(infer_scale(Counter(map(bucket, ratings)))) == scale


def test_a_stray_rating_is_skipped():
    with opened(rated(5, 4, 55, 3)) as checked:
        assert [review.rating for review in checked.reviews()] == [5, 4, 3]
        assert checked.count == 3
        assert "rating outside the scale: line 4 (55 is not within 1-5)" in checked.describe()[-2]


def test_the_stores_scale_holds_for_a_few_more_reviews():
    with opened(rated(4, 5), known_scale=Scale(1, 10)) as checked:
        assert checked.scale == Scale(1, 10)


def test_a_file_on_another_scale_is_refused_unless_the_scale_is_given():
    tens, fives = rated(2, 4, 5, 8, 9), rated(*[3, 4, 5] * 10)
    assert "look like 1-10, but the store is on 1-5" in refusal(tens, known_scale=Scale())
    assert "look like 1-5, but the store is on 1-10" in refusal(fives, known_scale=Scale(1, 10))
    assert len(read(fives, known_scale=Scale(1, 10), scale=Scale(1, 10))) == 30


def test_files_on_different_scales_are_not_mixed(tmp_path):
    (tmp_path / "fives.csv").write_text(rated(*[3, 4, 5] * 10))
    (tmp_path / "tens.csv").write_text(rated(*[6, 8, 10] * 10))
    assert "fives.csv: its ratings look like 1-5" in refusal(sorted(tmp_path.iterdir()))


def test_an_unusual_scale_must_be_given():
    assert "--scale" in refusal(rated(-7, -3, 8))
    assert len(read(rated(-7, -3, 8), scale=parse_scale("-10..10"))) == 3


def test_scales_are_parsed_as_typed():
    assert parse_scale("1-10") == Scale(1, 10)
    assert parse_scale("0,5 to 5") == Scale(0.5, 5)
    assert parse_scale("-2--1") == Scale(-2, -1)
    for text in ("5", "5-1", "one-five"):
        with pytest.raises(InvalidInputError):
            parse_scale(text)


def test_numbers_are_ids_and_keep_their_digits():
    content = json.dumps([{"user": 42.0, "item": 2**70, "rating": 5, "text": float("nan")}])
    [review] = read(content)
    assert (review.user, review.item, review.text) == ("42", str(2**70), "")


def test_ids_that_a_spreadsheet_rounded_do_not_merge_products():
    content = "user,item,rating\nu,a,5\nu,8.48313E+12,5\nu,b,4\n"
    assert skips(content) == {"id rounded by a spreadsheet": [3]}


def test_ratings_that_state_their_scale_are_believed():
    with opened(rated("3/10", "4/10", "5 out of 10")) as checked:
        assert checked.scale == Scale(1, 10)
    assert "some ratings are out of 5 and some out of 10" in refusal(rated("4/5", "4/10"))
    assert "look like 1-10, but the store is on 1-5" in refusal(rated("4/10"), known_scale=Scale())


def test_a_young_shops_zeros_are_rows_without_a_rating():
    assert skips(rated(5, 4, 5, 0, 4, 5, 0)) == {"rating outside the scale": [5, 8]}


def test_no_advice_would_change_the_stores_scale():
    message = refusal("user,item,rating\nu,i,0\nu,j,0\nu,k,1\n", known_scale=Scale(1, 5))
    assert "Convert its ratings to the store's scale, 1-5" in message
    assert "--scale" not in message
