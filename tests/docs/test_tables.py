"""The reference's tables and stated limits, against the code."""

import re

import pytest

from rgnn import filters, review
from rgnn.files import check, to_json_line
from rgnn_cli.main import COMMANDS
from rgnn_service import explain, recommend
from rgnn_service.client import Client
from rgnn_service.http import limits
from rgnn_service.http.app import ROUTES
from rgnn_service.opinions.filters import MAX_SOUGHT_LENGTH
from rgnn_service.recommender import Recommender
from rgnn_service.screening.blocked import MAX_BLOCK_LENGTH
from rgnn_service.search.query import MAX_QUERY_LENGTH
from rgnn_service.settings import ServiceSettings
from rgnn_service.stores.blocks import MAX_BLOCKS
from rgnn_service.stores.events import PURCHASES_READ
from rgnn_service.stores.occurrences import MAX_RECENT, MAX_REPEATS
from rgnn_training.settings import Settings
from tests.docs.pages import page


def test_every_route_is_listed():
    text = page("reference/api.md")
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
        ("`query`", [MAX_QUERY_LENGTH]),
        ("`word`", [MAX_SOUGHT_LENGTH]),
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
    table = page("reference/api.md").partition("## Limits")[2].splitlines()
    stated = next(line for line in table if line.startswith(f"| {row}")).split("|")[2]
    assert [int(number) for number in re.findall(r"\d+", stated.replace(",", ""))] == values


def test_the_table_of_settings_has_each_with_its_default():
    rows = re.findall(
        r"^\| `RGNN_(\w+)` \|[^|]*\| (.*?) \|", page("reference/settings.md"), re.MULTILINE
    )
    for name, field in ServiceSettings.model_fields.items():
        assert dict(rows)[name.upper()] == (f"`{field.default}`" if field.default else "none")


def test_the_table_of_training_settings_has_each_with_its_values():
    table = page("reference/settings.md").partition("## Training settings")[2]
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \| (?:`(.*?)` )?\|", table, re.MULTILINE)
    default = {name: value for name, value, _ in rows}
    paper = {name: own or value for name, value, own in rows}
    assert Settings.model_fields.keys() - default == {"preset", "validation", "seed", "device"}
    assert Settings.of("default", **default) == Settings.of("default")
    assert Settings.of("default", **paper) == Settings.of("paper").model_copy(
        update={"preset": "default"}
    )


def test_every_command_is_listed():
    listed = re.findall(r"^\| `rgnn ([\w-]+)", page("reference/cli.md"), re.MULTILINE)
    assert set(listed) == set(COMMANDS)


def test_the_listed_methods_exist_and_the_client_lacks_only_those_that_it_is_said_to():
    text = page("reference/python.md")
    table = text.partition("| For | Methods |")[2].partition("\n\n")[0]
    exceptions = text.partition("except for")[2].partition(".")[0]
    listed, lacking = (set(re.findall(r"`(\w+)`", part)) for part in (table, exceptions))
    assert listed and listed <= set(dir(Recommender))
    imports = {name for name in listed if name.startswith("import_")}
    assert listed - set(dir(Client)) == lacking | imports


def test_the_stated_limits_on_events_are_the_real_ones():
    text = " ".join(page("reference/records.md").split())
    assert f"each of {MAX_RECENT} items" in text
    assert f"latest {MAX_REPEATS} purchases of each item" in text
    assert f"the newest {PURCHASES_READ} purchases" in text


def test_the_shown_export_is_read_and_written_back_exactly(tmp_path):
    section = page("reference/files.md").partition("### The export format")[2]
    line = re.search(r"```json\n(.*?)```", section, re.DOTALL)[1]
    (file := tmp_path / "export.jsonl").write_text(line, "utf-8")
    with check(file) as checked:
        assert [to_json_line(each).decode() for each in checked.reviews()] == [line]
