"""Remarks: what each review says of each aspect, in the few bytes that profiles are made from."""

import threading
from collections.abc import Sequence
from typing import Self

import numpy as np
import xxhash
from cachetools import FIFOCache

from rgnn.arrays import Array, rows_of, starts_of
from rgnn.model.ratings import Histories
from rgnn.opinions.opinions import Opinions
from rgnn.opinions.reader import OpinionReader
from rgnn.review import Review
from rgnn.runs import Runs
from rgnn.text.analysis import Analysis
from rgnn.text.tokens import TokenTable

REMARK = np.dtype(
    [("aspect", "u2"), ("mentions", "u1"), ("tone", "i1"), ("weight", "f4"), ("merit", "f4")]
)
"""It ends with the fields of the review's vote, or with zeros where the review casts none."""

_CACHED_REVIEWS = 60_000


class Remarks(Runs):
    """Each review has a row of REMARK for each of its aspects."""

    @classmethod
    def read(cls, reader: OpinionReader, tokens: TokenTable, ratings: Array) -> Self:
        parts = [cls.from_bytes([], REMARK)]
        for first, block in tokens.blocks():  # A whole shop's opinions would take much more room.
            opinions = reader.opinions(reader.parse(block), ratings[first:])
            parts.append(cls.condensed(opinions, opinions.votes(), len(block)))
        return cls.joined(parts)

    @classmethod
    def condensed(cls, opinions: Opinions, votes: Opinions, reviews: int) -> Self:
        mentioned, voted = (o.review.astype(np.int64) << 16 | o.aspect for o in (opinions, votes))
        mentioned, mentions = np.unique(mentioned, return_counts=True)
        rows, places = np.zeros(len(mentioned), REMARK), mentioned.searchsorted(voted)
        rows["aspect"], rows["mentions"] = mentioned & 0xFFFF, mentions.clip(max=0xFF)
        for field in ("tone", "weight", "merit"):
            rows[field][places] = getattr(votes, field)
        return cls(starts_of(np.bincount(mentioned >> 16, minlength=reviews)), rows)

    def of(self, histories: Histories) -> tuple[Array, Array]:
        """The rows of these histories' reviews, and the entry that each belongs to."""
        rows, entry = rows_of(self.starts, histories.reviews)
        return self.rows.take(rows), entry


class RemarkCache:
    """Each write needs the remarks of the reviews that are not packed, of which only one is new.

    It finds a review by a hash, and holds no text and no id.
    """

    def __init__(self, reader: OpinionReader) -> None:
        self._reader = reader
        self._recent = FIFOCache[int, bytes](_CACHED_REVIEWS)
        self._lock = threading.Lock()

    def __call__(self, reviews: Sequence[Review], analyses: Sequence[Analysis]) -> Remarks:
        said = (f"{r.rating}\0{r.lang}\0{r.title}\0{r.text}".encode() for r in reviews)
        keys = list(map(xxhash.xxh3_128_intdigest, said))
        with self._lock:
            found = {key: self._recent[key] for key in keys if key in self._recent}
        if unread := {key: k for k, key in enumerate(keys) if key not in found}:
            own = [analyses[k] for k in unread.values()]
            tokens = TokenTable.of([one.tokens for one in own], [one.opens for one in own])
            ratings = np.array([reviews[k].rating for k in unread.values()], np.float64)
            read = Remarks.read(self._reader, tokens, ratings)
            fresh = dict(zip(unread, read.to_bytes(), strict=True))
            found |= fresh
            with self._lock:
                self._recent.update(fresh)
        return Remarks.from_bytes([found[key] for key in keys], REMARK)
