import csv
import json
from dataclasses import asdict
from pathlib import Path

import pytest

from rgnn.review import Review


def test_answers_equal_the_recommenders(rgnn, stocked, shop):
    user, item = shop[0].user, shop[0].item
    expected = stocked.predict(user, item)
    assert rgnn("predict", user, item, "--json").json() == asdict(expected)
    assert rgnn("predict", user, item) == (0, f"{expected.rating:.2f}\n", "")

    explained = rgnn("explain", user, item, "-k", 3, "--json").json()
    assert sum(explained["parts"].values()) == pytest.approx(expected.rating)
    assert len(explained["item_keywords"]) == 3
    assert explained["item_keywords"][0]["word"] in rgnn("explain", user, item).out

    first, *rest = [pick.item for pick in stocked.recommend(user, k=4).items]
    listed = rgnn("recommend", user, "-k", 3, "--exclude", first).out.splitlines()[1:]
    assert [line.split()[0] for line in listed] == rest


def test_an_items_summary_leads_to_the_reviews_behind_it(rgnn, stocked, shop):
    item = shop[0].item
    page = stocked.item(item)
    praise = page.praise[0]
    out = rgnn("item", item).out
    assert out.startswith(page.summary) and praise.quote.text in out

    asked = "reviews", item, "--aspect", praise.aspect, "--tone", "praise", "-k", 1
    first = rgnn(*asked)
    assert f"{praise.reviews} reviews among" in first.err
    second = rgnn(*asked, first.err.split()[-1], "--json").json()["reviews"][0]
    assert second["text"]["text"] not in first.out
    assert second["text"]["text"] in rgnn(*asked[:-1], 2).out


def test_a_cold_start_is_said_to_be_one(rgnn, stocked, shop):
    assert "no reviews for this user" in rgnn("predict", "nobody", shop[0].item).err
    assert "no reviews for this item" in rgnn("explain", shop[0].user, "nothing").err
    assert "popular" in rgnn("recommend").err
    assert rgnn("recommend", "--viewed", shop[0].item, "--json").json()["personal"]


def test_a_file_of_pairs_is_scored_row_for_row(rgnn, stocked, shop, monkeypatch):
    monkeypatch.setattr("rgnn_cli.commands.answers.PAIRS_AT_ONCE", 2)
    pairs = [(shop[0].user, shop[0].item), ("007", "a,b"), ("=1+1", "x"), ("007", "a,b")]
    with Path("pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("user", "item"), *pairs])
    expected = stocked.predict_many(pairs)

    lines = rgnn("predict", "--file", "pairs.csv", "--json").out.splitlines()
    assert [json.loads(line) for line in lines] == [asdict(p) for p in expected]
    rows = list(csv.DictReader(rgnn("predict", "--file", "pairs.csv").out.splitlines()))
    assert [row["user"] for row in rows] == [shop[0].user, "007", "'=1+1", "007"]
    assert [row["rating"] for row in rows] == [f"{p.rating:.4f}" for p in expected]


@pytest.mark.parametrize("arguments", [[], ["ann"], ["ann", "kettle", "--file", "pairs.csv"]])
def test_predict_takes_a_pair_or_a_file(rgnn, arguments):
    status, _, err = rgnn("predict", *arguments)
    assert status == 2
    assert "USER and ITEM, or --file" in err


def test_ids_and_quotes_cannot_drive_the_terminal(rgnn, stocked):
    item = "[bold]\x1b[2J\x9b\u202ekettle"
    stocked.add_reviews([Review(user, item, 5, text="Sturdy \x1b[31m lid") for user in "abc"])
    listed = rgnn("recommend", "-k", 1000)
    assert r"[bold]\x1b[2J\x9b\u202ekettle" in listed.out
    as_json = rgnn("explain", "a", item, "--json")
    assert as_json.json()["item"] == item
    for run in (listed, as_json, rgnn("explain", "a", item), rgnn("publish", item)):
        assert not set("\x1b\x9b\u202e") & set(run.out + run.err)
