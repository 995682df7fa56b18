"""rgnn backup, rgnn restore"""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter, Option

from rgnn.phrasing import counted
from rgnn_cli import options, output, progress, stores

_RESTORE_LABELS = {
    "restored": "restored",
    "unchanged": "unchanged",
    "stale": "left as the store has them",
    "erased": "left out as erased",
    "kept": "kept that the backup lacks (--replace removes them)",
    "removed": "removed",
}


def backup(
    file: Annotated[str, Argument(metavar="FILE", help="Where to write; - is standard output.")],
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """Save all that cannot be recomputed to one file.

    That is the reviews, items, events, markers of deletions, blocks and the scale. It is safe
    beside a live service.

    \b
    Examples:
      rgnn backup shop.backup
      rgnn backup - | rgnn restore - --store redis://127.0.0.1:6379/0
    """
    piped = file == "-"
    if piped and (json or sys.stdout.isatty()):
        raise BadParameter("with -, redirect standard output and leave out --json")
    with stores.connect(store) as recommender, progress.shown() as report:
        saved = recommender.backup(sys.stdout.buffer if piped else file, progress=report)
    sys.stdout.flush()
    if json:
        output.emit(saved)
    else:
        (output.note if piped else output.say)(
            f"Backed up {counted(saved.reviews, 'review')}, {saved.hidden:,} hidden, "
            f"{counted(saved.items, 'item')}, {counted(saved.events, 'event')}, "
            f"{counted(saved.markers, 'deletion marker')} and {counted(saved.blocks, 'block')}"
        )


def restore(
    file: Annotated[str, Argument(metavar="FILE", help="A backup; - is standard input.")],
    store: options.Store = None,
    replace: Annotated[
        bool, Option("--replace", help="Also undo what the store has taken in since the backup.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Bring a backup into a store of any kind, empty or in use.

    The store's later records stay, unless you add --replace. What was erased stays erased.

    \b
    Examples:
      rgnn restore shop.backup --store redis://127.0.0.1:6379/0
      rgnn restore shop.backup --replace
    """
    from rgnn_service.records import backups

    with (
        backups.check(sys.stdin.buffer if file == "-" else file) as checked,
        stores.connect(store, create=True) as recommender,
        progress.shown() as report,
    ):
        restored = recommender.restore(checked, replace=replace, progress=report)
        trained = recommender.store.models.live()
    if json:
        output.emit(restored)
    else:
        tally = asdict(restored)
        counts = [f"{tally[key]:,} {label}" for key, label in _RESTORE_LABELS.items() if tally[key]]
        output.say(f"Reviews: {', '.join(counts) or 'none'}")
        if restored.items or restored.events:
            output.say(
                f"Changed {counted(restored.items, 'item')} and {counted(restored.events, 'event')}"
            )
    if not trained:
        output.note(output.NO_MODEL)
