"""Import in two steps: check every source to its end, then hand out what it holds."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError, quoted
from rgnn.files.reviews.columns import (
    ReviewColumns,
    map_columns,
    refuse_another_header,
    review_schema,
)
from rgnn.files.reviews.report import FileReport, printable
from rgnn.files.reviews.retraction import Retraction
from rgnn.files.reviews.rows import GUEST_PREFIX, RowReader
from rgnn.files.reviews.scales import bucket, choose_scale, infer_scale
from rgnn.files.reviews.spool import Listing, Spool
from rgnn.files.reviews.truncation import Counterparts, LastCell, Stored
from rgnn.files.tables.sources import Source, mapped_tables, modified
from rgnn.files.tables.table import Cause, SkippedRowError, Table
from rgnn.phrasing import counted
from rgnn.progress import Progress, silent
from rgnn.review import Review
from rgnn.scale import Scale

_PROGRESS_ROWS = 2_000
_SAMPLED_ROWS = 10_000
_FEW_DOUBLES = 10
_NO_FAULT = (Cause.SPAM, Cause.UNPUBLISHED, Cause.REPLY)
_ADVICE = {
    Cause.BAD_DATE: "Write dates as in 2024-03-13, or add --column time=NAME (no name for none).",
    Cause.ROUNDED_ID: "Export the file again, and import it without opening it in a spreadsheet.",
    Cause.MALFORMED: "Check its separators and quotes.",
}


class CheckedReviews:
    """The content of sources that passed every check. Close it, or use it in a `with`."""

    def __init__(self, options: ReadOptions) -> None:
        self.files: list[FileReport] = []
        self.passed_over: list[OtherContentError] = []
        """The files in archives, and sheets in workbooks, that hold no reviews."""
        self.scale = Scale()
        self.retracted = 0
        self.unidentified = 0
        """Rows skipped for a fault that also hides whose review they are."""
        self.exported = datetime.now(UTC)
        """The latest moment at which the export can have been made."""
        self._last_cells: list[LastCell] = []
        self._respelled: set[tuple[str, str]] = set()
        self._options = options
        self._spool = Spool()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    @property
    def count(self) -> int:
        return sum(file.reviews for file in self.files)

    @property
    def textless(self) -> list[str]:
        """The files in which no column of text was found, unless the options say there is none."""
        said = "text" in self._options.columns
        return [] if said else [file.name for file in self.files if "text" not in file.columns]

    def changes(self) -> Iterator[Review | Retraction]:
        """Everything in the order of the files, with repeated pairs as they came."""
        return self._spool.changes()

    def reviews(self) -> Iterator[Review]:
        return (change for change in self.changes() if isinstance(change, Review))

    def latest(self) -> list[Review]:
        """What an empty store would hold after these changes: one review a pair, in memory."""
        kept: dict[tuple[str, str], Review] = {}
        for change in self.changes():
            pair = change.user, change.item
            stored = kept.get(pair)
            if isinstance(change, Retraction):
                if stored and change.covers(stored):
                    del kept[pair]
            elif not stored or change.edited >= stored.edited:
                kept[pair] = change
        return list(kept.values())

    def listed(self, pairs: Sequence[tuple[str, str]]) -> list[Listing | None]:
        """How the files list each (user, item); None if they do not.

        A pair is "shown" if a row of it is a review, else "skipped" if one has a fault, else
        "hidden" if one is a retraction. A guest's faulty row may be any guest's of that item.
        """
        return [self._spool.listing(*pair) for pair in pairs]

    def refuse_truncated(self, stored: Stored, counterparts: Counterparts) -> None:
        """Raise UnusableFileError if a file ends in a cell that is the start of a stored one.

        A cut id, or any cut in a guest's row, changes the pair; `counterparts` finds the old one.
        """
        for last in self._last_cells:
            [whole] = stored([last.pair]) if last.pair else [None]
            for review in [whole] if whole else last.originals(stored, counterparts):
                replaced = whole or not self._is_listed(review)
                if replaced and last.is_start_of(review):
                    raise last.refusal("that is stored")

    def refuse_doubles(self, stored: Stored) -> None:
        """Raise UnusableFileError if the store holds these reviews under their ids as written."""
        doubles = [r for r in stored(sorted(self._respelled)) if r and not self._is_listed(r)]
        if len(doubles) > min(_FEW_DOUBLES, self.count / 2):
            raise UnusableFileError(
                ", ".join(file.name for file in self.files),
                f"would double reviews that are stored under a float or a masked name, such as "
                f"{quoted(doubles[0].user)} on {quoted(doubles[0].item)}; import the full export "
                "once with --sync, which replaces them",
            )

    def _is_listed(self, review: Review) -> bool:
        return self._spool.listing(review.user, review.item) is not None

    def describe(self) -> list[str]:
        lines = [line for file in self.files for line in file.describe()]
        lines += [printable(f"Passed over {refusal}") for refusal in self.passed_over]
        origin = "the store's" if self._options.known_scale else "inferred; --scale sets it"
        lines.append(f"Rating scale: {self.scale} ({'given' if self._options.scale else origin})")
        return lines

    def as_dict(self) -> dict[str, Any]:
        return {
            "reviews": self.count,
            "retracted": self.retracted,
            "scale": {"low": self.scale.low, "high": self.scale.high},
            "files": [file.as_dict() for file in self.files],
            "passed_over": [{"name": r.name, "reason": r.problem} for r in self.passed_over],
        }

    def _load(self, sources: Sequence[Source], progress: Progress) -> None:
        schema, mapper = review_schema(self._options), partial(map_columns, options=self._options)
        for source in sources:
            self.exported = min(self.exported, modified(source) or self.exported)
            tables = mapped_tables(source, self._options, schema, mapper, self.passed_over)
            for table, columns in tables:
                self._refuse_if_unusable(self._read(table, columns, progress))
        self._spool.index()
        for last in self._last_cells:
            for other in self._spool.changes(last.pair) if last.pair and last.change else ():
                if isinstance(other, Review) and other != last.change and last.is_start_of(other):
                    raise last.refusal("in another row of this review")
        self.scale = choose_scale(self.files, self._options)
        self._skip_off_scale()
        for file in self.files:
            self._refuse_if_unusable(file)
        for index, replaced in self._spool.replaced():
            self.files[index].replaced = replaced
        self._spool.spare_published_twins()
        self.retracted = self._spool.retractions()

    def _read(self, table: Table, columns: ReviewColumns, progress: Progress) -> FileReport:
        file = len(self.files)
        reader = RowReader(table, columns, self._options, partial(self._spool.occurrence, file))
        report = FileReport(table.name, table.format, table.unit, columns.describe(table.header))
        report.tops = reader.ratings.tops
        self.files.append(report)
        stage, done = printable(f"Reading {table.name}"), 0
        for done, (line, row) in enumerate(table.rows(reader.positions), 1):
            if done % _PROGRESS_ROWS == 0:
                progress(stage, done, table.size)
            change, skip, pairs = outcome = reader.read(row)
            if change:
                self._spool.add(file, line, change)
            if isinstance(change, Review):
                report.reviews += 1
                report.guests += change.user.startswith(GUEST_PREFIX)
                report.ratings[bucket(change.rating)] += 1
            is_sampled = max(done, len(self._respelled)) < _SAMPLED_ROWS
            if change and is_sampled and not isinstance(row, SkippedRowError):
                self._respelled |= reader.as_written(row) - pairs
            if skip:
                report.skip(line, skip)
                if table.hand_edited:
                    refuse_another_header(table, (line, row), reader.positions)
                if skip.cause not in _NO_FAULT:
                    self._spool.add_faulty(pairs)
                    self.unidentified += not pairs and skip.cause is not Cause.NO_ITEM
            is_open = line == table.unclosed_line and not (skip and skip.cause is Cause.REPLY)
            if is_open and isinstance(row, list) and (last := reader.last_field(row)):
                self._last_cells.append(LastCell(table, *last, outcome))
        if unknown := report.skipped.get(Cause.UNKNOWN_STATUS):
            reader.moderation.refuse_if_not_understood(unknown)
        progress(stage, done, done)
        return report

    def _skip_off_scale(self) -> None:
        # In a file of only zeros and ones, a zero is a rating.
        has_stars = [max(file.ratings, default=0) > 1 for file in self.files]
        for index, line, rating, user in self._spool.skip_off_scale(self.scale):
            file = self.files[index]
            file.reviews -= 1
            file.guests -= user.startswith(GUEST_PREFIX)
            file.unrated += rating in (0, -1) and has_stars[index]
            detail = f"{rating:g} is not within {self.scale}"
            file.skip(line, SkippedRowError(Cause.OFF_SCALE, detail))

    def _refuse_if_unusable(self, file: FileReport) -> None:
        skipped = sum(cause.count for cause in file.skipped.values())
        if 2 * file.faulty > file.reviews + skipped:
            commonest = max(file.skipped, key=lambda cause: file.skipped[cause].count)
            advice = _ADVICE.get(commonest, "If a column is wrong, add --column FIELD=NAME.")
            if commonest is Cause.OFF_SCALE and self._options.known_scale:
                advice = f"Convert its ratings to the store's scale, {self._options.known_scale}."
            elif commonest is Cause.OFF_SCALE:
                own = infer_scale(file.ratings, file.tops) or "LOW-HIGH"
                advice = f"Give the scale that its ratings are on, as in --scale {own}."
            problem = f"is mostly unusable: {file.faulty:,} of {file.reviews + skipped:,} rows."
            raise UnusableFileError(file.name, "\n".join([f"{problem} {advice}", *file.details()]))
        if self._options.strict and skipped:
            problem = f"--strict refuses it, since {counted(skipped, 'row')} would be skipped."
            raise UnusableFileError(file.name, "\n".join([problem, *file.details()]))


def check(
    sources: Source | Sequence[Source],
    options: ReadOptions | None = None,
    progress: Progress = silent,
) -> CheckedReviews:
    """Read all sources in bounded memory. Raises UnusableFileError if any cannot be imported."""
    if isinstance(sources, str) or not isinstance(sources, Sequence):
        sources = [sources]
    checked = CheckedReviews(options or ReadOptions())
    try:
        checked._load(sources, progress)
    except BaseException as error:
        checked.close()
        if isinstance(error, sqlite3.OperationalError):
            problem = f"{error}; point TMPDIR at a folder with room for the unpacked reviews"
            raise UnusableFileError("temporary file", problem) from error
        raise
    return checked
