import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from rgnn.files import Retraction, UnusableFileError, read_pairs
from rgnn.review import Review
from tests.core.files.shortcuts import SAMPLES, opened, read, refusal, skips

MARCH = datetime(2024, 3, 13, tzinfo=UTC)
APRIL = datetime(2024, 4, 13, tzinfo=UTC)
GUESTS = "email,author,item,rating,text\n"


def users(content):
    return [review.user for review in read(content)]


def test_each_guest_has_an_id_that_a_later_export_repeats():
    first = users(f"{GUESTS},Sam,i,5,\n,Sam,i,5,\n,Sam,j,5,\n")
    later = users(f"{GUESTS},Kim,i,2,Bad\n,Sam,j,5,\n,Sam,i,5,\n,Sam,i,5,\n")
    assert len(set(first)) == 3
    assert set(first) == set(later[1:])


def test_the_formula_for_guests_ids_is_fixed():
    assert users(f"{GUESTS},Sam,i,5,Good\n") == ["guest-51ed5bd3840a7f618c99"]


def test_a_guests_review_with_an_id_can_be_edited():
    before, after = users("review_id,user,item,rating\n7,,i,5\n7,,i,1\n")
    assert before == after


@pytest.mark.parametrize("review_id", ["NULL", "0", "8.48313E+12"])
def test_a_review_id_that_many_share_does_not_merge_guests(review_id):
    rows = f"{review_id},,i,5\n{review_id},,i,1\n"
    assert len(set(users(f"review_id,email,sku,rating\n{rows}"))) == 2


def test_a_databases_null_does_not_merge_guests_into_one_user():
    assert len(set(users("customer_id,sku,rating\nNULL,i,5\nNULL,i,1\n\\N,i,2\n\\N,i,3\n"))) == 4
    assert users("user,item,rating\nNULL,i,5\n") == ["NULL"]


def test_spam_is_retracted_even_without_a_usable_date_or_rating():
    with opened("user,item,rating,date,text,status\nu,i,,soon,Buy now,spam\n") as checked:
        assert list(checked.changes()) == [Retraction("u", "i", text="Buy now")]


def test_wordpress_user_zero_is_no_account_but_elsewhere_a_user():
    header = "comment_post_ID,user_id,comment_author_email,rating\n"
    member, known, guest = users(f"{header}i,7,a@example.com,5\ni,0,b@example.com,5\ni,0,,5\n")
    assert (member, known, guest[:6]) == ("7", "b@example.com", "guest-")
    assert users("user_id,item_id,rating\n0,0,5\n") == ["0"]


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("curated", "spam", "marked as spam"),
        ("state", "Unpublished", "unpublished"),
        ("state", "NO", None),
        ("status", "0", "unpublished"),
        ("status", "1", None),
        ("status", "Awaiting approval", "unpublished"),
        ("Estado", "Pendiente", "unpublished"),
        ("comment_approved", "0", "unpublished"),
        ("comment_approved", "trash", "unpublished"),
        ("published", "FALSE", "unpublished"),
        ("published", "", None),
        ("hidden", "true", "unpublished"),
        ("hidden", "false", None),
        ("is_spam", "1", "marked as spam"),
        ("ModerationStatus", "REJECTED", "unpublished"),
        ("comment_parent", "17", "a reply or question"),
        ("comment_parent", "0", None),
        ("type", "question", "a reply or question"),
    ],
)
def test_moderation_marks(column, value, cause):
    assert skips(f"user,item,rating,{column}\nu,i,5,{value}\n") == ({cause: [2]} if cause else {})


def test_the_status_column_can_be_named_or_ignored():
    content = "user,item,rating,live,status\nu,i,5,no,ok\nv,i,5,yes,pending\n"
    assert skips(content, columns={"status": "live"}) == {"unpublished": [2]}
    assert skips(content, columns={"status": ""}) == {}


@pytest.mark.parametrize("user", ["u", ""], ids=["member", "guest"])
def test_a_later_export_takes_a_review_down_and_a_still_later_one_restores_it(tmp_path, user):
    shown, hidden = tmp_path / "shown.csv", tmp_path / "hidden.csv"
    shown.write_text(f"user,item,rating,date,status\n{user},i,5,2024-03-13,published\n")
    hidden.write_text(f"user,item,rating,date,status\n{user},i,5,2024-03-13,unpublished\n")
    with opened([shown, hidden]) as checked:
        assert checked.latest() == []
    with opened([shown, hidden, shown]) as checked:
        assert checked.latest() == read(shown)


