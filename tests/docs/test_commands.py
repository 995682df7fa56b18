"""The examples that no test can run must at least be valid commands."""

import re
import shlex
import subprocess

import pytest
import typer

from rgnn_cli.main import COMMANDS, app, run
from tests.docs.pages import PAGES, examples, name_of


def parse(text):
    """Parses each `rgnn` command in the shell lines, and counts them."""
    commands = typer.main.get_command(app).commands
    found = re.findall(r"(?:^ *|\| |&& |-- )(?:\w+=\S+ )?rgnn ([^|<>#&\n]+)", text, re.MULTILINE)
    for name, *arguments in map(shlex.split, found):
        commands[name].make_context(name, arguments)
    return len(found)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_are_valid_commands(name, capsys):
    assert run([name, "--help"]) == 0
    assert parse(capsys.readouterr().out.partition("Examples:")[2])


def shell_of(path):
    return "".join(example.code for example in examples(path) if example.language == "sh")


@pytest.mark.parametrize("path", list(filter(shell_of, PAGES)), ids=name_of)
def test_the_shell_blocks_are_valid_commands(path):
    subprocess.run(["bash", "-n"], input=shell_of(path), encoding="utf-8", check=True)
    parse(shell_of(path))


@pytest.mark.parametrize("path", PAGES, ids=name_of)
def test_the_commands_and_options_that_sentences_name_exist(path):
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"`rgnn ([a-z][\w-]*)([^`]*)`", path.read_text("utf-8")):
        if name != "store":  # Redis holds its format as `rgnn store 2`.
            known = {option for parameter in commands[name].params for option in parameter.opts}
            assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= known
