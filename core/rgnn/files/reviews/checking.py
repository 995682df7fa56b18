"""Import in two steps: check every source to its end, then hand out what it holds."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

from rgnn.files.options import ReadOptions
from rgnn.files.refusals import OtherContentError, UnusableFileError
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
from rgnn.files.reviews.truncation import Counterparts, LastCell, Stored, last_cell
from rgnn.files.tables.sources import Source, mapped_tables, modified
from rgnn.files.tables.table import Cause, SkippedRowError, Table
from rgnn.phrasing import counted
from rgnn.progress import Progress, silent
from rgnn.review import Review
from rgnn.scale import Scale

_PROGRESS_ROWS = 2_000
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
        return self._spool.listed(pairs)

    def refuse_truncated(self, stored: Stored, counterparts: Counterparts) -> None:
        """Raise UnusableFileError if a file ends in a cell that is the start of a stored one.

        A cut id, or any cut in a guest's row, changes the pair; `counterparts` finds the old one.
        """
        for last in self._last_cells:
            [whole] = stored([last.pair]) if last.pair else [None]
            for review in [whole] if whole else last.originals(stored, counterparts):
                replaced = whole or not self.listed([(review.user, review.item)])[0]
                if replaced and last.is_start_of(review):
                    raise last.refusal("that is stored")

    def describe(self) -> list[str]:
        lines = [line for file in self.files for line in file.describe()]
        lines += [printable(f"Passed over {refusal}") for refusal in self.passed_over]
        inferred = "inferred; --scale sets it"
        origin = "the store's" if self._options.known_scale else inferred
        return [
            *lines,
            f"Rating scale: {self.scale} ({'given' if self._options.scale else origin})",
        ]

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
            tables = mapped_tables(source, self._options, schema, mapper, self.passed_over.append)
            for table, columns in tables:
                self._spool.add(len(self.files), self._read(table, columns, progress))
                self._refuse_if_unusable(self.files[-1])
        for last in self._last_cells:
            for other in self._spool.changes_of(last.pair) if last.pair and last.change else ():
                if isinstance(other, Review) and other != last.change and last.is_start_of(other):
                    raise last.refusal("in another row of this review")
        self.scale = choose_scale(self.files, self._options)
        self._skip_off_scale()
        for file in self.files:
            self._refuse_if_unusable(file)
        for index, replaced in self._spool.replaced():
            self.files[index].replaced = replaced
        if self._spool.retractions():
            self._spool.spare_published_twins()
        self.retracted = self._spool.retractions()

    def _read(
        self, table: Table, columns: ReviewColumns, progress: Progress
    ) -> Iterator[tuple[int, Review | Retraction]]:
        occurrence = partial(self._spool.occurrence, len(self.files))
        reader = RowReader(table, columns, self._options, occurrence)
        report = FileReport(table.name, table.format, table.unit, columns.describe(table.header))
        report.tops, report.statuses = reader.ratings.tops, reader.moderation.values
        report.other_items = reader.other_items
        self.files.append(report)
        stage, total = printable(f"Reading {table.name}"), table.size()
        done = 0
        for done, (line, cells) in enumerate(table.rows(reader.positions), 1):
            if done % _PROGRESS_ROWS == 0:
                progress(stage, done, total)
            change, detail = None, ""
            candidates = cells.candidates if isinstance(cells, SkippedRowError) else [cells]
            try:
                if isinstance(cells, SkippedRowError):
                    raise cells
                change, cause = reader.read(cells)
            except SkippedRowError as skipped:
                cause, detail = skipped.cause, skipped.detail
            if cause and table.hand_edited and reader.has_a_word_for_a_rating(candidates[0]):
                refuse_another_header(table, line, reader.positions, candidates[0])
            if cause is Cause.NO_ITEM:
                reader.note_other_items(candidates[0])
            if cause:
                report.skip(line, cause, detail)
            if isinstance(change, Review):
                report.reviews += 1
                report.guests += change.user.startswith(GUEST_PREFIX)
                report.ratings[bucket(change.rating)] += 1
            elif cause not in _NO_FAULT:
                self._spool.add_faulty(pairs := _pairs(reader, candidates, change))
                self.unidentified += not pairs and cause is not Cause.NO_ITEM
            if line == table.unclosed_line and cause is not Cause.REPLY:
                self._note_last_cell(table, reader, cells, change, cause)
            if change:
                yield line, change
        reader.moderation.refuse_if_not_understood()
        progress(stage, done, done)

    def _note_last_cell(
        self,
        table: Table,
        reader: RowReader,
        cells: Sequence[object] | SkippedRowError,
        change: Review | Retraction | None,
        cause: Cause | None,
    ) -> None:
        if not isinstance(cells, SkippedRowError) and (found := reader.last_field(cells)):
            pair = next(iter(_pairs(reader, [cells], change)), None)
            self._last_cells.append(last_cell(table, *found, pair, change, cause))

    def _skip_off_scale(self) -> None:
        # In a file of only zeros and ones, a zero is a rating.
        has_stars = [max(file.ratings, default=0) > 1 for file in self.files]
        for index, line, rating, user in self._spool.remove_off_scale(self.scale):
            file = self.files[index]
            file.reviews -= 1
            file.guests -= user.startswith(GUEST_PREFIX)
            file.unrated += rating in (0, -1) and has_stars[index]
            file.skip(line, Cause.OFF_SCALE, f"{rating:g} is not within {self.scale}")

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


def _pairs(
    reader: RowReader, candidates: Sequence[Sequence[object]], change: Review | Retraction | None
) -> set[tuple[str, str]]:
    return {(change.user, change.item)} if change else reader.pairs(candidates)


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
