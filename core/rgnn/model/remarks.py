"""Remarks: what each review says of each aspect, in the few bytes that profiles are made from."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import xxhash
from cachetools import FIFOCache

from rgnn.arrays import Array, rows_of, starts_of
from rgnn.model.ratings import Histories
from rgnn.opinions.opinions import Opinions
from rgnn.opinions.reader import OpinionReader
from rgnn.review import Review
from rgnn.text.analysis import Analysis
from rgnn.text.corpus import Corpus
from rgnn.text.tokens import TokenTable

REMARK = np.dtype([("aspect", "u2"), ("tone", "i1"), ("weight", "f4"), ("merit", "f4")])
"""It has the fields of the review's vote, or zeros where the review only mentions the aspect."""

_CACHED_REVIEWS = 60_000


@dataclass(frozen=True, slots=True)
class Remarks:
    """Review r has the rows from `starts[r]` to `starts[r + 1]`, one for each of its aspects."""

    starts: Array  # [reviews + 1]
    rows: Array  # [remarks] of REMARK

    @classmethod
    def read(cls, reader: OpinionReader, tokens: TokenTable, ratings: Array) -> Self:
        counts, rows = [np.empty(0, np.int64)], [np.empty(0, REMARK)]
        for first, block in tokens.blocks():  # A whole shop's opinions would take much more room.
            review, found = _condensed(reader.read(block, ratings[first : first + len(block)]))
            counts.append(np.bincount(review, minlength=len(block)))
            rows.append(found)
        return cls(starts_of(np.concatenate(counts)), np.concatenate(rows))

    def of(self, histories: Histories) -> tuple[Array, Array]:
        """The rows of these histories' reviews, and the entry that each belongs to."""
        rows, entry = rows_of(self.starts, histories.reviews)
        return self.rows.take(rows), entry


def _condensed(opinions: Opinions) -> tuple[Array, Array]:
    votes = opinions.votes()
    mentioned, voted = (o.review.astype(np.int64) << 16 | o.aspect for o in (opinions, votes))
    mentioned = np.unique(mentioned)
    rows = np.zeros(len(mentioned), REMARK)
    rows["aspect"] = mentioned & 0xFFFF
    for field in ("tone", "weight", "merit"):
        rows[field][mentioned.searchsorted(voted)] = getattr(votes, field)
    return mentioned >> 16, rows


class RemarkCache:
    """Each write needs the remarks of two whole windows, of which only one review is new.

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
            tokens = Corpus.of(analyses[k] for k in unread.values()).tokens
            ratings = np.array([reviews[k].rating for k in unread.values()], np.float64)
            read = Remarks.read(self._reader, tokens, ratings)
            packed = (read.rows[a:b].tobytes() for a, b in pairwise(read.starts.tolist()))
            fresh = dict(zip(unread, packed, strict=True))
            found |= fresh
            with self._lock:
                self._recent.update(fresh)
        parts = [found[key] for key in keys]
        counts = np.fromiter(map(len, parts), np.int64) // REMARK.itemsize
        return Remarks(starts_of(counts), np.frombuffer(b"".join(parts), REMARK))
