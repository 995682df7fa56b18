"""A profile: all that a prediction needs of one user or item, under one model."""

import math
import struct
from collections.abc import Sequence
from functools import cache
from itertools import starmap
from typing import Any, NamedTuple, Self

import numpy as np

from rgnn.arrays import Array

Learned = dict[str, Array]
"""What training learned for one id. It lives in the store, and is erased with the id."""

PROFILE_KEYWORDS = 24

NOBODY = 0xFF


class Praise(NamedTuple):
    """An aspect that an item is praised for. The counts are of the reviewers in its window."""

    aspect: int
    praise: int
    complaints: int
    best: int  # It is the place among the profile's praisers of who says it best.
    second_best: int  # This may be NOBODY.


class Concern(NamedTuple):
    """An aspect that a user writes about."""

    aspect: int
    reviews: int  # how many of the window's reviews mention it
    score: float  # PGP's score for its node, or NaN where the graph has none


class Doubt(NamedTuple):
    """The part of an item's reviews that is not believed, as `rgnn.ranking.standing` judges."""

    reviews: float  # the sum of 1 - credence, which is less than the count of all reviews
    mean_rating: float


_ROWS = {Praise: struct.Struct("<HHHBB"), Concern: struct.Struct("<HHf")}
_ROW_SIZE = 8
# A profile starts with its reviews, bias, offset and reliability, and the sizes of its
# vector and topic.
_HEADER = struct.Struct("<IfffHH")
_SIZES = slice(16, _HEADER.size)
_FLOAT = np.dtype("<f4")
_TAIL = struct.Struct("<Bf")  # It ends with `_MARK` and the mean rating.
_MARK = 0xFF  # UTF-8 never holds this byte, so keywords cannot be mistaken for a tail
_MARK_BYTE, _MARK_PLACE = bytes([_MARK]), slice(-_TAIL.size, 1 - _TAIL.size)
# With this mark in its place, a user's tenure or an item's doubt stands before the tail.
_STANDING_MARK = b"\xfe"
_STANDING = struct.Struct("<ff")


