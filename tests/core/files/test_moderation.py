import json

import pytest

from rgnn.errors import InvalidInputError
from rgnn.files import ReadOptions
from tests.core.files.shortcuts import opened, read, refusal, skips


def file(columns, *rows):
    lines = [f"u{number},i,5,{row}\n" for number, row in enumerate(rows)]
    return f"user,item,rating,{columns}\n{''.join(lines)}"


def shown(content, **options):
    return [int(review.user[1:]) for review in read(content, **options)]


@pytest.mark.parametrize(
    ("column", "published", "others"),
    [
        ("curated", "ok", ["spam", "not-yet"]),
        ("state", "published", ["unpublished", "flagged", "underModeration", "archived"]),
        ("status", "approved", ["hold", "trash", "quarantined", "非公開"]),
        ("status", "1", ["2", "3"]),
        ("status", "1.0", ["-1", "10", "0.0"]),
        ("status_id", "1", ["2", "2", "3"]),
        ("Status", "Enabled", ["Disabled"]),
        ("Review Status", "Published", ["Escalated"]),
        ("ModerationStatus", "APPROVED", ["SUBMITTED", "CS_HOLD"]),
        ("Estado", "Publicado", ["Denunciado"]),
        ("isApproved", "true", ["false", "", "null", "maybe"]),
        ("published", "2024-03-13", [""]),
        ("published", "✓", ["✗"]),
        ("is_active", "1", ["0"]),
        ("hidden", "false", ["true", "by admin", "active"]),
        ("deleted", "0", ["1", "2"]),
        ("deleted_at", "NULL", ["2024-03-13 10:00:00"]),
        ("flagged", "", ["Y", "flagged"]),
    ],
)
def test_only_values_known_to_mean_shown_publish(column, published, others):
    with opened(file(column, published, *others)) as checked:
        assert [review.user for review in checked.reviews()] == ["u0"]
        assert checked.retracted == len(others)


def test_an_unknown_status_hides_a_stored_copy_and_is_not_taken_for_gone(tmp_path):
    before, after = tmp_path / "before.csv", tmp_path / "after.csv"
    before.write_text(file("status", "ok", "ok"))
    after.write_text(file("status", "ok", "escalated"))
    with opened([before, after]) as checked:
        assert [review.user for review in checked.latest()] == ["u0"]
    with opened(after) as checked:
        assert checked.listed([("u1", "i")]) == ["skipped"]


def test_the_report_counts_the_values():
    content = file("status", "ok", "ok", "held", "escalated", "held", "flagged")
    with opened(content) as checked:
        assert checked.describe()[-6:-1] == [
            "  skipped 3, unknown status: lines 4, 5, 6",
            "    'status' is 'held' in 2, 'escalated' in 1",
            "    they stay hidden; --published VALUE publishes those with a value",
            "  skipped 1, unpublished: line 7",
            "    'status' is 'flagged' in 1",
        ]
        [unknown, _] = json.loads(json.dumps(checked.as_dict()))["files"][0]["skipped"]
    assert unknown["values"] == {"status": {"held": 2, "escalated": 1}}


def test_the_values_that_are_counted_are_bounded():
    content = file("status", *["ok"] * 500, *(f"word{n}" for n in range(400)))
    with opened(content) as checked:
        counts = checked.as_dict()["files"][0]["skipped"][0]["values"]["status"]
    assert (len(counts), sum(counts.values())) == (101, 400)


@pytest.mark.parametrize(
    "values",
    [
        ["delivered", "delivered", "approved", "pending"],
        ["Gold", "Silver"],
        ["active", "gold", "silver", "bronze"] * 10,
        ["pending", "pending", "pending", "completed"],
        ["2", "2", "1"],
    ],
)
def test_a_status_of_something_else_is_refused_with_the_ways_in(values):
    content = file("status", *values)
    message = refusal(content)
    assert "'status' is '" in message
    assert "--published VALUE" in message
    assert "--column status= " in message
    assert len(read(content, columns={"status": ""})) == len(values)


def test_the_way_in_keeps_a_real_status_beside_an_orders():
    content = file("status,approved", "shipped,yes", "shipped,no")
    assert "'shipped' in 1. " in refusal(content)
    assert "--column status='approved'" in refusal(content)
    assert shown(content, columns={"status": "approved"}) == [0]


def test_a_state_in_an_address_is_no_status():
    assert shown(file("state", "OK", "OK", "OK", "TX", "NO", "Ohio")) == [0, 1, 2, 3, 4, 5]
    assert shown(file("city,state", "Austin,Texas", "Ulm,Bayern")) == [0, 1]
    assert shown(file("city,state", "Austin,published", "Ulm,escalated")) == [0]
    assert "'state' is 'Texas' in 1" in refusal(file("state", "Texas"))


def test_published_adds_to_the_known_words_and_replaces_the_numbers():
    words = file("status", "ok", "Julkaistu", "odottaa", "odottaa", "odottaa", "pending")
    assert shown(words, published=["julkaistu"]) == [0, 1]
    assert shown(words, published=["julkaistu", "pending"]) == [0, 1, 5]
    assert shown(file("status", "1", "2", "3", "2"), published=["2"]) == [1, 3]
    assert shown(file("status,hidden", "0,0", "0,1", "1,0"), published=["0"]) == [0]
    assert shown(file("status,hidden", "1,0", "1,1"), published=["1"]) == [0]
    assert shown(file("published", "x", ""), published=["x"]) == [0]
    assert "'Julkaistu' in 1" in refusal(file("status", "Julkaistu"), published=["mistyped"])
    with pytest.raises(InvalidInputError, match="must be a list"):
        ReadOptions(published="ok")


def test_judgemes_not_yet_is_published_only_on_somebodys_word():
    content = file("curated", "ok", "not-yet", "not-yet", "spam")
    assert "auto-publish" in refusal(content)
    assert shown(content, published=["not-yet"]) == [0, 1, 2]
    assert shown(file("curated,published", "not-yet,true", "not-yet,false")) == [0]


def test_a_status_that_is_left_empty_says_nothing():
    assert skips(file("status,approved", "published,", ",")) == {}


@pytest.mark.parametrize("fault", ["soon,Good", f",{'x' * 100_001}"], ids=["updated", "text"])
def test_a_fault_in_a_hidden_row_does_not_keep_its_review_shown(fault):
    columns = "id,status,updated,text"
    [stored] = read(file(columns, "7,ok,,Good"))
    with opened(file(columns, f"7,hidden,{fault}")) as checked:
        assert [change.covers(stored) for change in checked.changes()] == [True]


@pytest.mark.parametrize(
    ("column", "published", "hidden"),
    [
        ("post_status", "publish", "trash"),
        ("commentStatus", "approved", "hold"),
        ("Approval", "approved", "rejected"),
        ("status.value", "published", "rejected"),
        ("attributes.status", "published", "spam"),
        ("pending", "false", "true"),
        ("Display", "yes", "no"),
    ],
)
def test_a_status_under_another_name_is_known_by_its_values(column, published, hidden):
    assert shown(file(column, published, hidden, published)) == [0, 2]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("payment_status", ["approved", "pending", "approved"]),
        ("replyStatus", ["published", "draft", "published"]),
        ("sync_status", ["1", "0", "1"]),
        ("loyalty_status", ["gold", "pending", "silver"]),
        ("display", ["OLED", "no", "LCD"]),
    ],
)
def test_the_status_of_something_else_hides_nothing(column, values):
    assert shown(file(column, *values)) == [0, 1, 2]
