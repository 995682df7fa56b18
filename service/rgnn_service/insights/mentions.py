"""All that insights need of a review, as numbers: its day, its votes and its words of complaint.

A *term* is the review itself, a vote for or against an aspect, or a word of complaint. A *mention*
is one review's use of one term.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import xxhash

from rgnn.arrays import Array, is_first, starts_of
from rgnn.model.feature_set import FORMAT_1
from rgnn.model.ratings import Ratings
from rgnn.model.runtime import Model
from rgnn.opinions.opinions import Opinions
from rgnn.opinions.reader import Parsed
from rgnn.ranking.signals import fingerprint
from rgnn.runs import Runs
from rgnn.text.tokens import TokenTable
from rgnn.text.vocabulary import UNKNOWN
from rgnn_service.insights.days import day_number, day_numbers
from rgnn_service.insights.significance import MIN_REVIEWERS

REVIEW = 0
FIRST_WORD = 1 << 16
"""Votes lie below it. From here on, a term gives its word's row in the vocabulary."""
FIRST_UNKNOWN_WORD = 2 << 30
"""From here on, a term is part of its word's key."""
FIRST_PAIR = 3 << 30
"""From here on, a term is a hash of a word and the aspect beside it, as in "bed bugs"."""

MENTION = np.dtype([("reviewer", "<u2"), ("day", "<u2"), ("term", "<u4")])
"""Read as one number, mentions sort by term and then by day. `reviewer` is a short hash."""
REVIEWER_HASHES = 1 << 16

_HEAD = struct.Struct("<QII")
"""A record starts with its item's fingerprint, its `stamp`, and the number of its terms."""
NUMBER = np.dtype("<u4")
_HEAD_NUMBERS, _STAMP, _COUNT = 4, 2, 3

# A word is too common to name a problem if it is in this share of reviews, and in this many.
_COMMON_SHARE, _COMMON_REVIEWS = 0.03, 50


def reads_opinions(model: Model) -> bool:
    return model.bundle.manifest.features != FORMAT_1


def vote_term(aspect: Array | int, tone: Array | int) -> Array:
    return np.asarray(1 + 2 * aspect + (tone < 0))


