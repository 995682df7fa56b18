"""Import in two steps: check every source to its end, then hand out what it holds."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

from rgnn.files.columns import REVIEW_FIELDS, Columns, refuse_another_header
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import NotReviewsError, UnusableFileError
from rgnn.files.report import FileReport, printable
from rgnn.files.retraction import Retraction
from rgnn.files.rows import GUEST_PREFIX, RowReader
from rgnn.files.scales import bucket, infer_scale, is_on_another_scale
from rgnn.files.sources import Source, mapped_tables, modified
from rgnn.files.spool import Listing, Spool
from rgnn.files.stumps import Counterparts, LastCell, Stored, last_cell
from rgnn.files.table import Cause, SkippedRowError, Table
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
        self.passed_over: list[NotReviewsError] = []
        """The files in archives, and sheets in workbooks, that hold no reviews."""
        self.scale = options.scale or options.known_scale or Scale()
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

    def refuse_stumps(self, stored: Stored, counterparts: Counterparts) -> None:
        """Raise UnusableFileError if a file ends in a cell that is the start of a stored one.

        A cut id, or any cut in a guest's row, makes another pair. `counterparts` finds the old one.
        """
        for last in self._last_cells:
            [whole] = stored([last.pair]) if last.pair else [None]
            for review in [whole] if whole else last.namesakes(stored, counterparts):
                replaced = whole or not self.listed([(review.user, review.item)])[0]
                if replaced and last.is_stump_of(review):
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
        for source in sources:
            self.exported = min(self.exported, modified(source) or self.exported)
            tables = mapped_tables(source, self._options, REVIEW_FIELDS, self.passed_over.append)
            for table, columns in tables:
                self._spool.add(len(self.files), self._read(table, columns, progress))
                self._judge(self.files[-1])
        for last in self._last_cells:
            for other in self._spool.changes_of(last.pair) if last.pair and last.change else ():
                if isinstance(other, Review) and other != last.change and last.is_stump_of(other):
                    raise last.refusal("in another row of this review")
        self._settle_scale()
        for file in self.files:
            self._judge(file)
        if self._spool.retractions():
            self._spool.spare_published_twins()
        self.retracted = self._spool.retractions()

    def _read(
        self, table: Table, columns: Columns, progress: Progress
    ) -> Iterator[tuple[int, Review | Retraction]]:
        occurrence = partial(self._spool.occurrence, len(self.files))
        reader = RowReader(table, columns, self._options, occurrence)
        report = FileReport(table.name, table.format, table.unit, columns.describe(table.header))
        report.tops, report.statuses = reader.tops, reader.moderation.values
        self.files.append(report)
        stage, total = printable(f"Reading {table.name}"), table.size()
        done = 0
        for done, (line, cells) in enumerate(table.rows(reader.positions), 1):
            if done % _PROGRESS_ROWS == 0:
                progress(stage, done, total)
            change, detail = None, ""
            readings = cells.readings if isinstance(cells, SkippedRowError) else [cells]
            try:
                if isinstance(cells, SkippedRowError):
                    raise cells
                change, cause = reader.read(cells)
            except SkippedRowError as skipped:
                cause, detail = skipped.cause, skipped.detail
            if cause and table.hand_edited and reader.has_a_word_for_a_rating(readings[0]):
                refuse_another_header(table, line, reader.positions, readings[0])
            if cause:
                report.skip(line, cause, detail)
            if isinstance(change, Review):
                report.reviews += 1
                report.guests += change.user.startswith(GUEST_PREFIX)
                report.ratings[bucket(change.rating)] += 1
            elif cause not in _NO_FAULT:
                self._spool.add_faulty(pairs := _pairs(reader, readings, change))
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
        if isinstance(cells, SkippedRowError):
            return
        if found := reader.cell(cells, len(table.header) - 1):
            pair = next(iter(_pairs(reader, [cells], change)), None)
            self._last_cells.append(last_cell(table, *found, pair, change, cause))

    def _settle_scale(self) -> None:
        options = self._options
        names = ", ".join(file.name for file in self.files)
        tops = sorted({top for file in self.files for top in file.tops})
        if len(tops) > 1:
            problem = f"some ratings are out of {tops[0]:g} and some out of {tops[1]:g}"
            raise UnusableFileError(names, f"{problem}; convert them to one scale")
        if not options.scale and not options.known_scale:
            inferred = infer_scale(sum((file.ratings for file in self.files), Counter()), tops)
            if not inferred:
                problem = "the ratings fit no usual scale; give it, as in --scale=-10..10"
                raise UnusableFileError(names, problem)
            self.scale = inferred
        for file in self.files:
            if not options.scale and is_on_another_scale(file.ratings, file.tops, self.scale):
                own = infer_scale(file.ratings, file.tops) or "another scale"
                whose = "the store is" if options.known_scale else "the files together are"
                raise UnusableFileError(
                    file.name,
                    f"its ratings look like {own}, but "
                    f"{whose} on {self.scale}; convert them, or add --scale {self.scale} to take "
                    "them as they are",
                )
        for index, line, rating, user in self._spool.remove_off_scale(self.scale):
            file = self.files[index]
            file.reviews -= 1
            file.guests -= user.startswith(GUEST_PREFIX)
            file.skip(line, Cause.OFF_SCALE, f"{rating:g} is not within {self.scale}")

    def _judge(self, file: FileReport) -> None:
        skipped = sum(cause.count for cause in file.skipped.values())
        if 2 * file.faulty > file.reviews + skipped:
            commonest = max(file.skipped, key=lambda cause: file.skipped[cause].count)
            advice = _ADVICE.get(commonest, "If a column is wrong, add --column FIELD=NAME.")
            if commonest is Cause.OFF_SCALE and self._options.known_scale:
                advice = f"Convert its ratings to the store's scale, {self._options.known_scale}."
            elif commonest is Cause.OFF_SCALE:
                advice = "Give the scale that its ratings are on, as in --scale 1-10."
            problem = f"is mostly unusable: {file.faulty:,} of {file.reviews + skipped:,} rows."
            raise UnusableFileError(file.name, "\n".join([f"{problem} {advice}", *file.details()]))
        if self._options.strict and skipped:
            problem = f"--strict refuses it, since {counted(skipped, 'row')} would be skipped."
            raise UnusableFileError(file.name, "\n".join([problem, *file.details()]))


def _pairs(
    reader: RowReader, readings: Sequence[Sequence[object]], change: Review | Retraction | None
) -> set[tuple[str, str]]:
    return {(change.user, change.item)} if change else reader.pairs(readings)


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
