"""Reviews and deletions as every store keeps them. Dates are microseconds since 1970."""

import struct
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import NamedTuple

import orjson

from rgnn.review import EPOCH, LAST_DATE, UNDATED, Review, Side, microseconds

Owner = tuple[Side, str]
Pair = tuple[str, str]
"""A user and an item."""

NEVER = UNDATED - 1
FOREVER = microseconds(LAST_DATE)
MINUTE = 60_000_000
DAY = 24 * 60 * MINUTE

DIGEST_SIZE = 8
DIGESTS_SIZE = 16 * DIGEST_SIZE
"""This holds what a review's last eight versions said, a few of its dates, and its id."""

_MARKER_DATES = struct.Struct(">dd")


def now() -> int:
    """The time by this machine's clock. Whatever is stored is dated by `Store.now`."""
    return microseconds(datetime.now(UTC))


def date_of(micros: int) -> datetime:
    return EPOCH + timedelta(0, 0, micros)


def name_of(owner: Owner) -> str:
    """One name for an id and its side, as in `u:ann`."""
    return f"{owner[0][0]}:{owner[1]}"


def owner_of(name: str) -> Owner:
    return "user" if name[0] == "u" else "item", name[2:]


def pair_of(owner: Owner, counterpart: str) -> Pair:
    side, id_ = owner
    return (id_, counterpart) if side == "user" else (counterpart, id_)


def is_address(user: str) -> bool:
    return "@" in user[1:-1]


def folded(user: str) -> str:
    """An e-mail address in lower case, letter for letter. Any other id stays as it is."""
    if not is_address(user):
        return user
    return user.lower() if user.isascii() else "".join(letter.lower()[0] for letter in user)


def spellings(user: str) -> list[str]:
    """The ids whose deletions hold for this user's reviews."""
    return list(dict.fromkeys((user, folded(user))))


def marker_name(*names: str) -> bytes:
    """The hash that stands for a deleted pair, user or item."""
    return blake2b("\0".join(names).encode(), digest_size=16).digest()


def pair_marker_name(user: str, item: str) -> bytes:
    return marker_name("review", user, item)


def encode(review: Review) -> bytes:
    """All of a review but its pair, which is in the key."""
    return orjson.dumps([*_content(review), _micros(review.time), _micros(review.updated)])


def decode(user: str, item: str, body: bytes) -> Review:
    rating, title, text, lang, id_, time, updated = orjson.loads(body)
    return Review(user, item, rating, title, text, _date(time), _date(updated), lang, id_)


def digest(*values: object) -> bytes:
    return blake2b(orjson.dumps(values), digest_size=DIGEST_SIZE).digest()


def content_digest(review: Review) -> bytes:
    """The digest of what a review says, without its dates."""
    return digest(review.user, review.item, *_content(review))


def _content(review: Review) -> list[object]:
    return [float(review.rating), review.title, review.text, review.lang, review.id]


def _micros(date: datetime | None) -> int | None:
    return None if date is None else microseconds(date)


def _date(micros: int | None) -> datetime | None:
    return None if micros is None else date_of(micros)


@dataclass(frozen=True, slots=True)
class Record:
    """A pair's review, with what the store remembers of how it came to be."""

    review: Review
    as_of: int
    """When this version was current: a post's arrival, or a row's date unless that lay ahead."""
    digests: bytes
    """The digest of this version's content, followed by those of earlier versions."""
    hidden_until: int | None = None
    """While it is hidden, a version of this date or later shows it again."""

    @property
    def shown(self) -> bool:
        return self.hidden_until is None

    def is_misdated(self, now: int) -> bool:
        """Whether the review's date lay ahead when it arrived."""
        return self.review.edited > min(self.as_of, now)

    def is_newer(self, date: int, now: int) -> bool:
        """Whether this version dates from after then. A date that lies ahead shows nothing."""
        return date < self.as_of <= now

    def says(self, other: Review) -> bool:
        """Whether it has the same rating and words. A webhook and an export differ in the rest."""
        own = self.review
        return (own.rating, own.title, own.text) == (other.rating, other.title, other.text)


class Marker(NamedTuple):
    """What a deletion leaves behind."""

    date: int = NEVER
    edited: int = NEVER
    """The date of the last version that it removed."""
    digests: bytes = b""

    @classmethod
    def unpack(cls, packed: bytes) -> "Marker":
        date, edited = _MARKER_DATES.unpack_from(packed)
        return cls(int(date), int(edited), packed[_MARKER_DATES.size :])

    def pack(self) -> bytes:
        return _MARKER_DATES.pack(self.date, self.edited) + self.digests

    def merged(self, other: "Marker") -> "Marker":
        both = self.digests + other.digests
        each = dict.fromkeys(both[k : k + DIGEST_SIZE] for k in range(0, len(both), DIGEST_SIZE))
        dates = max(self.date, other.date), max(self.edited, other.edited)
        return Marker(*dates, b"".join(each)[:DIGESTS_SIZE])

    def redated(self, now: int) -> "Marker":
        """A deletion cannot lie ahead: one that does was dated by a fast clock.

        Its true date is lost. Going back by as much, up to a day, lets in the reviews that are now
        on their way, and the digests still refuse the ones that it removed.
        """
        lead = self.date - now
        return self._replace(date=now - min(lead, DAY)) if lead > MINUTE else self


NO_MARKER = Marker()


class State(NamedTuple):
    """All that decides what a change does to one pair."""

    record: Record | None
    marker: Marker
    """What the pair's own deletions left."""
    erased: int
    """When its user or its item was last erased."""