def aspect_of(term: Array | int) -> Array:
    return np.asarray((term - 1) // 2)


def is_complaint(terms: Array) -> Array:
    return np.asarray((terms >= FIRST_WORD) | (terms != REVIEW) & (terms & 1 == 0))


def reviewer_hash(user: str) -> int:
    return xxhash.xxh32_intdigest(user.encode()) >> 16


def stamp(user: str, written: int) -> int:
    """A review's day and reviewer, which all but surely tell it from the item's other reviews."""
    return day_number(written) << 16 | reviewer_hash(user)


@dataclass(frozen=True, slots=True)
class Mentions:
    """Item i has the rows from `starts[i]` to `starts[i + 1]`, sorted by term and then by day."""

    items: Sequence[str]
    starts: Array
    rows: Array  # of MENTION

    @classmethod
    def of(cls, stored: Mapping[str, memoryview]) -> Self:
        lengths = np.array([len(own) // MENTION.itemsize for own in stored.values()], np.int64)
        rows = np.frombuffer(b"".join(stored.values()), MENTION)
        return cls(list(stored), starts_of(lengths), rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def terms(self) -> Array:
        return self.rows["term"]

    @property
    def days(self) -> Array:
        return self.rows["day"]

    @property
    def reviewers(self) -> Array:
        return self.rows["reviewer"]

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def stamps(self) -> Array:
        return np.asarray(self.days.astype(np.int64) << 16 | self.reviewers)

    def take(self, rows: Array) -> Self:
        """The rows are given in order."""
        taken = self.rows.view("<u8")[rows].view(MENTION)  # Whole numbers copy far quicker.
        return type(self)(self.items, rows.searchsorted(self.starts), taken)

    def where(self, chosen: Array) -> Self:
        return self if chosen.all() else self.take(np.flatnonzero(chosen))

    def between(self, first: int, last: int) -> Self:
        return self.where((self.days >= first) & (self.days <= last))

    def of_item(self, item: int) -> Self:
        first, last = self.starts[item : item + 2]
        return type(self)([self.items[item]], np.array([0, last - first]), self.rows[first:last])


class ComplaintWords:
    def __init__(self, model: Model, keys: Array) -> None:
        """`keys` has one for each form of a token table."""
        self._model, self._hashes = model, (keys >> 34).astype(np.int64)
        vocabulary = model.vocabulary
        rows = vocabulary.rows(keys)
        self._terms = np.where(
            rows == UNKNOWN, FIRST_UNKNOWN_WORD + self._hashes, FIRST_WORD + rows
        )
        most = max(_COMMON_SHARE * vocabulary.reviews, _COMMON_REVIEWS)
        self._is_telling = (rows == UNKNOWN) | (vocabulary.frequency[rows] <= most)
        aspects = np.array([aspect.key for aspect in model.opinion_reader.aspects], np.uint64)
        self._is_aspect = np.isin(keys, aspects)

    def find(self, parsed: Parsed, ratings: Array) -> tuple[Array, Array, Array]:
        """The review, the form and the term of each word, alone and with an aspect beside it."""
        # The model cannot tell that a new word is bad, so good stars must not excuse its clause.
        scale = self._model.scale
        at_most_middling = ratings.clip(max=(scale.low + scale.high) / 2)
        review, form = self._model.opinion_reader.complaint_words(parsed, at_most_middling)
        alone = np.flatnonzero(self._is_telling[form])
        word = np.tile(alone, 2)
        other = np.append(alone - 1, alone + 1).clip(0, len(form) - 1)
        paired = (other != word) & (review[other] == review[word]) & self._is_aspect[form[other]]
        word, other = word[paired], other[paired]
        pairs = FIRST_PAIR + (self._hashes[form[word]] ^ self._hashes[form[other]])
        rows = np.append(alone, word)
        return review[rows], form[rows], np.append(self._terms[form[alone]], pairs)


class Terms(Runs):
    """Each review's terms, each once."""

    @classmethod
    def read(cls, model: Model, tokens: TokenTable, ratings: Array) -> Self:
        reader, words = model.opinion_reader, ComplaintWords(model, tokens.records["key"])
        parts = [cls.from_bytes([], NUMBER)]
        for first, block in tokens.blocks():
            parsed, own = reader.parse(block), ratings[first : first + len(block)]
            parts.append(cls.found(words, parsed, reader.opinions(parsed, own).votes(), own))
        return cls.joined(parts)

    @classmethod
    def found(cls, words: ComplaintWords, parsed: Parsed, votes: Opinions, ratings: Array) -> Self:
        review, _, term = words.find(parsed, ratings)
        reviews = np.append(votes.review, review).astype(np.int64)
        pairs = np.sort(reviews << 32 | np.append(vote_term(votes.aspect, votes.tone), term))
        pairs = pairs[is_first(pairs)]
        lengths = np.bincount(pairs >> 32, minlength=len(ratings))
        return cls(starts_of(lengths), pairs.astype(NUMBER))

    def records(self, ratings: Ratings, written: Array) -> Runs:
        """Each review's mentions. A user's are stored as such records, one after another."""
        items = np.fromiter(map(fingerprint, ratings.ids["item"]), "<u8")[ratings.index["item"]]
        users = np.fromiter(map(reviewer_hash, ratings.ids["user"]), int)[ratings.index["user"]]
        stamps = day_numbers(written) << 16 | users
        heads = np.column_stack([items.view(NUMBER).reshape(-1, 2), stamps, self.lengths])
        rows = np.insert(self.rows, self.starts[:-1].repeat(_HEAD_NUMBERS), heads.ravel())
        return Runs(starts_of(self.lengths + _HEAD_NUMBERS), rows)


def find_records(item: str, users_records: Iterable[bytes]) -> list[bytes | None]:
    """The item's record among each user's."""
    wanted = fingerprint(item).to_bytes(8, "little")
    return [
        records[at : at + _HEAD.size + 4 * _HEAD.unpack_from(records, at)[2]]
        if (at := records.find(wanted)) >= 0
        else None
        for records in users_records
    ]


def sorted_mentions(records: Runs, counts: Array) -> list[bytes]:
    """Each item's mentions. The records of one item after another are so many for each."""
    numbers, heads = records.rows.astype("<u8"), records.starts[:-1]
    stamps = numbers[heads + _STAMP].repeat(records.lengths)
    numbers[heads + _COUNT] = REVIEW
    mentions = np.delete(numbers << 32 | stamps, heads[:, None] + np.arange(_COUNT))
    starts = starts_of(records.lengths - _COUNT)[starts_of(counts)]
    for start, end in pairwise(starts.tolist()):
        mentions[start:end].sort()
    # Most words have too few reviewers on an item ever to rise. No run of a word spans two items,
    # since each item's mentions start with REVIEW.
    terms = mentions >> 32
    uses = np.diff(np.flatnonzero(is_first(terms)), append=len(terms))
    is_kept = (terms < FIRST_WORD) | (uses >= MIN_REVIEWERS).repeat(uses)
    return Runs(starts_of(is_kept)[starts], mentions[is_kept]).to_bytes()
