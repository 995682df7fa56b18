"""Ids and texts from cells of any type."""

import re
from decimal import Decimal
from functools import cached_property

from rgnn.errors import InvalidInputError
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank, unusable
from rgnn.review import as_id

NO_ID = frozenset({"null", "\\n", "n/a", "#n/a", "-", "--", "undefined", "yotpo_site_reviews"})
"""What other programs write in place of an id, in lower case."""

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d{1,15})?E\+\d\d|\d\.\d{1,16}e\+\d\d")
_WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9]\d*))([.,]00?)")
_GAPS = NO_ID | {"nan", "na", "<na>", "none", "guest", "anonymous", "unknown"}
"""What fills the gaps in a column of floats, in lower case."""
_EXACT_DIGITS = 15  # A spreadsheet, or a float, keeps no more digits of a number.
_GUARDED = re.compile(r'="([^"]*)"')  # Exports write this so that a spreadsheet keeps the zeros.


def to_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        raise SkippedRowError(Cause.INVALID, "a list or an object where text belongs")
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell)


def checked_id(field: str, text: str) -> str:
    try:
        return as_id(field, text)
    except InvalidInputError as error:
        raise SkippedRowError(Cause.INVALID, str(error)) from None


def is_rounded(text: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(text))


class IdReader:
    """Reads one column's ids. With `verbatim`, an id that looks like a float stays as it is."""

    def __init__(self, table: Table, position: int, verbatim: bool) -> None:
        self._table = table
        self._position = position
        self._verbatim = verbatim

    def read(self, cell: object) -> str:
        """The id as text, or "" for none. One that has lost digits would merge strangers."""
        hand_edited = self._table.hand_edited
        if not isinstance(cell, str):
            long = isinstance(cell, int | float) and abs(cell) >= 10**_EXACT_DIGITS
            if long and (hand_edited or isinstance(cell, float)):
                raise unusable(Cause.ROUNDED_ID, cell)
            whole = isinstance(cell, Decimal) and cell.is_finite() and cell == int(cell)
            return f"{cell:.0f}" if whole else to_text(cell)
        text = cell.strip()
        if not self._verbatim:
            number = _WHOLE_FLOAT.fullmatch(text)
            if (number or text.lower() in _GAPS) and self._holds_floats:
                return self.read(float(number[1])) if number else ""
        if hand_edited and is_rounded(text):
            raise unusable(Cause.ROUNDED_ID, cell)
        if hand_edited and (guarded := _GUARDED.fullmatch(text)):
            return guarded[1]
        return text if hand_edited or not text else cell

    @cached_property
    def _holds_floats(self) -> bool:
        """pandas writes every id as in 1.0 once one is missing. Beside 1.10, 1.0 is a name."""
        endings = set()
        for cell in self._table.values(self._position):
            if number := _WHOLE_FLOAT.fullmatch(text := str(cell).strip()):
                endings.add(number[2])
            elif not is_rounded(text) and text.lower() not in _GAPS:
                return False
        return len(endings) == 1
