"""Import in two steps: check every source to its end, then hand out what it holds."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

from rgnn.files.columns import refuse_another_header
from rgnn.files.last_cell import LastCell
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError
from rgnn.files.report import FileReport, printable
from rgnn.files.samples import IdSample
from rgnn.files.spool import Spool
from rgnn.files.tables.schema import Schema
from rgnn.files.tables.sources import Source, mapped_tables, modified
from rgnn.files.tables.table import Cause, Row, SkippedRowError, Table
from rgnn.phrasing import counted
from rgnn.progress import Progress

_PROGRESS_ROWS = 2_000
_REGULAR = ("user", "item", "type", "time", "order", "status", "price", "group", "available")
"""The fields of items and events whose cells are alike enough for a cut one to stand out."""
_ADVICE = {
    Cause.BAD_DATE: "Write dates as in 2024-03-13, or add --column time=NAME (no name for none).",
    Cause.ROUNDED_ID: "Export the file again, and import it without opening it in a spreadsheet.",
    Cause.MALFORMED: "Check its separators and quotes.",
}

_Report = TypeVar("_Report", bound=FileReport)
_Spool = TypeVar("_Spool", bound=Spool)
_Columns = TypeVar("_Columns")


class Checked(ABC, Generic[_Report, _Spool]):
    """The content of sources that passed every check. Close it, or use it in a `with`."""

    def __init__(self, options: ReadOptions, schema: Schema, spool: _Spool) -> None:
        self.holds = schema.holds
        self.files: list[_Report] = []
        self.passed_over: list[OtherContentError] = []
        """The files in archives, and sheets in workbooks, that hold something else."""
        self.unidentified = 0
        """Rows skipped for a fault that also hides which record they are."""
        self.exported = datetime.now(UTC)
        """The latest moment at which the export can have been made."""
        self.samples: list[IdSample] = []
        self._options = options
        self._schema = schema
        self._spool = spool

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    @property
    def count(self) -> int:
        return sum(file.count for file in self.files)

    def describe(self) -> list[str]:
        lines = [line for file in self.files for line in file.describe()]
        return lines + [printable(f"Passed over {refusal}") for refusal in self.passed_over]

    def as_dict(self) -> dict[str, Any]:
        return {
            self.holds: self.count,
            "files": [file.as_dict() for file in self.files],
            "passed_over": [{"name": r.name, "reason": r.problem} for r in self.passed_over],
        }

    def load(self, sources: Source | Sequence[Source], progress: Progress) -> Self:
        """Read all sources in bounded memory, or close this and raise UnusableFileError."""
        if isinstance(sources, str) or not isinstance(sources, Sequence):
            sources = [sources]
        try:
            self._options.check_use(self.holds)
            self._load(sources, progress)
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.OperationalError):
                advice = f"point TMPDIR at a folder with room for the unpacked {self.holds}"
                raise UnusableFileError("temporary file", f"{error}; {advice}") from error
            raise
        return self

    @abstractmethod
    def _load(self, sources: Sequence[Source], progress: Progress) -> None: ...

    def _tables(
        self, sources: Sequence[Source], mapper: Callable[[Table], _Columns]
    ) -> Iterator[tuple[Table, _Columns]]:
        for source in sources:
            self.exported = min(self.exported, modified(source) or self.exported)
            yield from mapped_tables(source, self._options, self._schema, mapper, self.passed_over)

    def _rows(self, table: Table, positions: Sequence[int], progress: Progress) -> Iterator[Row]:
        stage, done = printable(f"Reading {table.name}"), 0
        for done, row in enumerate(table.rows(positions), 1):
            if done % _PROGRESS_ROWS == 0:
                progress(stage, done, table.size)
            yield row
        progress(stage, done, done)

    def _skip(self, table: Table, positions: Sequence[int], row: Row, why: SkippedRowError) -> None:
        """Report a row of the file that is being read."""
        self.files[-1].skip(row[0], why)
        if table.hand_edited:
            refuse_another_header(table, self._schema, row, positions)

    def _refuse_if_cut(
        self, table: Table, positions: Sequence[int], row: Row, why: SkippedRowError | None
    ) -> None:
        """Refuse a file that ends in what is the start of the cells above, as `2024-03-1` is."""
        (line, cells), last = row, len(table.header) - 1
        if line == table.unclosed_line and not isinstance(cells, SkippedRowError):
            for field, columns in self.files[-1].columns.items():
                if field in _REGULAR and table.header[last].strip() in columns[:1]:
                    LastCell(table, field, str(cells[positions.index(last)]), why)

    def _refuse_if_unusable(self, file: _Report) -> None:
        skipped = sum(cause.count for cause in file.skipped.values())
        if 2 * file.faulty > file.count + skipped:
            advice = self._advice(file, max(file.skipped, key=lambda c: file.skipped[c].count))
            problem = f"is mostly unusable: {file.faulty:,} of {file.count + skipped:,} rows."
            raise UnusableFileError(file.name, "\n".join([f"{problem} {advice}", *file.details()]))
        if self._options.strict and skipped:
            problem = f"--strict refuses it, since {counted(skipped, 'row')} would be skipped."
            raise UnusableFileError(file.name, "\n".join([problem, *file.details()]))

    def _advice(self, file: _Report, commonest: Cause) -> str:
        return _ADVICE.get(commonest, "If a column is wrong, add --column FIELD=NAME.")