class Profile(bytes):
    """rating = intercept + user.offset + item.offset + user.vector · item.vector

    It is the very bytes that the store keeps: the header, the vector, the keywords with a space
    between, any aspects, any standing, and a tail. So nothing is decoded on the way to a
    prediction, and `table` reads thousands at once.
    """

    __slots__ = ()

    @classmethod
    def of(
        cls,
        reviews: int,
        bias: float,
        offset: float,
        reliability: float,
        vector: Array,
        topic_size: int,
        keywords: Sequence[str],
        mean_rating: float | None = None,
        aspects: Sequence[Praise] | Sequence[Concern] = (),
        praisers: Sequence[str] = (),
    ) -> Self:
        header = _HEADER.pack(reviews, bias, offset, reliability, len(vector), topic_size)
        tail = _TAIL.pack(_MARK, math.nan if mean_rating is None else mean_rating)
        parts = [header, vector.astype(_FLOAT).tobytes(), " ".join(keywords).encode()]
        if aspects:
            rows = starmap(_ROWS[type(aspects[0])].pack, aspects)
            parts += bytes([_MARK, len(aspects)]), *rows, "\0".join(praisers).encode()
        return cls(b"".join([*parts, tail]))

    @property
    def reviews(self) -> int:
        """All stored reviews; 0 marks a cold start."""
        return int(_HEADER.unpack_from(self)[0])

    @property
    def bias(self) -> float:
        return float(_HEADER.unpack_from(self)[1])

    @property
    def offset(self) -> float:
        """The bias, and the FM's terms within this side."""
        return float(_HEADER.unpack_from(self)[2])

    @property
    def vector(self) -> Array:
        """This side of the FM's cross term, then `topic`."""
        return np.frombuffer(self, _FLOAT, _HEADER.unpack_from(self)[4], _HEADER.size)

    @property
    def topic(self) -> Array:
        """An item's unit topic vector, or a user's taste for topics."""
        return self.vector[-_HEADER.unpack_from(self)[5] :]

    @property
    def keywords(self) -> tuple[str, ...]:
        """By PGP score, best first."""
        words, _, _ = self[self._numbers_end : self._words_end].partition(_MARK_BYTE)
        return tuple(words.decode(errors="ignore").split())

    @property
    def mean_rating(self) -> float | None:
        """Of an item whose reviews all fit its window. Profiles of format 1 have none."""
        if self._words_end == len(self):
            return None
        mean = float(_TAIL.unpack_from(self, len(self) - _TAIL.size)[1])
        return None if math.isnan(mean) else mean

    @property
    def tenure(self) -> float | None:
        """Of a user: the days from their first review to their last, if the profile has them."""
        return self._standing()[0] if self._has_standing() else None

    @property
    def doubt(self) -> Doubt | None:
        """Of an item that has a burst."""
        return Doubt(*self._standing()) if self._has_standing() else None

    def extended(self, block: Array, topic_size: int) -> Self:
        """With these numbers at the end of its vector, of which the last are the topic."""
        *numbers, size, _ = _HEADER.unpack_from(self)
        header, end = _HEADER.pack(*numbers, size + len(block), topic_size), self._numbers_end
        parts = header, self[_HEADER.size : end], block.astype(_FLOAT).tobytes(), self[end:]
        return type(self)(b"".join(parts))

    def with_tenure(self, days: float) -> Self:
        return self._with_standing(b"", _STANDING.pack(days, 0))

    def with_doubt(self, doubt: Doubt, bias: float, cold: "Profile") -> Self:
        """`bias` is that of the believed reviews.

        The other numbers have read the burst too, so all but the topic become a `cold` item's.
        """
        reviews, _, _, *rest = _HEADER.unpack_from(self)
        header = _HEADER.pack(reviews, bias, cold.offset + bias, *rest)
        cross = cold.vector[: -len(cold.topic)]
        return self._with_standing(header + cross.tobytes(), _STANDING.pack(*doubt))

    @property
    def praised(self) -> list[Praise]:
        """Of an item, the chief first."""
        return list(starmap(Praise, _ROWS[Praise].iter_unpack(self._opinions()[0])))

    @property
    def concerns(self) -> list[Concern]:
        """Of a user, the most often mentioned first."""
        return list(starmap(Concern, _ROWS[Concern].iter_unpack(self._opinions()[0])))

    def praisers(self, found: Praise) -> list[str]:
        """The users whose reviews praise an aspect best. No answer may name them."""
        users = self._opinions()[1].decode(errors="ignore").split("\0")
        return [users[place] for place in (found.best, found.second_best) if place < len(users)]

    def alike(self, blobs: Sequence[bytes | None]) -> list["Profile | None"]:
        """These as profiles; None for one that is missing, cut short or of another shape."""
        sizes, end = self[_SIZES], self._numbers_end
        return [
            Profile(blob) if blob and len(blob) >= end and blob[_SIZES] == sizes else None
            for blob in blobs
        ]

    def _opinions(self) -> tuple[bytes, bytes]:
        mark = self.find(_MARK_BYTE, self._numbers_end, self._words_end)
        if mark < 0:
            return b"", b""
        end = mark + 2 + self[mark + 1] * _ROW_SIZE
        return self[mark + 2 : end], self[end : self._words_end]

    def _has_standing(self) -> bool:
        is_marked = self[_MARK_PLACE] == _STANDING_MARK
        return is_marked and len(self) >= self._numbers_end + _STANDING.size + _TAIL.size

    def _standing(self) -> tuple[float, ...]:
        return _STANDING.unpack_from(self, self._words_end)

    def _with_standing(self, start: bytes, standing: bytes) -> Self:
        """`start` takes the place of as many of the first bytes."""
        body, mean = self[len(start) : self._words_end], self[1 - _TAIL.size :]
        return type(self)(b"".join([start, body, standing, _STANDING_MARK, mean]))

    @property
    def _words_end(self) -> int:
        """Where the keywords and the aspects end."""
        end = len(self) - _TAIL.size * is_current(self) - _STANDING.size * self._has_standing()
        return end if end >= self._numbers_end else len(self)

    @property
    def _numbers_end(self) -> int:
        return _HEADER.size + int(_HEADER.unpack_from(self)[4]) * _FLOAT.itemsize


def is_current(blob: bytes | None) -> bool:
    """A profile of format 1 has no tail, and its keywords may hold parts of an address."""
    return blob is not None and blob[_MARK_PLACE] in (_MARK_BYTE, _STANDING_MARK)


def table(profiles: Sequence[Profile]) -> Array:
    """One record for each of one or more profiles of a model, with a field for each number.

    Its `reliability` is what the id's ratings weigh in its neighbours' profiles; 1 is usual.
    """
    record = _record(*_HEADER.unpack_from(profiles[0])[4:])
    return np.fromiter(profiles, f"S{record.itemsize}", len(profiles)).view(record)


@cache
def _record(size: int, topic_size: int) -> np.dtype[Any]:
    topic_start = _HEADER.size + (size - topic_size) * _FLOAT.itemsize
    return np.dtype(
        {
            "names": ["reviews", "bias", "offset", "reliability", "vector", "topic"],
            "formats": ["<u4", _FLOAT, _FLOAT, _FLOAT, (_FLOAT, size), (_FLOAT, topic_size)],
            "offsets": [0, 4, 8, 12, _HEADER.size, topic_start],
        }
    )
