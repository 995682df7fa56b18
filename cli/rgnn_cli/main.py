"""The `rgnn` command: its subcommands, and its messages and exit statuses."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Annotated, NoReturn

import typer

from rgnn.errors import RgnnError
from rgnn_cli import output
from rgnn_cli.commands import (
    answers,
    backups,
    blocks,
    demo,
    evaluate,
    imports,
    insights,
    lists,
    models,
    opinions,
    reviews,
    serve,
    train,
)

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000

COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "import": imports.import_,
    "train": train.train,
    "serve": serve.serve,
    "evaluate": evaluate.evaluate,
    "predict": answers.predict,
    "explain": answers.explain,
    "recommend": lists.recommend,
    "similar": lists.similar,
    "bought-with": lists.bought_with,
    "item": opinions.item,
    "reviews": opinions.reviews,
    "insights": insights.insights,
    "status": models.status,
    "models": models.models,
    "publish": models.publish,
    "export": reviews.export,
    "backup": backups.backup,
    "restore": backups.restore,
    "scale": reviews.scale,
    "block": blocks.block,
    "unblock": blocks.unblock,
    "blocks": blocks.blocks,
}

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for name, command in COMMANDS.items():
    app.command(name)(command)


@app.callback(invoke_without_command=True)
def rgnn(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the release and exit.")] = False,
) -> None:
    """Recommendations that are learned from review text, and explained in its words.

    \b
    Examples:
      rgnn demo
      rgnn train reviews.csv
      rgnn serve
    """
    if version:
        output.say(f"rgnn {metadata.version('rgnn')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        output.say(*context.get_help().splitlines())


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        status: int | None = app(arguments, prog_name="rgnn", standalone_mode=False)
    except typer.TyperException as error:
        named = f"{arguments[0]} " if arguments and arguments[0] in COMMANDS else ""
        output.complain(f"{error.format_message()}\nSee `rgnn {named}--help`.")
        return error.exit_code
    except (RgnnError, OSError) as error:
        output.complain(str(error))
        return 1
    return status or 0


def unwind_on_signals() -> None:
    """Unwinding, as on Ctrl-C, frees the publisher's lease and removes temporary files."""
    for ending in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(ending) != signal.SIG_IGN:  # That is how `nohup` works.
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


def main() -> NoReturn:
    # Threads that spin while they wait make training many times slower beside a busy service.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Each full collection walks all of torch's modules, which costs a training several seconds.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    unwind_on_signals()
    sys.exit(run(sys.argv[1:]))