def test_a_hidden_duplicate_leaves_the_published_review():
    content = "user,item,rating,date,status\nu,i,5,2024-03-13,ok\nu,i,5,2024-03-13,spam\n"
    with opened(content) as checked:
        assert (len(checked.latest()), checked.retracted) == (1, 0)


def test_a_retraction_covers_only_its_own_review():
    stored = Review("u", "i", 5, text="Good", time=MARCH)
    retraction = Retraction("u", "i", text="Good", time=MARCH)
    assert retraction.covers(stored)
    assert retraction.covers(replace(stored, text="Edited"))
    assert retraction.covers(replace(stored, time=MARCH + timedelta(hours=9)))
    assert retraction.covers(replace(stored, time=None))
    assert not retraction.covers(replace(stored, time=APRIL))
    assert not retraction.covers(replace(stored, user="v"))
    assert replace(retraction, id="1").covers(replace(stored, id="1", time=APRIL))
    assert not replace(retraction, id="1").covers(replace(stored, id="2"))
    assert not replace(retraction, updated=MARCH).covers(replace(stored, updated=APRIL))


def test_skips_keep_a_count_and_the_first_lines():
    with opened("user,item,rating\n" + "u,i,5\nu,i,\nu,i,4\n" * 50) as checked:
        assert checked.describe()[-2] == (
            "  skipped 50, no rating: lines 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, …"
        )


def test_json_on_one_line_is_reported_by_record():
    rows = [{"user": "u", "item": item, "rating": 5} for item in ("i", "j", "")]
    with opened(json.dumps(rows)) as checked:
        assert checked.describe()[-2] == "  skipped 1, no item: record 3"


def test_invalid_and_malformed_rows_are_skipped():
    rows = ["u,i,5,ok"] * 4 + ["u,i,5,a\0", "u,i,5,big, unquoted", 'u,i,5,"Half" quoted']
    content = "\n".join(["user,item,rating,text", *rows, ""])
    assert skips(content) == {"invalid field": [6], "malformed row": [7, 8]}


def test_strict_refuses_any_skip():
    assert "marked as spam: line 8" in refusal(SAMPLES / "judgeme.csv", strict=True)
    assert len(read(SAMPLES / "plain.csv", strict=True)) == 5


def test_a_mostly_unusable_file_is_refused_with_the_cause():
    message = refusal("user,item,rating\nu,i,good\nu,j,bad\nu,k,5\n")
    assert "mostly unusable: 2 of 3 rows" in message
    assert "rating is not a number: lines 2, 3 ('good')" in message


def test_a_files_text_cannot_drive_the_terminal():
    with opened("user,item,rating\x1b\nu,i,5\nu,j,\x1b[2J\n") as checked:
        assert "\x1b" not in "".join(checked.describe())


def test_pairs_come_in_order_and_a_bad_row_is_refused(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("Product ID;User ID\n007;NA\ncable/6m;u\n")
    assert list(read_pairs(path)) == [("NA", "007"), ("u", "cable/6m")]
    path.write_text("user,item\nu,i\nu,\n")
    with pytest.raises(UnusableFileError, match="line 3: item is empty"):
        list(read_pairs(path))


@pytest.mark.parametrize(
    ("column", "placeholder"),
    [
        ("customer_id", "0"),
        ("customer_id", "-1"),
        ("Customer ID", "Guest"),
        ("user_id", "N/A"),
        ("user_id", "null"),
        ("email", "ANONYMOUS"),
        ("email", "no-reply@example.com"),
    ],
)
def test_a_placeholder_does_not_merge_guests_into_one_user(column, placeholder):
    content = f"{column},author,sku,rating\n{placeholder},Ann,i,5\n{placeholder},Bob,i,1\n"
    with opened(content) as checked:
        assert (len(checked.latest()), checked.files[0].guests) == (2, 2)


def test_in_our_own_layout_every_id_is_an_id():
    ids = ["Guest", "N/A", "0", "-", "anonymous@example.com"]
    content = "user,item,rating,name\n" + "".join(f"{id_},{id_},5,Sam\n" for id_ in ids)
    assert [(review.user, review.item) for review in read(content)] == [(i, i) for i in ids]


@pytest.mark.parametrize("placeholder", ["N/A", "0"])
def test_a_placeholder_is_no_item(placeholder):
    assert skips(f"email,product_id,rating\nu,7,5\nu,{placeholder},5\n") == {"no item": [3]}


def test_a_data_set_may_count_its_items_from_zero():
    assert read("user_id,anime_id,name,rating\n7,0,Akira,5\n")[0].item == "0"


def test_an_id_guarded_against_a_spreadsheet_loses_its_guard():
    assert users('user_id,sku,rating\n="007",i,5\n"=""008""",i,5\n') == ["007", "008"]
