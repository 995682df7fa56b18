"""rgnn import, rgnn export"""

import sys
from typing import Annotated

from typer import Argument, Option

from rgnn.phrasing import counted
from rgnn_cli import options, output


def import_(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE",
            help="CSV, JSON, Parquet or Excel, also gzipped or zipped; - is standard input.",
        ),
    ],
    store: options.Store = None,
    columns: options.Columns = None,
    scale: options.Scale = None,
    dates: options.Dates = None,
    encoding: options.Encoding = None,
    strict: options.Strict = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what the files hold, and store nothing.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Add reviews from files to the store.

    Every file is checked to its end before anything is stored. Importing twice changes nothing.

    \b
    Examples:
      rgnn import reviews.csv more.jsonl.gz
      rgnn import export.xlsx --column user=Email --scale 1-10 --dry-run
      rgnn export | rgnn import - --store redis://127.0.0.1:6379/0
    """
    from rgnn_cli import importing

    reading = options.reading(columns, scale, dates, encoding, strict)
    with importing.check_files(files, reading, store) as checked:
        if not json:
            output.say(*checked.describe())
        stored = None if dry_run else importing.store_checked(checked, store, refresh=True)
        if json:
            output.emit(checked.as_dict() | {"stored": stored})
        elif stored:
            output.say(importing.describe(stored))
        else:
            if checked.retracted:
                marked = counted(checked.retracted, "review")
                output.say(f"Would remove from the store, if there: {marked}, spam or unpublished")
            output.say("Dry run: nothing was stored")


def export(store: options.Store = None) -> None:
    """Write every review to standard output as JSON Lines.

    \b
    Examples:
      rgnn export > reviews.jsonl
      rgnn export --store redis://127.0.0.1:6379/0 | gzip > backup.jsonl.gz
    """
    from rgnn.files import to_json_line
    from rgnn_cli import stores

    with stores.connect(store) as recommender:
        lines = map(to_json_line, recommender.export())
        if sys.stdout.isatty():
            for line in lines:
                output.say(line.decode().rstrip("\n"))
        else:
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
