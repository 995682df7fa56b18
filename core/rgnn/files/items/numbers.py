"""Numbers and prices as people write them: 1,299.00, 1.299,00 €, CHF 1'299.-, 12.50 USD, 5.2%."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import NamedTuple

from rgnn.files.names import NO_VALUE
from rgnn.files.options import DecimalMark
from rgnn.files.refusals import UnusableFileError, quoted
from rgnn.files.tables.table import Table, is_blank

_LONGEST = 40
_GAPS = NO_VALUE | {"n/a", "#n/a", "na", "--", "?", "unknown"}
_CURRENCY = (
    r"[A-Z]{0,3}[$€£¥₹₩₽₺₪₫₴₱฿₦]|[A-Z]{3}|円|元"
    r"|(?i:eur|euros?|usd|kr|zł|kč|ft|lei|fr|rs|rp|руб)"
)
_NUMBER = re.compile(
    rf"(?P<minus>[-−])?(?:(?P<before>{_CURRENCY}|R|RM)\.? ?)?(?P<digits>[\d.,](?:[\d.,'’ ]*\d)?)"
    rf"(?P<exponent>[eE][+-]?\d\d?)?(?P<whole>[.,][-–]+)? ?(?:(?P<after>{_CURRENCY})\.?|%)?"
)
_GROUPED = r"(?:\d*|[1-9]\d{{0,2}}(?:[{0}'’ ]\d{{2,3}})*[{0}'’ ]\d{{3}})"
_FORMS = {
    "point": re.compile(_GROUPED.format(",") + r"(?:\.\d+)?"),
    "comma": re.compile(_GROUPED.format(".") + r"(?:,\d+)?"),
}
_THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
_CODE = re.compile(r"0\d+|\d{16,}")  # As a number, it would lose its zeros or its last digits.


class _Reading(NamedTuple):
    values: dict[str, float]
    """The number under each decimal mark that fits."""
    currency: str | None


def is_gap(cell: object) -> bool:
    return is_blank(cell) or (isinstance(cell, str) and cell.strip().lower() in _GAPS)


class NumberReader:
    """Reads one table's numbers. Whether 1.299 is over a thousand is settled by the others."""

    def __init__(
        self,
        table: Table,
        positions: Sequence[int],
        prices: Collection[int],
        stated: DecimalMark | None,
    ) -> None:
        self._table, self._prices, self._stated = table, prices, stated
        self._marks: dict[int, set[str]] = {position: set() for position in positions}
        balance: Counter[int] = Counter()
        codes = set()
        for _, cells in table.sound_rows(positions) if positions else ():
            for position, cell in zip(positions, cells, strict=True):
                if not is_gap(cell):
                    values = _read(cell, position in prices).values
                    balance[position] += 1 if values else -1
                    if len(values) == 1:
                        self._marks[position].update(values)
                    elif isinstance(cell, str) and _CODE.fullmatch(cell.strip()):
                        codes.add(position)
        self.numeric = {position for position, lead in balance.items() if lead > 0} - codes
        """The columns that mostly hold numbers."""
        self._all_marks = set[str]().union(*(self._marks[p] for p in self.numeric))

    def read(self, position: int, cell: object) -> float | None:
        """None if the cell holds no number."""
        values, currency = _read(cell, position in self._prices)
        if len(set(values.values())) < 2:
            return next(iter(values.values()), None)
        if self._stated:
            return values[self._stated]
        for marks in (self._marks[position], self._all_marks):
            if len(marks) == 1:
                return values[min(marks)]
        if currency:
            return (min if currency in _THREE_DECIMALS else max)(values.values())
        # A program writes a weight of 1.125 so, and no price.
        if "." in str(cell) and position not in self._prices and self._table.separator != ";":
            return values["point"]
        column = quoted(self._table.header[position].strip())
        raise UnusableFileError(
            self._table.name,
            f"{quoted(cell)} under {column} could be {values['point']:g} or {values['comma']:g}; "
            "add --decimal point or --decimal comma",
        )


def _read(cell: object, is_price: bool) -> _Reading:
    if isinstance(cell, str) and len(cell) <= _LONGEST:
        return _read_text(unicodedata.normalize("NFKC", cell).strip(), is_price)
    is_number = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
    number = float(str(cell)) if is_number else math.nan
    return _Reading(dict.fromkeys(_FORMS, number) if math.isfinite(number) else {}, None)


def _read_text(text: str, is_price: bool) -> _Reading:
    match = _NUMBER.fullmatch(text)
    currency = match and (match["before"] or match["after"])
    # Outside a price, letters around a number make a name or a unit, as in XPS 13 or 12 LBS.
    if not match or (currency and currency.isalpha() and not is_price):
        return _Reading({}, None)
    values = {}
    for mark, form in _FORMS.items():
        digits = re.sub(r"[^\d.]" if mark == "point" else r"[^\d,]", "", match["digits"])
        if form.fullmatch(match["digits"]) and not (
            match["exponent"] and digits != match["digits"]
        ):
            number = digits.replace(",", ".")
            value = float(number + (match["exponent"] or ""))
            values[mark] = -value if match["minus"] else value
    return _Reading(values, currency)
