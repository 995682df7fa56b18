"""What is tested for a rise: each item's aspects and words, and the whole shop's aspects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.text.vocabulary import Vocabulary
from rgnn_service.insights.mentions import (
    FIRST_PAIR,
    FIRST_UNKNOWN_WORD,
    FIRST_WORD,
    REVIEW,
    REVIEWER_HASHES,
    Mentions,
    is_complaint,
)
from rgnn_service.insights.significance import MIN_REVIEWERS, Tables

ALL_ITEMS = -1

_SHOP_ASPECT, _ITEM_ASPECT, _ITEM_PAIR, _FIRST_WORD_FAMILY = range(4)
_SHARES_OF_A_WORD = 1 / 32, 1 / 8, 1 / 2


@dataclass(frozen=True, slots=True)
class Candidates:
    """One row for each item, term and window. Tests that show no rise may share a row."""

    item: Array
    term: Array
    first_day: Array
    outcome: Array
    copies: Array
    reviews: Array
    recent: Array
    complaints: Array
    family: Array

    @classmethod
    def of(cls, *columns: Array | int) -> Self:
        return cls(*np.broadcast_arrays(*columns))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def tables(self) -> Tables:
        return Tables(self.reviews, self.recent, self.complaints, self.family)


def of_items(
    mentions: Mentions, first_days: Sequence[int], vocabulary: Vocabulary
) -> Iterator[Candidates]:
    first, end = _repeats(mentions)
    terms, counts = mentions.terms[first], end - first
    items = np.repeat(np.arange(len(mentions.items)), np.diff(first.searchsorted(mentions.starts)))
    reviews = np.zeros(len(mentions.items), np.int64)
    reviews[items[terms == REVIEW]] = counts[terms == REVIEW]
    families, complains = _families(terms, counts, vocabulary), is_complaint(terms)
    kinds, copies = np.unique((items << 36 | counts << 4 | families)[complains], return_counts=True)
    last_days = mentions.days[np.maximum(end - MIN_REVIEWERS, first)]

    for day in first_days:
        runs, lately = np.flatnonzero(last_days >= day), np.flatnonzero(mentions.days >= day)
        outcomes = lately.searchsorted(end[runs]) - lately.searchsorted(first[runs])
        recent = np.zeros_like(reviews)
        recent[items[runs[terms[runs] == REVIEW]]] = outcomes[terms[runs] == REVIEW]

        # Each test is counted among its kind, and listed again if it has recent complaints.
        busy = np.flatnonzero(recent[kinds >> 36])
        item, count, family = kinds[busy] >> 36, kinds[busy] >> 4 & 0xFFFFFFFF, kinds[busy] & 0xF
        margins = reviews[item], recent[item], count, family
        yield Candidates.of(item, REVIEW, day, 0, copies[busy], *margins)
        outcomes, runs = outcomes[complains[runs]], runs[complains[runs]]
        margins = reviews[items[runs]], recent[items[runs]], counts[runs], families[runs]
        yield Candidates.of(items[runs], terms[runs], day, outcomes, 0, *margins)


def of_shop(votes: Mentions, first_days: Sequence[int]) -> Iterator[Candidates]:
    counts = np.bincount(votes.terms)
    terms = np.flatnonzero(is_complaint(np.arange(len(counts))))
    for day in first_days:
        lately = votes.where(votes.days >= day)
        recent = np.bincount(lately.terms, minlength=len(counts))
        # Whoever makes one complaint of many items counts once.
        outcomes = _reviewers(lately, recent)[terms]
        margins = counts[REVIEW], recent[REVIEW], (counts - recent)[terms] + outcomes, _SHOP_ASPECT
        yield Candidates.of(ALL_ITEMS, terms, day, outcomes, 1, *margins)


def _reviewers(votes: Mentions, counts: Array) -> Array:
    """About how many different reviewers each term has. It has `counts` mentions."""
    distinct, _ = np.unique(votes.terms << 16 | votes.reviewers, return_counts=True)
    hashes = np.bincount(distinct >> 16, minlength=len(counts)).clip(max=REVIEWER_HASHES - 1)
    # Among thousands of reviewers many share a hash, which linear counting makes up for.
    estimate = -REVIEWER_HASHES * np.log1p(-hashes / REVIEWER_HASHES)
    return np.asarray(np.minimum(estimate.round().astype(np.int64), counts))


def _repeats(mentions: Mentions) -> tuple[Array, Array]:
    """The first row and the end of each run in which an item has a term more than once."""
    continues = np.zeros(len(mentions) + 1, bool)
    continues[1:-1] = mentions.terms[1:] == mentions.terms[:-1]
    continues[mentions.starts] = False
    edges = np.flatnonzero(continues[1:] != continues[:-1])
    return edges[::2], edges[1::2] + 1


def _families(terms: Array, counts: Array, vocabulary: Vocabulary) -> Array:
    """Words are grouped by the item's share of all their uses in the shop, whatever their dates.

    A new fault brings words that other items lack. Such words are few, and so face a lower bar.
    """
    is_known = (terms >= FIRST_WORD) & (terms < FIRST_UNKNOWN_WORD)
    uses = is_known * vocabulary.frequency[is_known * (terms - FIRST_WORD)]
    of_words = _FIRST_WORD_FAMILY + sum(counts >= share * uses for share in _SHARES_OF_A_WORD)
    return np.select(
        [terms < FIRST_WORD, terms >= FIRST_PAIR], [_ITEM_ASPECT, _ITEM_PAIR], of_words
    )
