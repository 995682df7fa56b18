"""How strongly an item's reviewers support each term, and whose review says it best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array, is_first, rank_in_run, starts_of
from rgnn.model.runtime import Model
from rgnn.opinions.reader import Parsed
from rgnn.review import Review
from rgnn.text.corpus import Corpus
from rgnn_service.search.terms import DENIED, FAULTED, MAX_STRENGTH, Forms, Uses

WINDOW = 255
"""How many of an item's newest reviews are read. A review's place and a count then fit a byte."""
SOURCES = 4
"""How many reviews are kept for each term, to quote from."""

_MAX_TERMS = 10_000
_DAMPING = 10  # A share is taken as if so many more reviewers had said nothing.
_HALF_SHARE = 0.1  # A term has half of the full strength at this share of the reviewers.
# Nobody confirms the first reviewer, so this much of one vote is taken off a word, or a pair.
_WORD_DISCOUNT, _PAIR_DISCOUNT = 0.5, 0.9
_COMPLAINT_VOTE = 0.5
_USUAL_WORDS = 100  # The votes of a review with more words than this count for less.
_FEW_REVIEWS = 4  # An item with more reviews keeps only the pairs that two of them share.
_LONG_SENTENCE, _SHORT_SENTENCE = 30, 4  # These are numbers of tokens.
_COMPLAINT_FLAW = 32


@dataclass(frozen=True, slots=True)
class Windows:
    """The newest reviews of fewer than 2¹⁶ items, one item after another."""

    parsed: Parsed
    forms: Forms
    ratings: Array
    users: Sequence[str]
    lengths: Array  # [items]

    @classmethod
    def of(cls, model: Model, windows: Sequence[Sequence[Review]]) -> Self:
        reviews = [review for own in windows for review in own]
        tokens = Corpus.of(model.analyses.many(reviews)).tokens
        return cls(
            model.opinion_reader.parse(tokens),
            Forms.of(tokens.distinct),
            np.array([review.rating for review in reviews], float),
            [review.user for review in reviews],
            np.array(list(map(len, windows))),
        )


class Support(NamedTuple):
    """The first three have one entry for each term of each item."""

    keys: Array  # They are sorted, and have the item above the term's 32 bits.
    strengths: Array
    reviewers: Array
    sources: Array  # For each term in turn, the places of its most quotable reviews.


class _Votes(NamedTuple):
    """One row for each review that uses a term, however often, sorted by key."""

    key: Array
    place: Array  # The review's, in its item's window.
    flaws: Array
    is_pair: Array
    weight: Array

    @classmethod
    def of(cls, model: Model, windows: Windows) -> Self:
        uses = Uses.of(windows.parsed.clauses, windows.forms)
        review, item = uses.text, np.repeat(np.arange(len(windows.lengths)), windows.lengths)
        flaws = _flaws(model, uses, windows.ratings[review], windows.parsed.polarity)
        # Numbers sort far quicker than rows do, so each use becomes one.
        owners = item.astype(np.uint64) << 48 | rank_in_run(item).astype(np.uint64) << 8
        packed = owners[review] | uses.term << 16 | flaws << 1 | uses.is_pair
        packed = np.sort(packed[uses.is_real])
        packed = packed[is_first(packed >> 8)]

        place, flaws = (packed >> 8).astype(np.uint8), packed.astype(np.uint8) >> 1
        words = np.bincount(review[~uses.is_pair], minlength=len(item)).clip(min=_USUAL_WORDS)
        weight = np.sqrt(_USUAL_WORDS / words)[starts_of(windows.lengths)[packed >> 48] + place]
        weight[flaws >= _COMPLAINT_FLAW] *= _COMPLAINT_VOTE
        return cls(packed >> 16, place, flaws, packed & 1, weight)


def reviewers_support(model: Model, windows: Windows) -> Support:
    """Of a term and its denial, only the one with more votes is kept, by its margin."""
    votes = _Votes.of(model, windows)
    firsts = np.flatnonzero(is_first(votes.key))
    keys, reviewers = votes.key[firsts], np.diff(firsts, append=len(votes.key))
    term = np.repeat(np.arange(len(keys)), reviewers)
    margins, pairs, complaints = (
        np.bincount(term, values, len(keys)).astype(float)
        for values in (votes.weight, votes.is_pair, votes.flaws >= _COMPLAINT_FLAW)
    )
    disputed = np.flatnonzero(keys[1:] == keys[:-1] ^ DENIED)
    margins[disputed] -= margins[disputed + 1]
    margins[disputed + 1] = -margins[disputed]
    keys[(2 * complaints > reviewers) & (keys & DENIED == 0)] |= FAULTED

    is_pair, reviews = pairs == reviewers, windows.lengths[keys >> 32]
    margins *= 1 - np.where(is_pair, _PAIR_DISCOUNT, _WORD_DISCOUNT) / reviewers
    shares = margins.clip(min=0) / (reviews + _DAMPING)
    strengths = np.ceil(MAX_STRENGTH * shares / (shares + _HALF_SHARE))
    kept = (strengths > 0) & (~is_pair | (reviewers > 1) | (reviews <= _FEW_REVIEWS))
    kept[kept] = _are_strongest(keys[kept] >> 32, strengths[kept])

    ranked = np.sort((term << 16 | votes.flaws.astype(np.int64) << 8 | votes.place)[kept[term]])
    sources = ranked[rank_in_run(ranked >> 16) < SOURCES].astype(np.uint8)
    return Support(keys[kept], strengths[kept], reviewers[kept], sources)


def _flaws(model: Model, uses: Uses, ratings: Array, polarity: Array) -> Array:
    """How poor a quote each use would make. Only a complaint reaches `_COMPLAINT_FLAW`."""
    sentence = uses.clauses.sentence
    length = np.bincount(sentence)[sentence[uses.first]]
    flaws = 10 * (1 - model.scale.share(ratings).clip(0, 1)) + 8 * uses.is_hedged(sentence)
    flaws += 6 * (length / _LONG_SENTENCE - 0.5).clip(0, 1.5) + 4 * (length < _SHORT_SENTENCE)
    flaws += _COMPLAINT_FLAW * uses.in_complaint(polarity)
    return np.asarray(flaws, np.uint64)


def _are_strongest(item: Array, strengths: Array) -> Array:
    """Whether each term is among those that its item has room for."""
    kept = np.ones(len(item), bool)
    for crowded in np.flatnonzero(np.bincount(item.astype(np.int64)) > _MAX_TERMS):
        own = np.flatnonzero(item == crowded)
        kept[own[np.argsort(-strengths[own], kind="stable")[_MAX_TERMS:]]] = False
    return kept
