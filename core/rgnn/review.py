"""The review, and the checks that every record's ids, texts and dates pass."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from numbers import Integral
from typing import Literal

from rgnn.errors import InvalidInputError

Id = str | int
"""As a caller may give one."""

Side = Literal["user", "item"]
SIDES: tuple[Side, Side] = ("user", "item")

MAX_ID_LENGTH = 512
MAX_TITLE_LENGTH = 2_000
MAX_TEXT_LENGTH = 100_000
MAX_LANG_LENGTH = 35

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LAST_DATE = datetime(2200, 1, 1, tzinfo=UTC)  # Redis keeps microseconds in a double.
UNDATED = -1

_MICROSECOND = timedelta(microseconds=1)
_SURROGATE = re.compile("[\ud800-\udfff]")


def other(side: Side) -> Side:
    return "item" if side == "user" else "user"


def check_text(field: str, value: str, limit: int) -> None:
    if not isinstance(value, str):
        raise InvalidInputError(field, f"must be text, not {type(value).__name__}")
    if len(value) > limit:
        raise InvalidInputError(field, f"has {len(value):,} characters; the limit is {limit:,}")
    if "\0" in value or (not value.isascii() and _SURROGATE.search(value)):
        raise InvalidInputError(field, "holds a NUL byte or a lone surrogate; remove it")


def check_id(field: str, value: str) -> None:
    check_text(field, value, MAX_ID_LENGTH)
    if not value.strip():
        raise InvalidInputError(field, "is empty; give an id")


def id_text(field: str, value: object) -> str:
    """An id is text, and a whole number means its digits."""
    if isinstance(value, str):
        return value
    # Past 2^53 a float has lost digits, and two ids could become one.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(value)
    raise InvalidInputError(field, "must be text or a whole number")


def as_id(field: str, value: object) -> str:
    check_id(field, text := id_text(field, value))
    return text


def as_ids(field: str, values: Iterable[Id]) -> list[str]:
    """As `as_id` on each. Every prediction passes here, so text is checked in a few passes."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InvalidInputError(field, "is one value; give a list of ids")
    ids = [value if type(value) is str else id_text(field, value) for value in values]
    if ids:
        check_id(field, max(ids, key=len))
        check_id(field, min(ids, key=str.strip))  # A blank id sorts first.
        check_text(field, "".join(ids), len(ids) * MAX_ID_LENGTH)
    return ids


def check_count(field: str, count: int, least: int, most: int) -> None:
    if not (isinstance(count, Integral) and least <= count <= most):
        raise InvalidInputError(field, f"is {count!r}; give a number from {least} to {most:,}")


def check_day(field: str, day: date | None) -> None:
    if not isinstance(day, date | None) or isinstance(day, datetime):
        raise InvalidInputError(field, f"must be a date, not {type(day).__name__}")


def check_date(field: str, time: datetime | None) -> None:
    if time is None:
        return
    if not isinstance(time, datetime):
        raise InvalidInputError(field, f"must be a datetime, not {type(time).__name__}")
    if time.tzinfo is None:
        raise InvalidInputError(field, "has no time zone; give one, such as UTC")
    if not EPOCH <= time < LAST_DATE:
        raise InvalidInputError(field, "must lie between the years 1970 and 2199")


@dataclass(frozen=True, slots=True)
class Review:
    """One user's review of one item. An instance is always valid, but for the shop's scale."""

    user: str
    item: str
    rating: float
    title: str = ""
    text: str = ""
    time: datetime | None = None
    updated: datetime | None = None
    lang: str | None = None
    id: str | None = None

    def __post_init__(self) -> None:
        if not (type(self.user) is type(self.item) is str and isinstance(self.id, str | None)):
            for field in ("user", "item") if self.id is None else ("user", "item", "id"):
                object.__setattr__(self, field, str(id_text(field, getattr(self, field))))
        check_id("user", self.user)
        check_id("item", self.item)
        if not (hasattr(self.rating, "__float__") and math.isfinite(self.rating)):
            raise InvalidInputError("rating", "must be a finite number")
        check_text("title", self.title, MAX_TITLE_LENGTH)
        check_text("text", self.text, MAX_TEXT_LENGTH)
        check_text("lang", self.lang or "", MAX_LANG_LENGTH)
        check_text("id", self.id or "", MAX_ID_LENGTH)
        check_date("time", self.time)
        check_date("updated", self.updated)

    def owner(self, side: Side) -> str:
        return self.user if side == "user" else self.item

    @property
    def written(self) -> int:
        """Its place in a history, in microseconds."""
        return microseconds(self.time or self.updated)

    @property
    def edited(self) -> int:
        """Which of two versions of a pair's review is the later, in microseconds."""
        return microseconds(self.updated or self.time)


def microseconds(time: datetime | None) -> int:
    return UNDATED if time is None else (time - EPOCH) // _MICROSECOND


def newest_first(reviews: Iterable[Review]) -> list[Review]:
    """The order of a history, the same in training and in every store."""
    return sorted(reviews, key=lambda r: (r.written, r.user, r.item), reverse=True)
