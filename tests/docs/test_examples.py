"""The manual's examples are run as they stand, and must print what it shows."""

import shutil
from functools import partial
from unittest import mock

import pytest

from rgnn_cli import training
from tests.docs import outputs
from tests.docs.pages import DOCS, PAGES, examples, name_of
from tests.docs.terminal import terminal

START, DATA, PRODUCTION = (DOCS / f"{name}.md" for name in ("start", "data", "production"))


def runnable(path):
    """The shell blocks of the internals are benchmarks, and the README's set up and run tests."""
    has_shell = path.parent in (DOCS, DOCS / "reference")
    return [e for e in examples(path) if e.runs and (has_shell or e.language == "python")]


ON_THE_SAMPLE_SHOP = [p for p in PAGES if runnable(p) and p not in (START, DATA, PRODUCTION)]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The store that `make run` leaves, and what it prints. A short training saves much time."""
    folder = tmp_path_factory.mktemp("demo")
    briefly = mock.patch.object(training, "settings", partial(training.settings, steps=10))
    with briefly, terminal(folder) as first:
        printed = first.type("rgnn demo")
    return folder / "artifacts", printed


@pytest.fixture
def reader(tmp_path):
    with terminal(tmp_path) as opened:
        yield opened


def serve_sample_shop(reader, demo):
    artifacts, printed = demo
    shutil.copytree(artifacts, "artifacts")
    reader.type("rgnn serve --store artifacts/demo.db &")
    return printed


def follow(reader, path):
    assert runnable(path)
    for example in runnable(path):
        reader.follow(example)


def test_getting_started(reader, demo):
    reader.make_run = partial(serve_sample_shop, reader, demo)
    follow(reader, START)


def test_bringing_in_data_and_taking_it_to_production(reader):
    follow(reader, DATA)
    follow(reader, PRODUCTION)


@pytest.mark.parametrize("path", ON_THE_SAMPLE_SHOP, ids=name_of)
def test_a_page_that_uses_the_sample_shop(reader, demo, path):
    serve_sample_shop(reader, demo)
    reader.type("export RGNN_STORE=artifacts/demo.db")
    follow(reader, path)


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        ("a   4.02\n\nc 20270102-004630-abe5f6", None),
        ("b …", None),
        ("a 4.30", "a 4.30"),
        ("b 7 reviews", "b 7 reviews"),
        ("b 8", "b 8"),
        ("b 8 reviews\na 4.05", "a 4.05"),
    ],
)
def test_shown_text_must_be_whole_printed_lines_in_their_order(shown, missing):
    assert outputs.missing_line(shown, "a 4.05\nb 8 reviews\nc 20260101-000000-123abc") == missing


def test_shown_json_must_be_a_part_of_the_answer():
    answer = {"items": [{"item": "a", "rating": 4.05}, {"item": "b"}], "total": 2}
    assert outputs.is_part({"items": [{"rating": 4.0}]}, answer)
    for wrong in {"total": 3}, {"next": None}, {"items": [{"item": "b"}]}, {"items": [{}] * 3}:
        assert not outputs.is_part(wrong, answer)
