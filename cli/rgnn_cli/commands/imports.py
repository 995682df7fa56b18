"""rgnn import"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from rgnn.phrasing import counted
from rgnn_cli import options, output

if TYPE_CHECKING:
    from rgnn.files import CheckedEvents, CheckedItems, CheckedReviews, ReadOptions
    from rgnn_cli.importing import AnyChecked


@options.reads_files
def import_(
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="FILE",
            help="Reviews as CSV, JSON, Parquet or Excel, also packed; - is standard input.",
        ),
    ] = None,
    items: options.ItemFiles = None,
    events: options.EventFiles = None,
    store: options.Store = None,
    *,
    read_options: "ReadOptions",
    decimal: options.Decimal = None,
    type_: options.EventType = None,
    sync: Annotated[
        bool, Option("--sync", help="The files are a full export: remove what they lack.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Sync even if the export looks incomplete.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what the files hold, and store nothing.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Add reviews, items or events from files to the store.

    Every file is checked to its end before anything is stored. Importing twice changes nothing.

    \b
    Examples:
      rgnn import reviews.csv more.jsonl.gz
      rgnn import export.xlsx --column user=Email --scale 1-10 --dry-run
      rgnn import --sync --items products_export.csv
      rgnn import --events orders_export.csv
    """
    from rgnn_cli import importing

    if force and not sync:
        raise BadParameter("--force goes with --sync")
    if not (files or items or events):
        raise BadParameter("give a file of reviews, or --items FILE, or --events FILE")
    if any(name.startswith("--") for name in [*(items or ()), *(events or ())]):
        raise BadParameter("the file comes right after --items or --events")
    read_options = replace(read_options, decimal=decimal, type=type_)
    with importing.check_all(files, items, events, read_options, store) as checked:
        _Job(store, sync, force, json).run(checked, dry_run)


@dataclass(frozen=True, slots=True)
class _Job:
    store: str | None
    sync: bool
    force: bool
    json: bool

    def run(self, checked: "list[AnyChecked]", dry_run: bool) -> None:
        from rgnn.files import CheckedReviews

        if len(checked) > 1 and not dry_run:
            self._refuse_any(checked)
        for each in checked:
            if not self.json:
                output.say(*each.describe())
            if isinstance(each, CheckedReviews):
                self._reviews(each, dry_run)
            else:
                self._records(each, dry_run)
        if dry_run and not self.json:
            output.say("Dry run: nothing was stored")

    def _refuse_any(self, checked: "list[AnyChecked]") -> None:
        """What the store would refuse of one kind of file must stop the others too."""
        from rgnn.files import CheckedReviews
        from rgnn_cli import importing

        for each in checked:
            if isinstance(each, CheckedReviews):
                importing.rehearse(each, self.store, sync=self.sync, force=self.force)
            elif self.sync:
                importing.store_records(each, self.store, sync=True, force=self.force, dry_run=True)

    def _reviews(self, checked: "CheckedReviews", dry_run: bool) -> None:
        from rgnn_cli import importing

        output.warn(*importing.review_warnings(checked, self.store))
        syncing = {"sync": self.sync, "force": self.force}
        if not dry_run:
            stored = importing.store_checked(checked, self.store, refresh=True, **syncing)
            self._tell(checked.as_dict() | {"stored": stored}, importing.describe(stored))
            return
        missing, lines = importing.rehearse(checked, self.store, **syncing), []
        if checked.retracted:
            lines.append(
                f"Would hide in the store, if there: {counted(checked.retracted, 'review')}"
            )
        if self.sync:
            lines.append(f"Would remove {counted(missing, 'review')} that the export lacks")
        self._tell(checked.as_dict() | {"stored": None, "missing": missing}, *lines)

    def _records(self, checked: "CheckedItems | CheckedEvents", dry_run: bool) -> None:
        from rgnn_cli import importing

        done = importing.store_records(
            checked, self.store, sync=self.sync, force=self.force, dry_run=dry_run
        )
        output.warn(*done.warnings)
        if not dry_run:
            summary = importing.describe(done, checked.holds.title())
            self._tell(checked.as_dict() | {"stored": done}, summary)
            return
        missing = done.removed + done.discontinued
        amount = counted(missing, checked.holds.removesuffix("s"))
        lines = [f"Would withdraw {amount} that the export lacks"] if self.sync else []
        self._tell(checked.as_dict() | {"stored": None, "missing": missing}, *lines)

    def _tell(self, result: object, *lines: str) -> None:
        if self.json:
            output.emit(result)
        else:
            output.say(*lines)
