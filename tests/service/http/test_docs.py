"""The pages about the API, against the code. Their Python examples are run as they stand."""

import re
import shutil
from pathlib import Path

import pytest

from rgnn import filters, review
from rgnn_service import explain, recommend
from rgnn_service.http import limits
from rgnn_service.http.app import ROUTES
from rgnn_service.screening.blocked import MAX_BLOCK_LENGTH
from rgnn_service.settings import ServiceSettings
from rgnn_service.stores.blocks import MAX_BLOCKS
from rgnn_service.stores.events import PURCHASES_READ
from rgnn_service.stores.occurrences import MAX_RECENT, MAX_REPEATS

DOCS = Path(__file__).parents[3] / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def run_examples(text):
    examples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    names = {}
    for example in examples:
        exec(example, names)


def test_the_clients_examples_run(service, monkeypatch, capsys):
    monkeypatch.setenv("RGNN_API_KEY", "write-secret")
    run_examples(page("api.md").replace("http://127.0.0.1:8000", service.url))
    assert "rating is 11, outside" in capsys.readouterr().out


def test_the_in_process_examples_run(published, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("artifacts").mkdir()
    shutil.move(published, "artifacts/rgnn.db")
    run_examples(page("lists.md"))
    run_examples(page("python.md"))
    assert "Imported(created=2" in capsys.readouterr().out


def test_the_catalogues_example_runs_and_its_limits_are_the_real_ones(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    run_examples(text := page("catalogue.md"))
    assert "created" in capsys.readouterr().out
    assert f"each of {MAX_RECENT} items" in text and f"latest {MAX_REPEATS} of each item" in text
    assert f"The newest {PURCHASES_READ}." in text


def test_every_route_is_listed():
    text = page("api.md")
    for route in ROUTES:
        if route.include_in_schema:
            assert re.search(
                rf"\| `{min(route.methods)} {re.escape(route.path_format)}[`/?]", text
            ), route


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("An id", [review.MAX_ID_LENGTH]),
        ("`title`", [review.MAX_TITLE_LENGTH, review.MAX_TEXT_LENGTH, review.MAX_LANG_LENGTH]),
        ("A batch", [limits.MAX_BATCH]),
        ("`k`", [recommend.MAX_K, explain.MAX_KEYWORDS]),
        ("`items`", [recommend.MAX_VIEWED, recommend.MAX_EXCLUDED, recommend.MAX_CANDIDATES]),
        ("`offset`", [recommend.MAX_OFFSET, filters.MAX_KEYS, filters.MAX_VALUES]),
        ("`recent`", [explain.MAX_RECENT, limits.MAX_SEARCH]),
        ("Blocks", [MAX_BLOCKS["word"], MAX_BLOCK_LENGTH, MAX_BLOCKS["review"]]),
        ("A body", [limits.MAX_BODY >> 20, limits.MAX_BATCH_BODY >> 20]),
        ("JSON", [limits.MAX_TOKENS, limits.MAX_ITEMS_TOKENS]),
        ("The URL", [limits.MAX_HEAD >> 10]),
        (
            "Waiting",
            [
                limits.MAX_WAITING_REVIEWS,
                limits.MAX_WAITING_EVENTS,
                limits.MAX_WAITING_INSIGHTS,
                limits.MAX_WAITING_READS,
            ],
        ),
    ],
)
def test_the_stated_limits_are_the_real_ones(row, values):
    table = page("api.md").partition("## Limits")[2].splitlines()
    stated = next(line for line in table if line.startswith(f"| {row}")).split("|")[2]
    assert [int(number) for number in re.findall(r"\d+", stated.replace(",", ""))] == values


def test_the_table_of_settings_has_each_with_its_default():
    rows = re.findall(r"^\| `RGNN_(\w+)` \|[^|]*\| (.*?) \|", page("settings.md"), re.MULTILINE)
    for name, field in ServiceSettings.model_fields.items():
        assert dict(rows)[name.upper()] == (f"`{field.default}`" if field.default else "none")
