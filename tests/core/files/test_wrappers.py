import json

import pytest

from tests.core.files.shortcuts import opened, read, skips

KEYS = ["reviews", "productReviews", "data", "results", "records", "rows", "response"]
CARRIED = [
    [],
    ["Thanks"],
    [{"text": "Thanks", "user_id": "shop"}],
    [{"name": "fit", "rating": 3}],
    {"data": [{"text": "Thanks"}]},
]
LAYOUTS = {
    "lines": lambda records: "".join(f"{json.dumps(r)}\n" for r in records),
    "indented": lambda records: "\n".join(json.dumps(r, indent=1) for r in records),
    "joined": lambda records: "".join(map(json.dumps, records)),
    "array": json.dumps,
    "pages": lambda records: "\n".join(json.dumps({"data": [r], "page": 1}) for r in records),
}


def review(user):
    return {"user_id": user, "sku": "i", "rating": 5, "text": f"By {user}"}


def texts(content, **options):
    with opened(content, **options) as checked:
        assert checked.files[0].skipped == {}
        return [found.text for found in checked.reviews()]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("key", KEYS)
def test_a_review_may_carry_a_list_under_a_wrappers_key(layout, key):
    for carried in CARRIED:
        guest = {"sku": "i", "rating": 5, "text": "By a guest", key: carried}
        records = [{key: carried} | review("a"), review("b"), guest]
        assert texts(layout(records)) == ["By a", "By b", "By a guest"]


def test_named_columns_tell_a_review_too():
    record = {"who": "a", "what": "i", "mark": 5, "text": "Good", "response": [{"text": "Thanks"}]}
    columns = {"user": "who", "item": "what", "rating": "mark"}
    assert texts(json.dumps(record), columns=columns) == ["Good"]
    assert texts(json.dumps({"data": [record]}), columns=columns) == ["Good"]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_pages_may_be_empty_nested_or_beside_plain_reviews(layout):
    pages = [
        {"reviews": [], "rating": 0},
        {"message": "ok", "rating": 4.7, "response": {"reviews": [review("a"), review("b")]}},
        review("c"),
    ]
    assert texts(layout(pages)) == ["By a", "By b", "By c"]
    assert texts(layout(pages[::-1])) == ["By c", "By a", "By b"]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_what_could_be_a_review_and_is_not_read_is_reported(layout):
    outer = layout([review("a") | {"reviews": [review("b")]}])
    inner = layout([{"sku": "i", "rating": 4.7, "reviews": [review("b")]}])
    assert [found.user for found in read(outer) + read(inner)] == ["a", "b"]
    assert list(skips(outer)) == list(skips(inner)) == ["nested reviews"]
    beside = layout([{"reviews": [review("a")], "featured": [review("b")]}])
    assert list(skips(beside)) == ["nested reviews"]


def test_a_wrapper_may_be_longer_than_a_row(monkeypatch):
    monkeypatch.setattr("rgnn.files.tables.json_records.MAX_ROW_LENGTH", 500)
    page = json.dumps({"total": 50, "reviews": [review(str(n)) for n in range(50)]})
    assert len(texts(f"{page}\n{page}\n")) == 100


def test_a_wrappers_records_are_reported_at_their_own_lines():
    lines = ['{"reviews": [', f"{json.dumps(review('a'))},", '{"sku": "i"}', "]}"]
    assert skips("\n".join(lines)) == {"no rating": [3]}
