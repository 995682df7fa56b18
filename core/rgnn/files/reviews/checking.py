"""Checking files of reviews."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from rgnn.files.checked import Checked
from rgnn.files.names import GUEST_PREFIX
from rgnn.files.options import ReadOptions
from rgnn.files.refusals import UnusableFileError, quoted
from rgnn.files.reviews.columns import (
    ReviewColumns,
    map_columns,
    review_schema,
)
from rgnn.files.reviews.report import ReviewReport
from rgnn.files.reviews.retraction import Retraction
from rgnn.files.reviews.rows import RowReader
from rgnn.files.reviews.scales import bucket, choose_scale, infer_scale
from rgnn.files.reviews.spool import Listing, ReviewSpool
from rgnn.files.reviews.truncation import Counterparts, LastReviewCell, Stored
from rgnn.files.tables.sources import Source
from rgnn.files.tables.table import Cause, SkippedRowError, Table
from rgnn.progress import Progress, silent
from rgnn.review import Review
from rgnn.scale import Scale

_SAMPLED_ROWS = 10_000
_FEW_DOUBLES = 10
_NO_FAULT = (Cause.SPAM, Cause.UNPUBLISHED, Cause.REPLY)


class CheckedReviews(Checked[ReviewReport, ReviewSpool]):
    def __init__(self, options: ReadOptions) -> None:
        super().__init__(options, review_schema(options), ReviewSpool())
        self.scale = Scale()
        self.retracted = 0
        self.handles: dict[str, str] = {}
        """The handle that the files give beside each item's id."""
        self._last_cells: list[LastReviewCell] = []
        self._respelled: set[tuple[str, str]] = set()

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

    def item_ids(self) -> Iterator[str]:
        return self._spool.items()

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
        origin = "the store's" if self._options.known_scale else "inferred; --scale sets it"
        scale = f"Rating scale: {self.scale} ({'given' if self._options.scale else origin})"
        return [*super().describe(), scale]

    def as_dict(self) -> dict[str, Any]:
        scale = {"low": self.scale.low, "high": self.scale.high}
        return super().as_dict() | {"retracted": self.retracted, "scale": scale}

    def _load(self, sources: Sequence[Source], progress: Progress) -> None:
        for table, columns in self._tables(sources, partial(map_columns, options=self._options)):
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

    def _read(self, table: Table, columns: ReviewColumns, progress: Progress) -> ReviewReport:
        file = len(self.files)
        reader = RowReader(table, columns, self._options, partial(self._spool.occurrence, file))
        report = ReviewReport.of("review", table, columns.by_field())
        self.samples += columns.samples(table)
        report.tops = reader.ratings.tops
        self.files.append(report)
        for done, (line, row) in enumerate(self._rows(table, reader.positions, progress), 1):
            change, skip, pairs = outcome = reader.read(row)
            if change and not isinstance(row, SkippedRowError):
                self._spool.add(file, line, change)
                if handle := reader.handle(row):
                    self.handles[change.item] = handle
                if done < _SAMPLED_ROWS and len(self._respelled) < _SAMPLED_ROWS:
                    self._respelled |= reader.as_written(row) - pairs
            if isinstance(change, Review):
                report.count += 1
                report.guests += change.user.startswith(GUEST_PREFIX)
                report.ratings[bucket(change.rating)] += 1
            if skip:
                self._skip(table, reader.positions, (line, row), skip)
                if skip.cause not in _NO_FAULT:
                    self._spool.add_faulty(pairs)
                    self.unidentified += not pairs and skip.cause is not Cause.NO_ITEM
            is_open = line == table.unclosed_line and not (skip and skip.cause is Cause.REPLY)
            if is_open and isinstance(row, list) and (last := reader.last_field(row)):
                self._last_cells.append(LastReviewCell(table, *last, outcome))
        if unknown := report.skipped.get(Cause.UNKNOWN_STATUS):
            reader.moderation.refuse_if_not_understood(unknown)
        return report

    def _skip_off_scale(self) -> None:
        # In a file of only zeros and ones, a zero is a rating.
        has_stars = [max(file.ratings, default=0) > 1 for file in self.files]
        for index, line, rating, user in self._spool.skip_off_scale(self.scale):
            file = self.files[index]
            file.count -= 1
            file.guests -= user.startswith(GUEST_PREFIX)
            file.unrated += rating in (0, -1) and has_stars[index]
            detail = f"{rating:g} is not within {self.scale}"
            file.skip(line, SkippedRowError(Cause.OFF_SCALE, detail))

    def _advice(self, file: ReviewReport, commonest: Cause) -> str:
        if commonest is not Cause.OFF_SCALE:
            return super()._advice(file, commonest)
        if self._options.known_scale:
            return f"Convert its ratings to the store's scale, {self._options.known_scale}."
        own = infer_scale(file.ratings, file.tops) or "LOW-HIGH"
        return f"Give the scale that its ratings are on, as in --scale {own}."


def check(
    sources: Source | Sequence[Source],
    options: ReadOptions | None = None,
    progress: Progress = silent,
) -> CheckedReviews:
    """Read all sources in bounded memory. Raises UnusableFileError if any cannot be imported."""
    return CheckedReviews(options or ReadOptions()).load(sources, progress)
