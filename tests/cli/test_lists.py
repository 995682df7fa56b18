import csv
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from rgnn.event import Event
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.models.publishing import publish
from rgnn_service.recommend import Lists
from rgnn_service.recommender import Recommender
from tests.production.processes import successor
from tests.production.storm import stock


@pytest.fixture
def small(rgnn, shop, trained):
    with Recommender() as recommender:
        stock(recommender, shop[:25], trained)
        yield recommender


def interrupt(monkeypatch, calls, action):
    """Runs the action before the lists with these numbers."""
    recommend, asked = Lists.recommend, []

    def interrupted(*arguments, **named):
        asked.append(arguments)
        if len(asked) in calls:
            action()
        return recommend(*arguments, **named)

    monkeypatch.setattr(Lists, "recommend", interrupted)


def test_each_list_takes_a_filter_and_shows_titles_and_prices(rgnn, stocked, shop):
    item = shop[0].item
    other = stocked.similar(item).items[-1].item
    stocked.update_item(other, title="Tea \x1b[2J", price=4.5)
    for command in ["recommend"], ["similar", item]:
        heading, row = rgnn(*command, "--filter", '{"price": {"max": 5}}').out.splitlines()
        assert heading.split()[:3] == ["Item", "Title", "Price"]
        assert row.split()[:4] == [other, "Tea", r"\x1b[2J", "4.50"]
    found = rgnn("bought-with", item, "--offset", 1, "--k", 2, "--json").json()["items"]
    assert [p["item"] for p in found] == [p.item for p in stocked.bought_with(item, k=3).items[1:]]
    assert "no item" in rgnn("similar", "unknown").err
    assert "filter must be JSON" in rgnn("recommend", "--filter", "brand=Acme").err


def test_a_query_lists_what_it_finds(rgnn, small):
    small.update_item("teapot", title="Teapot", description="Made of porcelain.")
    _, row = rgnn("recommend", "--query", "porcelain").out.splitlines()
    assert row.startswith("teapot") and "“porcelain”" in row
    assert "no item" in rgnn("recommend", "--query", "submarine").err
    assert rgnn("recommend", "--all", "--query", "porcelain").status == 2


def test_a_campaign_holds_every_users_list(rgnn, small, shop, monkeypatch):
    monkeypatch.setattr("rgnn_cli.campaign.ROWS_AT_ONCE", 7)
    users = sorted({review.user for review in shop[:25]} | {"=buyer"})
    small.add_events([Event(user, shop[0].item, "purchase") for user in users[:2]])
    for item in small.search("item", limit=9):
        small.update_item(item, title='@SUM(1), "Zoë"', price=3)
    asked = "recommend", "--all", "--k", 2, "--filter", '{"price": 3}'
    printed = rgnn(*asked)
    assert rgnn(*asked, "-o", "all.csv").status == rgnn(*asked, "-o", "all.parquet").status == 0

    rows = pq.read_table("all.parquet").to_pylist()
    assert [(r["user"], r["rank"], r["item"], r["title"], r["reason"]) for r in rows] == [
        (user, rank, pick.item, pick.title, pick.reason.text)
        for user in users
        for rank, pick in enumerate(small.recommend(user, k=2, filter={"price": 3}).items, 1)
    ]
    assert Path("all.csv").read_text("utf-8") == printed.out and "Making lists" in printed.err
    cells = list(csv.DictReader(printed.out.splitlines()))
    assert [row["item"] for row in cells] == [row["item"] for row in rows]
    assert len(cells) == 2 * len(users)
    assert (cells[0]["user"], cells[0]["title"]) == ("'=buyer", '\'@SUM(1), "Zoë"')


@pytest.mark.parametrize("name", ["all.csv", "all.parquet"])
def test_a_failed_campaign_leaves_the_earlier_file(rgnn, small, monkeypatch, name):
    def fail():
        raise StoreUnavailableError("the store is down")

    Path(name).write_text("earlier")
    interrupt(monkeypatch, [3], fail)
    assert rgnn("recommend", "--all", "-o", name).status == 1
    assert Path(name).read_text() == "earlier"
    assert [path.name for path in Path().glob("*all*")] == [name]


def test_a_campaign_comes_from_one_model(rgnn, small, trained, monkeypatch):
    interrupt(monkeypatch, [3], lambda: publish(small.store, successor(trained)))
    assert "start again" in rgnn("recommend", "--all", "-k", 1, "-o", "all.parquet").err
    rows = pq.read_table("all.parquet").to_pylist()
    assert (
        {row["model"] for row in rows}
        == {small.model().version}
        != {trained.bundle.manifest.version}
    )
    assert len(rows) == len({row["user"] for row in rows}) == small.status().users


@pytest.mark.parametrize(
    "arguments", ["ann --all", "--all --json", "-o a.csv", "--all -o a.xlsx", "--all -o no/a.csv"]
)
def test_options_that_do_not_fit_a_campaign_are_refused(rgnn, arguments):
    assert rgnn("recommend", *arguments.split()).status == 2
