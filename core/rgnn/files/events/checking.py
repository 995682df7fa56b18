"""Checking files of events."""

from collections.abc import Iterator, Sequence
from functools import partial

from rgnn.event import Event, EventType
from rgnn.files.checked import Checked
from rgnn.files.events import names
from rgnn.files.events.rows import EventReader, GoesByAddress, Standing
from rgnn.files.events.spool import EventSpool
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import UnusableFileError
from rgnn.files.report import FileReport
from rgnn.files.tables.schema import Schema
from rgnn.files.tables.sources import Source
from rgnn.files.tables.table import Cause, SkippedRowError
from rgnn.progress import Progress, silent


class CheckedEvents(Checked[FileReport, EventSpool]):
    def __init__(self, options: ReadOptions, ask: GoesByAddress | None) -> None:
        plain = names.PLAIN
        users, items = [*plain["user"], *plain["email"]], [*plain["item"], names.SHOPIFY_COLUMNS]
        fields = {**plain, "email": (), "user": users, "item": items}
        required = {"user"} if options.item else {"user", "item"}
        super().__init__(options, Schema.of("events", fields, options, required), EventSpool())
        self._ask = ask

    def events(self) -> Iterator[Event]:
        return self._spool.events()

    def taken_back(self) -> Iterator[Event]:
        """The lines of orders that were cancelled or refunded."""
        return self._spool.withdrawn(Standing.TAKEN_BACK)

    def unpaid(self) -> Iterator[Event]:
        """The lines that are no purchase now, but that a later export may list as one."""
        return self._spool.withdrawn(Standing.UNPAID)

    def types(self) -> set[EventType]:
        return self._spool.types()

    def item_ids(self) -> Iterator[str]:
        return self._spool.items()

    def lists(self, event: Event) -> bool:
        """Whether a row may be about this event, even one that was skipped."""
        return self._spool.lists(event)

    def _load(self, sources: Sequence[Source], progress: Progress) -> None:
        mapper = partial(EventReader, options=self._options, ask=self._ask)
        for _, reader in self._tables(sources, mapper):
            self._read(reader, progress)
        self._spool.complete()
        for file, count, guests in self._spool.counts():
            self.files[file].count, self.files[file].guests = count, guests
        for file, line, has_user in self._spool.left_out():
            cause = Cause.TAKEN_BACK if has_user else Cause.NO_USER
            self.files[file].skip(line, SkippedRowError(cause))
        for report in self.files:
            self._refuse_if_unusable(report)

    def _read(self, reader: EventReader, progress: Progress) -> None:
        table, file = reader.table, len(self.files)
        self.files.append(FileReport.of("event", table, reader.by_field(), reader.layout))
        self.samples += reader.samples
        for number, row in self._rows(table, reader.positions, progress):
            if isinstance(row, SkippedRowError):
                self._skip(table, reader.positions, (number, row), row)
                self.unidentified += 1
                continue
            line = reader.read(row)
            self._refuse_if_cut(table, reader.positions, (number, row), line.fault)
            self._spool.add(file, number, line)
            if line.fault:
                self._skip(table, reader.positions, (number, row), line.fault)
                self.unidentified += line.fault.cause in (Cause.ROUNDED_ID, Cause.INVALID)

    def _refuse_if_unusable(self, file: FileReport) -> None:
        if not file.count and Cause.OTHER_EVENT in file.skipped:
            advice = "Add --column type=NAME for another column, or --column type= --type TYPE."
            problem = f"has no views, carts or purchases. {advice}"
            raise UnusableFileError(file.name, "\n".join([problem, *file.details()]))
        super()._refuse_if_unusable(file)


def check_events(
    sources: Source | Sequence[Source],
    options: ReadOptions | None = None,
    progress: Progress = silent,
    ask: GoesByAddress | None = None,
) -> CheckedEvents:
    """As `check`, for events. `ask` chooses between a buyer's account and address."""
    return CheckedEvents(options or ReadOptions(), ask).load(sources, progress)
