import csv
import io
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from rgnn.event import Event
from rgnn.review import Review

ITEM = '=HYPERLINK("x")<script>alert(1)</script>'


@pytest.fixture
def troubled(stocked):
    """An item with a hostile id, whose latest reviews all find its design ugly."""
    start = datetime(2023, 3, 1, tzinfo=UTC)
    texts = ["It arrived."] * 40 + ["=1+1 the design is ugly <3 & tacky."] * 12
    times = [start + timedelta(n + 100 * (n >= 40)) for n in range(len(texts))]
    stocked.add_reviews([Review(n, ITEM, 2, text=texts[n], time=t) for n, t in enumerate(times)])


def test_the_table_and_the_sheet_give_the_counts_of_the_json(rgnn, troubled):
    found = rgnn("insights", "--json").json()
    first = found["aspects"][0]
    lines = rgnn("insights").out.splitlines()
    assert lines[0] == "452 reviews"
    assert all(part in lines[4] for part in ("design", ITEM, "12 of 12 (100%)", "0 of 40 (0%)"))
    row = lines[lines.index("Most criticised") + 2]
    assert row.split()[:3] == [first["aspect"], str(first["complaints"]), str(first["praise"])]

    rows = list(csv.DictReader(io.StringIO(rgnn("insights", "--csv").out)))
    assert (rows[0]["kind"], rows[0]["item"], rows[0]["quote"][:2]) == ("rising", f"'{ITEM}", "'=")
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    for kind in ("total", "period"):
        own = [row for row in rows if (row["kind"], row["topic"]) == (kind, first["aspect"])]
        assert sum(int(row["complaints"]) for row in own) == first["complaints"]


def test_an_item_that_needs_attention_is_in_every_form(rgnn, troubled, tmp_path):
    rows = [" ".join(line.split()) for line in rgnn("insights").out.splitlines()]
    assert f"{ITEM} design (12) 52 12 0" in rows[rows.index("Items that need attention") :]

    sheet = csv.DictReader(io.StringIO(rgnn("insights", "--csv", "--html", "r.html").out))
    expected = {"kind": "attention", "item": f"'{ITEM}", "topic": "design", "complaints": "12"}
    assert any(expected.items() <= row.items() for row in sheet)
    assert "&lt;/script&gt;</bdi></td><td>design (12)" in (tmp_path / "r.html").read_text("utf-8")


def test_the_report_is_one_inert_page_and_needs_nothing_from_the_train_extra(troubled, tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'matplotlib', 'sklearn']));"
        "from rgnn_cli.main import main; main()"
    )
    subprocess.run([sys.executable, "-c", script, "insights", "--html", "r.html"], check=True)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(part in page for part in ("<svg", "&lt;script&gt;", "&lt;3 &amp;", "12 of 12"))
    assert not any(part in page for part in ("<script", "src=", "http://", "https://"))


def test_days_are_checked_and_an_empty_answer_has_every_form(rgnn, stocked):
    assert rgnn("insights", "--since", "May").status == 2
    assert "after until" in rgnn("insights", "--since", "2024-02-01", "--until", "2024-01-01").err
    assert rgnn("insights", "--item", "none").out == "0 reviews of none\n"
    assert len(rgnn("insights", "--item", "none", "--csv", "--html", "r.html").out.split()) == 1


def test_a_mistyped_year_does_not_squeeze_a_plot(rgnn, stocked, tmp_path):
    times = [datetime(year, 1, 1, tzinfo=UTC) for year in (1970, 2023)]
    stocked.add_reviews(
        [Review(t.year, "new", 1, text="The design is ugly.", time=t) for t in times]
    )
    rgnn("insights", "--item", "new", "--html", "r.html")
    assert 'viewBox="0 -1 7 2"' in (tmp_path / "r.html").read_text("utf-8")


def test_a_burst_and_its_title_are_in_every_form(rgnn, stocked, tmp_path):
    stocked.add_events([Event(r.user, r.item, "purchase") for r in stocked.export()])
    assert rgnn("publish", stocked.model().version).status == 0
    stocked.update_item("lamp", title="=A <b>lamp</b>", categories=["Lamps"])
    days = [datetime(2025, 5, 1 + n % 2, tzinfo=UTC) for n in range(40)]
    stocked.add_reviews([Review(f"new-{n}", "lamp", 5, time=day) for n, day in enumerate(days)])
    lines = rgnn("insights", "--category", "Lamps").out.splitlines()
    assert lines[0] == "40 reviews in Lamps"
    row = " ".join(lines[lines.index("Bursts of reviews") + 2].split())
    assert row == "=A <b>lamp</b> [lamp] 2025-05-01 to 2025-05-02 40 5.0 40 0"

    rows = csv.DictReader(io.StringIO(rgnn("insights", "--csv", "--html", "r.html").out))
    [burst] = (row for row in rows if (row["kind"], row["item"]) == ("burst", "lamp"))
    expected = {"title": "'=A <b>lamp</b>", "until": "2025-05-02", "new_accounts": "40"}
    assert expected.items() <= burst.items()
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;b&gt;lamp&lt;/b&gt; [lamp]</bdi></td><td>2025-05-01 to 2025-05-02" in page
