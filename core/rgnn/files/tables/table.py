"""What every format is reduced to: a header, and rows that can be read more than once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from rgnn.files.refusals import quoted

MAX_NESTING = 3
"""How deep nested objects are flattened into columns such as `reviewer.email`."""
_SAMPLED_VALUES = 200


class Cause(StrEnum):
    """Why a row is skipped."""

    SPAM = "marked as spam"
    UNPUBLISHED = "unpublished"
    UNKNOWN_STATUS = "unknown status"
    NESTED = "nested reviews"
    REPLY = "a reply or question"
    NO_ITEM = "no item"
    TAKEN_BACK = "cancelled, refunded or unpaid"
    OTHER_EVENT = "another type of event"
    NO_USER = "no user"
    NO_PRODUCT = "a variant of a product that is not in the file"
    BAD_PRICE = "unreadable price"
    BAD_AVAILABILITY = "unknown availability"
    NO_RATING = "no rating"
    BAD_RATING = "rating is not a number"
    OFF_SCALE = "rating outside the scale"
    BAD_DATE = "unreadable date"
    ROUNDED_ID = "id rounded by a spreadsheet"
    INVALID = "invalid field"
    MALFORMED = "malformed row"


@dataclass(eq=False)
class SkippedRowError(Exception):
    cause: Cause
    detail: str = ""
    values: Mapping[str, str] = field(default_factory=dict)
    """The cells that explain the cause, by their column."""
    candidates: Sequence[Sequence[object]] = ()
    """The ways to split a malformed row into cells, which may still say whose row it is."""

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
    size: int | None = None
    """About how many rows there are, where that is known."""
    separator: str | None = None
    unit = "line"
    """What a row's number counts."""
    hand_edited = False
    """Whether people type in this format, so that spaces around an id are accidents."""
    unclosed_line: int | None = None
    """The last row's line if nothing closes it, so that it may have been cut short."""
    ends_in_quotes = False
    """Whether that row's last cell is quoted."""
    absent: object = None
    """What stands for a key that a record lacks, for a reader that tells it from a null."""

    @abstractmethod
    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        """Each row's cells at these positions of the header. Blank rows are left out."""

    def sound_rows(self, positions: Sequence[int]) -> Iterator[tuple[int, Sequence[object]]]:
        """As `rows`, without the malformed ones."""
        return ((n, row) for n, row in self.rows(positions) if not isinstance(row, SkippedRowError))

    def values(self, position: int) -> Iterator[object]:
        """One column's filled cells."""
        return (cell for _, [cell] in self.sound_rows([position]) if not is_blank(cell))

    def mostly(self, position: int, test: Callable[[str], object]) -> bool:
        """Whether most of a column's first filled cells pass the test."""
        values = [str(value).strip() for value in islice(self.values(position), _SAMPLED_VALUES)]
        return 2 * sum(bool(test(value)) for value in values) > len(values)


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or cell != cell  # Frames mark an empty cell with NaN.
