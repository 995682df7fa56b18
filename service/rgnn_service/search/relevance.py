"""How well each row matches a query. The arithmetic is on bytes, so common words cost little."""

import math
from collections.abc import Collection, Sequence
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn_service.search.postings import Block, columns_of_terms
from rgnn_service.search.query import Query, Wish
from rgnn_service.search.terms import LISTED, MAX_STRENGTH

_PAIR_WEIGHT = 0.7
_PAIR_CAP = 2.0  # A pair weighs at most this many times its words, which may say nothing.
_PLACE_WEIGHT = 0.3
_ALL_WEIGHTS = 200  # Whole weights share this out, so that a row's total fits 16 bits.
_LEAST_COVERAGE = 0.35
"""A row must support words that have this share of the query's weight."""
_RARE = 4.0
"""For coverage, no word weighs more than this."""
_UNKNOWN = 2.0
"""This is the weight of a word that no row has, which may be only a typing error."""
_DENIED = 1.0
"""A denial weighs at most this much. It is always rare, since few write what a thing lacks."""
_TOLERANCE = 12
"""A row is left out if the terms against a word have this strength, unless more are for it."""
_EXACT_TITLE = 13  # This is clear of the logarithm of any total, whatever reordering adds.


class Relevance(NamedTuple):
    scores: Array
    """[rows]: a logarithm, and so -inf for a row that does not match."""
    weights: list[float]
    """One for each of the query's `wishes`."""

    @classmethod
    def of(
        cls,
        query: Query,
        blocks: list[Block],
        is_offered: Array,
        weights: list[float] | None = None,
    ) -> Self:
        """Give the `weights` where these rows are no fair sample of the catalogue."""
        size = len(is_offered)
        supports, matches = list[Array | None](), is_offered.copy()
        for wish in query.wishes:
            support, against = _strengths(wish, blocks, size)
            if against is not None:
                stands = against < _tolerance(wish, against)
                if support is not None:
                    stands |= support > against
                    support = support - np.minimum(support, against)
                if not wish.is_pair:
                    matches &= stands
            supports.append(support)
            if support is not None and wish.is_pair:  # "Barleywine" has both of its words.
                for word in wish.words:
                    supports[word] = (
                        support if (own := supports[word]) is None else np.maximum(own, support)
                    )

        weights = weights or _weights(query, supports, size)
        totals = _weighted_sum(supports, weights, size)
        totals *= matches & _covers(query, supports, weights, size)
        with np.errstate(divide="ignore"):
            scores = np.log(totals, dtype=np.float32)
        for titled in columns_of_terms(blocks, [query.title], size).values():
            scores[(titled > 0) & is_offered] = _EXACT_TITLE
        return cls(scores, weights)


def _strengths(wish: Wish, blocks: list[Block], size: int) -> tuple[Array | None, Array | None]:
    """Each row's strength for a wish and against it, or None where no row has any."""
    said = [*wish.terms, *wish.contrary]
    wanted = [term ^ LISTED for term in said] + said * (not wish.banned)
    found = columns_of_terms(blocks, wanted, size)

    def strength(terms: Collection[int]) -> Array | None:
        """That of the strongest term of the reviews, and on top of it the catalogue's."""
        sources = ([found[t ^ mark] for t in terms if t ^ mark in found] for mark in (0, LISTED))
        strongest = [reduce(np.maximum, columns) for columns in sources if columns]
        return reduce(np.add, strongest) if strongest else None

    return strength(wish.terms), strength(wish.contrary)


def _tolerance(wish: Wish, against: Array) -> int:
    """Where most items are called sweet, "not sweet" means less sweet than most."""
    if not wish.denied or wish.polarity > 0:  # A fault is unwanted however usual it is.
        return _TOLERANCE
    return max(_TOLERANCE, int(np.sort(against, kind="stable")[len(against) // 2]))


def _weights(query: Query, supports: Sequence[Array | None], size: int) -> list[float]:
    """Each starts from BM25's inverse document frequency."""
    weights: list[float] = []
    for wish, support in zip(query.wishes, supports, strict=True):
        holding = 0 if support is None else _holding(support)
        weight = math.log1p((size - holding + 0.5) / (holding + 0.5)) if holding else _UNKNOWN
        if wish.denied:
            weight = min(weight, _DENIED)
        if wish.is_pair:
            weight = min(_PAIR_WEIGHT * weight, _PAIR_CAP * sum(weights[k] for k in wish.words))
        weights.append(weight * _PLACE_WEIGHT if wish.is_place else weight)
    return weights


def _holding(support: Array) -> float:
    """How many rows have a term. Most hotels are quiet to somebody, so weak ones count less."""
    rows = int(np.count_nonzero(support))
    return math.sqrt(rows * min(rows, int(support.sum(dtype=np.uint32)) / MAX_STRENGTH))


def _weighted_sum(supports: Sequence[Array | None], weights: Sequence[float], size: int) -> Array:
    found = [(own, w) for own, w in zip(supports, weights, strict=True) if own is not None]
    totals, weighted = np.zeros((2, size), np.uint16)
    for (support, _), weight in zip(found, _whole([weight for _, weight in found]), strict=True):
        np.copyto(weighted, support)  # Widening first is quicker than a product of two types.
        totals += np.multiply(weighted, weight, out=weighted)
    return totals


def _covers(
    query: Query, supports: Sequence[Array | None], weights: Sequence[float], size: int
) -> Array:
    """Whether each row has enough of the words. Denied ones count only if there are no others."""
    words = [k for k, word in enumerate(query.words) if not word.denied] or range(len(query.words))
    needs, covered = _whole([min(weights[k], _RARE) for k in words]), np.zeros(size, np.uint8)
    for word, need in zip(words, needs, strict=True):
        if (support := supports[word]) is not None:
            covered += (support > 0).view(np.uint8) * np.uint8(need)
    return covered >= math.ceil(_LEAST_COVERAGE * sum(needs) / query.choices)


def _whole(weights: Sequence[float]) -> list[int]:
    return [math.ceil(_ALL_WEIGHTS * weight / sum(weights)) for weight in weights]
