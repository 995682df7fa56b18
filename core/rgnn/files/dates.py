"""Dates as exports write them. One without a time zone is in UTC."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import cached_property, lru_cache

from rgnn.files.options import DateOrder
from rgnn.files.refusals import UnusableFileError, quoted
from rgnn.files.tables.table import Cause, SkippedRowError, Table, is_blank, unusable
from rgnn.review import EPOCH, LAST_DATE

_LONGEST = 100
_NONE = {"0", "-", "null", "none", "nan", "nat", "na", "n/a", "\\n"}
_NONE |= {"0000-00-00", "0000-00-00 00:00:00"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_YEAR_FIRST = re.compile(r"\d{4}-\d\d-\d\d")
_EAST_ASIAN = re.compile(r"^(\d{4}|\d\d(?=[年년])) ?[年년.] ?(\d\d?) ?[月월.] ?(\d\d?)[日일.]?")
_DAY_AND_MONTH = re.compile(
    r"(?<![\d:./-])(\d\d?)(?:[./-] ?| )(\d\d?)(?:[./,-] ?| )(\d{4}|\d\d)(?![\d:])\.?"
)
_SHORT_AND_NAMED = re.compile(r"\d\d[-./ ][A-Za-z]{3}[-./ ]\d\d(?![\d:])")
# "GMT+2" is read as +2, as browsers mean it; dateutil would follow POSIX and flip the sign.
_DECORATION = re.compile(r"^Reviewed .* on | ?\([A-Za-z ]+\)$| ?(?:GMT|UTC)(?=[+-]\d)| UTC$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"AEST": 10, "AEDT": 11}
_EITHER_END = (
    "its dates, such as {}, could start or end with the year; "
    "add --dates year-first, --dates day-first or --dates month-first"
)


class DateReader:
    """Reads one table's dates. Whether 02/04 is day-first is settled by the whole table."""

    def __init__(self, table: Table, positions: Sequence[int], order: DateOrder | None) -> None:
        self._table = table
        self._positions = positions
        self._stated = order

    def read(self, cell: object) -> datetime | None:
        if is_blank(cell):
            return None
        try:
            moment = self._interpret(cell)
            if moment is None:
                return None
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, ArithmeticError):
            raise unusable(Cause.BAD_DATE, cell) from None
        if not EPOCH <= moment < LAST_DATE:
            raise SkippedRowError(Cause.BAD_DATE, f"{quoted(cell)} is not within 1970-2199")
        return moment

    def _interpret(self, cell: object) -> datetime | None:
        if isinstance(cell, datetime):
            return cell
        if isinstance(cell, date):
            return datetime(cell.year, cell.month, cell.day, tzinfo=UTC)
        text = str(cell).strip()
        if len(text) > _LONGEST:
            raise ValueError(text)
        if text[4:5] == "-":
            try:
                return datetime.fromisoformat(text.removesuffix(" UTC"))
            except ValueError:
                pass
        if text.lower() in _NONE:
            return None
        if _NUMBER.fullmatch(text):
            return _from_number(Decimal(text.replace(",", ".")))
        text = _EAST_ASIAN.sub(lambda m: _iso(*m.groups()), _DECORATION.sub("", text))
        text = _DAY_AND_MONTH.sub(self._reordered, text, count=1)
        moment = _from_text(text, year_first=self._stated == "year-first")
        if not self._stated and _SHORT_AND_NAMED.match(text) and _is_to_come(moment.year):
            raise UnusableFileError(self._table.name, _EITHER_END.format(quoted(text)))
        return moment

    def _reordered(self, match: re.Match[str]) -> str:
        first, middle, last = match.groups()
        if self._stated == "year-first" and len(last) == 2:
            return _iso(first, middle, last)
        if (first != middle or len(last) == 2) and self._order == "month-first":
            return _iso(last, first, middle)
        return _iso(last, middle, first)

    def _matches(self) -> Iterator[tuple[int, re.Match[str]]]:
        for line, cells in self._table.sound_rows(self._positions):
            for cell in cells:
                if isinstance(cell, str) and (match := _DAY_AND_MONTH.search(cell[:_LONGEST])):
                    yield line, match

    @cached_property
    def _order(self) -> DateOrder | None:
        first: dict[str, str] = {}
        short: dict[tuple[int, ...], str] = {}
        for line, match in self._matches():
            if len(match[3]) == 2 and int(match[2]):
                short.setdefault(tuple(map(int, match.groups())), match[0])
            if (order := _order_of(int(match[1]), int(match[2]))) and order not in first:
                first[order] = f"{quoted(match.string)} at {self._table.unit} {line:,}"
        day, month = first.get("day-first"), first.get("month-first")
        if self._stated == "year-first":
            problem = "some of its dates end with the year, but --dates says year-first"
        elif not self._stated and _may_be_year_first(short):
            problem = _EITHER_END.format(quoted(next(iter(short.values()))))
        elif day and month:
            problem = f"mixes day-first dates ({day}) with month-first ({month}); use one order"
        elif self._stated and (other := month if self._stated == "day-first" else day):
            problem = f"{other} is not {self._stated}, as --dates says"
        elif self._stated or day or month or not first:
            return self._stated or ("day-first" if day else "month-first")
        else:
            problem = (
                f"its dates, such as {first['either']}, could be day-first or month-first; "
                "add --dates day-first or --dates month-first"
            )
        raise UnusableFileError(self._table.name, problem)


