"""Reviews and deletions as every store keeps them."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import Self

import orjson

from rgnn.review import EPOCH, LAST_DATE, UNDATED, Review, Side, microseconds

Owner = tuple[Side, str]
Pair = tuple[str, str]
"""A user and an item."""

NEVER = UNDATED - 1
FOREVER = microseconds(LAST_DATE)

DIGEST_SIZE = 8
DIGESTS_SIZE = 8 * DIGEST_SIZE
"""A deletion remembers what a review's last eight versions said, to refuse their retries."""


def now() -> int:
    return microseconds(datetime.now(UTC))


def name_of(owner: Owner) -> str:
    """One name for an id and its side, as in `u:ann`."""
    return f"{owner[0][0]}:{owner[1]}"


def owner_of(name: str) -> Owner:
    return "user" if name[0] == "u" else "item", name[2:]


def marker(*names: str) -> bytes:
    """What stands for a deleted pair, user or item."""
    return blake2b("\0".join(names).encode(), digest_size=16).digest()


def pair_marker(user: str, item: str) -> bytes:
    return marker("review", user, item)


def encode(review: Review) -> bytes:
    """All of a review but its pair, which is in the key."""
    dates = [date and microseconds(date) for date in (review.time, review.updated)]
    return orjson.dumps([*_content(review), *dates])


def decode(user: str, item: str, body: bytes) -> Review:
    rating, title, text, lang, id_, time, updated = orjson.loads(body)
    return Review(user, item, rating, title, text, _date(time), _date(updated), lang, id_)


def _content(review: Review) -> list[object]:
    return [float(review.rating), review.title, review.text, review.lang, review.id]


def _date(micros: int | None) -> datetime | None:
    return None if micros is None else EPOCH + timedelta(0, 0, micros)


@dataclass(frozen=True, slots=True)
class Write:
    """A review on its way into a store."""

    user: str
    item: str
    rating: float
    written: int
    edited: int
    body: bytes
    digest: bytes
    """Of what the review says, without its dates."""
    stamped: bool
    """The date is only that of its arrival, so a retry is known by its digest."""

    @classmethod
    def of(cls, review: Review, *, stamped: bool = False) -> Self:
        user, item = review.user, review.item
        said = orjson.dumps([user, item, *_content(review)])
        digest = blake2b(said, digest_size=DIGEST_SIZE).digest()
        dates = review.written, review.edited
        return cls(user, item, review.rating, *dates, encode(review), digest, stamped)


@dataclass(frozen=True, slots=True)
class Removal:
    """The deletion of one pair's review."""

    user: str
    item: str
    date: int | None
    """The marker refuses versions up to this date, and retries of those removed. It is left even
    where there is no review, since a deletion can overtake one. None leaves no marker."""
    spare: tuple[int, int] = (NEVER, NEVER)
    """A review edited after the first of these dates, and no later than the second, stays."""
