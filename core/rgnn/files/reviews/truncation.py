"""Telling a last cell that was cut short from one that only lacks a line break after it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta

from rgnn.batches import batched
from rgnn.files.names import GUEST_PREFIX, status_word
from rgnn.files.refusals import UnusableFileError, quoted, unclosed
from rgnn.files.reviews.moderation import STATUSES
from rgnn.files.reviews.rows import Outcome
from rgnn.files.tables.table import Cause, Table
from rgnn.review import Review, Side

Stored = Callable[[Sequence[tuple[str, str]]], Sequence[Review | None]]
"""The stored review of each (user, item)."""
Counterparts = Callable[[Side, str], Iterable[str]]
"""The items that a user has reviewed, or the users who have reviewed an item."""

# In a whole file of n rows, the odd one out comes last about once in n times.
_TELLING_ROWS = 20
_TELLING_DATES = 3  # Programs write every date alike, so fewer rows are enough.
_DATES = ("time", "updated")
_LARGEST_OFFSET = timedelta(hours=14)  # A date can move this far when it loses its time zone.
_BATCH = 500


class LastCell:
    """The cell in which a file ends, with no line break to show that it is whole."""

    def __init__(self, table: Table, field: str, text: str, outcome: Outcome) -> None:
        """Raise UnusableFileError if the cells above it already show that it is cut."""
        self._table, self.field, self.text, self.change = table, field, text, outcome.change
        self.pair = min(outcome.pairs, default=None)
        self.in_quotes = table.ends_in_quotes
        """A quoted cell is whole, unless its closing quote is the first half of a doubled one."""
        own = _shape(field, text)
        alike = longer = above = 0
        for line, [cell] in () if self.in_quotes else table.sound_rows([len(table.header) - 1]):
            if line != table.unclosed_line:
                other = _shape(field, str(cell))
                above, longer = above + 1, longer + other.startswith(own)
                if alike := other == own:
                    break
        self.is_odd = not self.in_quotes and not alike
        """No other row has a cell like it in this column."""
        cause = outcome.skip and outcome.skip.cause
        if field == "status":
            doubtful = cause is Cause.UNKNOWN_STATUS or len(own) == 1  # "t" may have been "trash".
            is_cut = longer or (doubtful and any(_extends(word, own) for word in STATUSES))
        elif field in _DATES and own:
            is_cut = cause is Cause.BAD_DATE or (longer and above >= _TELLING_DATES)
        else:
            is_cut = longer and above >= _TELLING_ROWS
        if self.is_odd and is_cut:
            raise self.refusal("in other rows" if longer else "that belongs there")

    def is_start_of(self, whole: Review) -> bool:
        """Whether this could be the start of what that review has in the same field."""
        if self.field == "status":
            return False
        value, text = getattr(whole, self.field), self.text.strip()
        if self.field in ("title", "text"):
            return _extends(value, f'{self.text}"' if self.in_quotes else self.text, self.in_quotes)
        if self.in_quotes or value is None:
            return False
        if self.field == "rating":
            if not isinstance(self.change, Review):
                return not self.change and self.is_odd
            in_digits = _extends(f"{value:g}", text.replace(",", "."))
            return in_digits or (text[0] in "★⭐" and self.is_odd and self.change.rating < value)
        if self.field in _DATES:
            date = getattr(self.change, self.field, None)
            moved = not date or (date != value and date < value + _LARGEST_OFFSET)
            return not text or (self.is_odd and moved)
        return _extends(value, text)

    def originals(self, stored: Stored, counterparts: Counterparts) -> Iterator[Review]:
        """The stored reviews that this row is a copy of, if the cut has changed its pair."""
        if not self.change or self.field == "status":
            return
        user, item = self.change.user, self.change.item
        start = self.text.strip()
        pairs: Iterator[tuple[str, str]] = iter(())
        if self.field == "item":
            pairs = ((user, i) for i in counterparts("user", user) if i.startswith(start))
        elif self.field == "user" or user.startswith(GUEST_PREFIX):
            start = start if self.field == "user" else GUEST_PREFIX
            pairs = ((u, item) for u in counterparts("item", item) if u.startswith(start))
        same = {"rating", "title", "text", "time", "id"} - {self.field}
        for batch in batched(pairs, _BATCH):
            for review in filter(None, stored(batch)):
                values = ((getattr(review, field), field) for field in same)
                if all(getattr(self.change, field, value) == value for value, field in values):
                    yield review

    def refusal(self, whose: str) -> UnusableFileError:
        ending = quoted(self.text if len(self.text) <= 30 else f"…{self.text[-30:]}")
        evidence = f"ends in {ending}" if self.text else "ends in an empty cell"
        line = self._table.unclosed_line or 0
        return unclosed(self._table.name, line, f"{evidence}, short of the {self.field} {whose}")


def _shape(field: str, cell: str) -> str:
    """What whole cells of a field have in common. A cut cell's shape is the start of one."""
    text = cell.strip()
    if field in ("title", "text"):
        return "words" if text else ""
    if field in _DATES:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", text[:100]))
    if field == "status":
        return status_word(text[:100])
    if field in ("rating", "lang"):
        return text
    _, at, domain = text.partition("@")
    return f"{at}{domain}" if at else "9" * len(text)


def _extends(whole: str, start: str, or_equals: bool = False) -> bool:
    return whole.startswith(start) and (or_equals or bool(whole[len(start) :].strip()))