def _full_year(year: int) -> int:
    return year + (1900 if year >= 70 else 2000)


def _is_to_come(year: int) -> bool:
    return year > datetime.now(UTC).year


def _iso(year: str, month: str, day: str) -> str:
    return f"{_full_year(int(year)) if len(year) < 4 else year}-{month:0>2}-{day:0>2}"


def _may_be_year_first(dates: dict[tuple[int, ...], str]) -> bool:
    """Whether dates such as 14.11.29, by their three numbers, may well start with the year.

    They may if they have dashes, as ISO dates do, if none starts with a day, or if the first
    numbers make likelier years than the last: years that have come, and that lie closer together.
    """
    if not dates or any(month > 12 or not 1 <= day <= 31 for _, month, day in dates):
        return False
    firsts, lasts = ([_full_year(numbers[n]) for numbers in dates] for n in (0, 2))
    closer = max(firsts) - min(firsts) < max(lasts) - min(lasts)
    no_day = not any(1 <= first <= 31 for first, _, _ in dates)
    return closer or no_day or _is_to_come(max(lasts)) or "-" in next(iter(dates.values()))


def _order_of(first: int, second: int) -> str | None:
    if first == second or not 1 <= min(first, second) <= 12 or max(first, second) > 31:
        return None
    return "day-first" if first > 12 else "month-first" if second > 12 else "either"


def _from_number(number: Decimal) -> datetime:
    """Each kind of number has its own range of sizes, for any date on which reviews are written."""
    if 25_569 <= number < 110_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    digits = str(int(number))
    if len(digits) in (8, 14) and digits.startswith(("19", "20", "21")):
        return datetime.strptime(f"{digits:0<14}Z", "%Y%m%d%H%M%S%z")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 10**11:
            return EPOCH + timedelta(microseconds=int(number * 10**6 / per_second))
    raise ValueError(number)


@lru_cache(maxsize=4096)
def _from_text(text: str, year_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil import parser

    if _YEAR_FIRST.match(text):
        date.fromisoformat(text[:10])  # dateutil would swap an impossible month with the day.
        return parser.parse(text, tzinfos=_zone)
    # dateutil fills what is missing from the default, so only a whole date is the same under two.
    one, other = (
        parser.parse(text, default=datetime(year, n, n), yearfirst=year_first, tzinfos=_zone)  # noqa: DTZ001
        for year, n in ((2000, 1), (2004, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> timezone:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONES:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONES[name or "UTC"]))
