"""rgnn import, rgnn export, rgnn scale"""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from rgnn.phrasing import counted
from rgnn_cli import options, output

if TYPE_CHECKING:
    from rgnn.files import ReadOptions


@options.reads_files
def import_(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE",
            help="CSV, JSON, Parquet or Excel, also gzipped or zipped; - is standard input.",
        ),
    ],
    store: options.Store = None,
    *,
    read_options: "ReadOptions",
    sync: Annotated[
        bool, Option("--sync", help="The files are a full export: remove the reviews they lack.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Sync even if the export looks incomplete.")
    ] = False,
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
      rgnn import --sync full-export.csv
    """
    from rgnn_cli import importing

    if force and not sync:
        raise BadParameter("--force goes with --sync")
    with importing.check_files(files, read_options, store) as checked:
        if not json:
            output.say(*checked.describe())
        if not dry_run:
            stored = importing.store_checked(checked, store, refresh=True, sync=sync, force=force)
            if json:
                output.emit(checked.as_dict() | {"stored": stored})
            else:
                output.say(importing.describe(stored))
            return
        missing = importing.rehearse(checked, store, sync=sync, force=force)
        if json:
            output.emit(checked.as_dict() | {"stored": None, "missing": missing})
            return
        if checked.retracted:
            output.say(f"Would hide in the store, if there: {counted(checked.retracted, 'review')}")
        if sync:
            output.say(f"Would remove {counted(missing, 'review')} that the export lacks")
        output.say("Dry run: nothing was stored")


def export(store: options.Store = None) -> None:
    """Write every review to standard output as JSON Lines.

    Hidden reviews are left out. To move or protect a shop, use `rgnn backup`.

    \b
    Examples:
      rgnn export > reviews.jsonl
      rgnn export --store redis://127.0.0.1:6379/0 | gzip > reviews.jsonl.gz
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


def scale(
    new: Annotated[
        str | None, Argument(metavar="LOW-HIGH", help="The new scale, as in 1-10.")
    ] = None,
    store: options.Store = None,
) -> None:
    """Show the shop's rating scale, or change it.

    Stored ratings are not converted, and must all lie within the new scale.

    \b
    Examples:
      rgnn scale
      rgnn scale 0.5-5
      rgnn scale -- -10..10
    """
    from rgnn.files import parse_scale
    from rgnn_cli import stores

    wanted = None if new is None else parse_scale(new)
    with stores.connect(store, create=wanted is not None) as recommender:
        old = recommender.scale
        if wanted:
            recommender.set_scale(wanted)
        output.say(str(recommender.scale))
        if wanted and wanted != old and recommender.store.models.live():
            output.note(f"Predictions stay on {old} until you run `rgnn train`")
