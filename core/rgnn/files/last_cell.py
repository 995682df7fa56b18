"""Telling a last cell that was cut short from one that only lacks a line break after it."""

import re
from collections.abc import Collection

from rgnn.files.names import status_word
from rgnn.files.refusals import UnusableFileError, quoted, unclosed
from rgnn.files.tables.table import Cause, SkippedRowError, Table

# In a whole file of n rows, the odd one out comes last about once in n times.
_TELLING_ROWS = 20
_TELLING_DATES = 3  # Programs write every date alike, so fewer rows are enough.
DATES = ("time", "updated")
_WORDS = ("status", "type", "available")


class LastCell:
    """The cell in which a file ends, with no line break to show that it is whole."""

    def __init__(
        self,
        table: Table,
        field: str,
        text: str,
        skip: SkippedRowError | None,
        statuses: Collection[str] = (),
    ) -> None:
        """Raise UnusableFileError if the cells above it already show that it is cut."""
        self._table, self.field, self.text = table, field, text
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
        cause = skip and skip.cause
        if field in _WORDS:
            doubtful = cause is Cause.UNKNOWN_STATUS or len(own) == 1  # "t" may have been "trash".
            is_cut = longer or (doubtful and any(extends(word, own) for word in statuses))
        elif field in DATES and own:
            is_cut = cause is Cause.BAD_DATE or (longer and above >= _TELLING_DATES)
        else:
            is_cut = longer and above >= _TELLING_ROWS
        if self.is_odd and is_cut:
            raise self.refusal("in other rows" if longer else "that belongs there")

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
    if field in DATES:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", text[:100]))
    if field in _WORDS:
        return status_word(text[:100])
    if field in ("rating", "lang"):
        return text
    _, at, domain = text.partition("@")
    return f"{at}{domain}" if at else "9" * len(text)


def extends(whole: str, start: str, or_equals: bool = False) -> bool:
    return whole.startswith(start) and (or_equals or bool(whole[len(start) :].strip()))
