"""What every format is reduced to: a header, and rows that can be read more than once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import StrEnum

from rgnn.files.refusals import quoted


class Cause(StrEnum):
    """Why a row is skipped."""

    SPAM = "marked as spam"
    UNPUBLISHED = "unpublished"
    UNKNOWN_STATUS = "unknown status"
    NESTED = "nested reviews"
    REPLY = "a reply or question"
    NO_ITEM = "no item"
    NO_RATING = "no rating"
    BAD_RATING = "rating is not a number"
    OFF_SCALE = "rating outside the scale"
    BAD_DATE = "unreadable date"
    ROUNDED_ID = "id rounded by a spreadsheet"
    INVALID = "invalid field"
    MALFORMED = "malformed row"


class SkippedRowError(Exception):
    def __init__(
        self, cause: Cause, detail: str = "", readings: Sequence[Sequence[object]] = ()
    ) -> None:
        self.cause = cause
        self.detail = detail
        self.readings = readings
        """What the cells of a malformed row may be, which can still say whose review it is."""

    def __str__(self) -> str:
        return f"{self.cause} ({self.detail})"


def unusable(cause: Cause, cell: object) -> SkippedRowError:
    return SkippedRowError(cause, quoted(cell))


Row = tuple[int, Sequence[object] | SkippedRowError]
"""A row's line number, and its cells or why it has none."""


class Table(ABC):
    name: str
    format: str
    header: list[str]
    unit = "line"
    """What a row's number counts."""
    hand_edited = False
    """Whether people type in this format, so that spaces around an id are accidents."""
    unclosed_line: int | None = None
    """The last row's line if nothing closes it, so that it may have been cut short."""
    ends_in_quotes = False
    """Whether that row's last cell is quoted."""

    @abstractmethod
    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        """Each row's cells at these positions of the header. Blank rows are left out."""

    def size(self) -> int | None:
        """About how many rows there are, where that is known."""
        return None

    def values(self, position: int) -> Iterator[object]:
        """One column's filled cells."""
        for _, cells in self.rows([position]):
            if not isinstance(cells, SkippedRowError) and not is_blank(cells[0]):
                yield cells[0]


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or cell != cell  # NaN is how frames leave a cell empty
