import json

import pytest

from rgnn.files import to_json_line
from tests.core.files.shortcuts import SAMPLES, opened, skips

EXPECTED = [json.loads(line) for line in (SAMPLES / "expected.jsonl").read_bytes().splitlines()]
UNTITLED = {"yelp.json", "woocommerce.csv"}


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("[a-z]*")), ids=lambda path: path.name)
def test_every_sample_holds_the_same_five_reviews(path):
    with opened(path) as checked:
        exported = [json.loads(to_json_line(review)) for review in checked.latest()]
        assert str(checked.scale) == "1-5"
    found = [{field: review[field] for field in EXPECTED[0]} for review in exported]
    untitled = {"title": ""} if path.name in UNTITLED else {}
    assert sorted(found, key=str) == sorted((r | untitled for r in EXPECTED), key=str)


def test_the_shops_reply_is_reported_at_its_line():
    assert skips(SAMPLES / "woocommerce.csv") == {"no rating": [8]}


def test_the_report_names_the_mapping_the_skips_and_the_scale(monkeypatch):
    monkeypatch.chdir(SAMPLES)
    with opened(["judgeme.csv"]) as checked:
        assert checked.describe() == [
            "judgeme.csv (CSV with commas, UTF-8-SIG): 5 reviews",
            "  columns: user = reviewer_email, item = product_id, rating = rating, title = title, "
            "text = body, time = review_date, status = curated",
            "  skipped 1, marked as spam: line 8",
            "  skipped 1, no item: line 9",
            "Rating scale: 1-5 (inferred; --scale sets it)",
        ]
        summary = json.loads(json.dumps(checked.as_dict()))
    assert (summary["reviews"], summary["retracted"]) == (5, 1)
    assert summary["files"][0]["skipped"][1]["lines"] == [9]
