import re
import shlex
from pathlib import Path

import pytest
import typer

from rgnn_cli.main import COMMANDS, app
from rgnn_training.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def examples(text):
    """The arguments of each `rgnn` command in the text's shell lines."""
    found = re.findall(r"(?:^ *|\| )(?:\w+=\S+ )?rgnn ([^|>#\n]+)", text, re.MULTILINE)
    return list(map(shlex.split, found))


def check(examples):
    assert examples
    commands = typer.main.get_command(app).commands
    for name, *arguments in examples:
        commands[name].make_context(name, arguments)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_are_valid_commands(rgnn, name):
    check(examples(rgnn(name, "--help").out.partition("Examples:")[2]))


@pytest.mark.parametrize("name", ["cli.md", "cluster.md", "lists.md", "operations.md"])
def test_the_examples_in_the_manual_are_valid_commands(name):
    check(examples("\n".join(re.findall(r"```sh\n(.*?)```", page(name), re.DOTALL))))


def test_the_manual_lists_every_command():
    assert set(re.findall(r"^\| `rgnn ([\w-]+)", page("cli.md"), re.MULTILINE)) == set(COMMANDS)


def test_the_table_of_training_settings_has_each_with_its_values():
    table = page("settings.md").partition("## Training settings")[2]
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \| (?:`(.*?)` )?\|", table, re.MULTILINE)
    default = {name: value for name, value, _ in rows}
    paper = {name: own or value for name, value, own in rows}
    assert Settings.model_fields.keys() - default == {"preset", "validation", "seed", "device"}
    assert Settings.of("default", **default) == Settings.of("default")
    assert Settings.of("default", **paper) == Settings.of("paper").model_copy(
        update={"preset": "default"}
    )
