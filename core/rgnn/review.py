"""The review: the one record that cannot be recomputed."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from rgnn.errors import InvalidInputError

Side = Literal["user", "item"]
SIDES: tuple[Side, Side] = ("user", "item")

MAX_ID_LENGTH = 512
MAX_TITLE_LENGTH = 2_000
MAX_TEXT_LENGTH = 100_000
MAX_LANG_LENGTH = 35

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LAST_DATE = datetime(2200, 1, 1, tzinfo=UTC)  # microseconds still fit a double, as Redis keeps them
UNDATED = -1

_MICROSECOND = timedelta(microseconds=1)
_SURROGATE = re.compile("[\ud800-\udfff]")


def other(side: Side) -> Side:
    return "item" if side == "user" else "user"


def check_text(field: str, value: str, limit: int) -> None:
    if len(value) > limit:
        raise InvalidInputError(field, f"has {len(value):,} characters; the limit is {limit:,}")
    if "\0" in value or (not value.isascii() and _SURROGATE.search(value)):
        raise InvalidInputError(field, "holds a NUL byte or a lone surrogate; remove it")


def check_id(field: str, value: str) -> None:
    if not value.strip():
        raise InvalidInputError(field, "is empty; give an id")
    check_text(field, value, MAX_ID_LENGTH)


def check_count(field: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        raise InvalidInputError(field, f"is {count}; give a number from {least} to {most:,}")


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
        check_id("user", self.user)
        check_id("item", self.item)
        if not math.isfinite(self.rating):
            raise InvalidInputError("rating", "must be a finite number")
        check_text("title", self.title, MAX_TITLE_LENGTH)
        check_text("text", self.text, MAX_TEXT_LENGTH)
        check_text("lang", self.lang or "", MAX_LANG_LENGTH)
        check_text("id", self.id or "", MAX_ID_LENGTH)
        for field, date in (("time", self.time), ("updated", self.updated)):
            if date is not None and date.tzinfo is None:
                raise InvalidInputError(field, "has no time zone; give one, such as UTC")
            if date is not None and not EPOCH <= date < LAST_DATE:
                raise InvalidInputError(field, "must lie between the years 1970 and 2199")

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


def microseconds(date: datetime | None) -> int:
    return UNDATED if date is None else (date - EPOCH) // _MICROSECOND


def newest_first(reviews: Iterable[Review]) -> list[Review]:
    """The order of a history, the same in training and in every store."""
    return sorted(reviews, key=lambda r: (r.written, r.user, r.item), reverse=True)
