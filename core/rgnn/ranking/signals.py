"""The arithmetic of ranking, shared by fitting, evaluation and serving.

An item's score for a visitor is a weighted sum of nine signals. Six are linear in its row of
`Described.signals`, so they cost one pass over a matrix; links, brand and category are looked up.
The first three come from `approval`. The others can raise only an item that is not disliked.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array
from rgnn.model.bundle import Bundle
from rgnn.model.feature_set import CURRENT, FORMAT_1
from rgnn.model.profile import Learned
from rgnn.ranking.items import AUDIENCE_COLUMNS, GENERAL, TOPIC_COLUMNS, Described
from rgnn.ranking.learned import LINKED, STRENGTHS
from rgnn.scale import Scale

SIGNALS = CURRENT.ranking
MAX_LINKED = 1_500
"""How many linked items count for one visitor: finding each among a million misses the cache."""

# Names in a bundle.
GENERAL_WEIGHTS = "ranking.general"
PERSONAL_WEIGHTS = "ranking.personal"
MIX = "ranking.mix"

Locate = Callable[[Array], tuple[Array, Array]]
"""From products' fingerprints to all their rows, and for each row its place among them."""

_DENSE = SIGNALS.index("links")
_SHELF_SLOTS = 1 << 16
_HISTORY_DAMPING = 1.0
_SAMPLE_STEP = 64


def fingerprint(item: str) -> int:
    """Names an item or a product wherever its id must not outlive it. Unsigned, 64 bits."""
    return xxh3_64_intdigest(item.encode())


@dataclass(frozen=True, slots=True)
class Interests:
    """What a visitor's items say about all other items."""

    basis: Array  # [columns, dense signals]: takes a row of `Described.signals` to those signals
    linked: Array  # [links]: fingerprints, sorted and distinct
    strengths: Array  # [links]
    shelves: Array  # [own items, 2]
    weights: Array  # [own items]

    @classmethod
    def of(
        cls, weights: Array, own: Described, learned: Sequence[Learned | None], taste: Array
    ) -> Self:
        """From items with their attention, and the stars that the user adds for each topic."""
        total = weights.sum()
        mean = weights @ own.signals / (total + _HISTORY_DAMPING)
        basis = np.zeros((len(mean), _DENSE), np.float32)
        basis[:GENERAL, :GENERAL] = np.eye(GENERAL)
        basis[TOPIC_COLUMNS, SIGNALS.index("topic")] = mean[TOPIC_COLUMNS]
        basis[TOPIC_COLUMNS, SIGNALS.index("taste")] = taste
        basis[AUDIENCE_COLUMNS, SIGNALS.index("audience")] = mean[AUDIENCE_COLUMNS]

        linked, strengths = [np.empty(0, np.uint64)], [np.empty(0)]
        for weight, theirs in zip(weights, learned, strict=True):
            if theirs and LINKED in theirs:
                linked.append(theirs[LINKED])
                strengths.append(weight * theirs[STRENGTHS])
        distinct, place = np.unique(np.concatenate(linked), return_inverse=True)
        summed = np.bincount(place, np.concatenate(strengths), len(distinct))
        if len(distinct) > MAX_LINKED:
            strongest = np.sort(np.argpartition(summed, -MAX_LINKED)[-MAX_LINKED:])
            distinct, summed = distinct[strongest], summed[strongest]
        # Scores are log-odds, so much evidence for one item must add up like a logarithm.
        return cls(basis, distinct, np.arcsinh(summed / np.sqrt(total)), own.shelves, weights)

    def signals(self, items: Described, products: Array) -> Array:
        """[items, SIGNALS], for a few items and their products' fingerprints."""
        places = self.places(products)
        links = np.append(self.strengths, 0)[places]
        shelves = np.zeros((len(products), 2), np.float32)
        for shelf in np.flatnonzero(self.shelves.any(axis=0) & items.shelves.any(axis=0)).tolist():
            shelves[:, shelf] = self.loyalty(shelf)[_slots(items, shelf)]
        return np.column_stack([items.signals @ self.basis, links, shelves])

    def places(self, products: Array) -> Array:
        """Each product's place among the linked ones, or -1."""
        places = self.linked.searchsorted(products)
        return np.where(np.append(self.linked, np.uint64(0))[places] == products, places, -1)

    def loyalty(self, shelf: int) -> Array:
        """The signal for each slot of a brand or a category: the log of the attention paid to it.

        Slots are the low bits of a hash, so one label in a few thousand gains by another's.
        """
        codes, loyalty = self.shelves[:, shelf], np.zeros(_SHELF_SLOTS, np.float32)
        slots, place = np.unique(codes.astype(np.uint16), return_inverse=True)
        loyalty[slots] = np.log1p(np.bincount(place, self.weights * (codes != 0)))
        return loyalty


@dataclass(frozen=True, slots=True)
class Ranker:
    general: Array  # [GENERAL]: the weights for a visitor of whom nothing is known
    personal: Array  # [SIGNALS]
    mix: Array  # []: for the owner of one item, the most familiar items for each other one

    @classmethod
    def of(cls, bundle: Bundle) -> Self:
        general, personal = bundle.arrays[GENERAL_WEIGHTS], bundle.arrays[PERSONAL_WEIGHTS]
        if bundle.manifest.features.ranking != FORMAT_1.ranking:
            return cls(general, personal, bundle.arrays[MIX])
        scale, (topic, taste, links) = bundle.manifest.scale, personal[GENERAL:]
        # The topic was not damped for short histories then, which a larger weight makes up for.
        personal = np.array([*_from_format_1(personal, scale), 1.3 * topic, taste, 0, links, 0, 0])
        return cls(_from_format_1(general, scale), personal, np.array(np.inf))

    def to_arrays(self) -> dict[str, Array]:
        return {GENERAL_WEIGHTS: self.general, PERSONAL_WEIGHTS: self.personal, MIX: self.mix}

    def parts(self, items: Described, products: Array, interests: Interests | None) -> Array:
        """[items, SIGNALS]: what each signal adds to the scores of a few items."""
        if interests is None:
            general = items.signals[:, :GENERAL] * self.general
            return np.pad(general, [(0, 0), (0, len(SIGNALS) - GENERAL)])
        parts = interests.signals(items, products) * self.personal
        parts[items.disliked & (parts[:, GENERAL:].sum(axis=1) > 0), GENERAL:] = 0
        return np.asarray(parts)

    def scores(self, items: Described, locate: Locate, interests: Interests | None) -> Array:
        """The sums of `parts`, in a few passes over a whole catalogue."""
        general = items.signals[:, :GENERAL]
        if interests is None:
            return np.asarray(general @ self.general.astype(np.float32))
        weights = self.personal.astype(np.float32)
        direction = interests.basis[GENERAL:] @ weights[:_DENSE]
        scores = np.asarray(items.signals[:, GENERAL:] @ direction)
        rows, which = locate(interests.linked)
        scores[rows] += weights[_DENSE] * interests.strengths[which]
        for shelf, weight in enumerate(weights[_DENSE + 1 :]):
            if interests.shelves[:, shelf].any():
                scores += (weight * interests.loyalty(shelf)).take(_slots(items, shelf))
        # Complaints have words too, so a visitor's interests may only lower a disliked item.
        scores *= (scores < 0) | ~items.disliked
        scores += general @ weights[:GENERAL]
        return scores


def _slots(items: Described, shelf: int) -> Array:
    return items.shelves[:, shelf].astype(np.uint16)


def _from_format_1(weights: Array, scale: Scale) -> Array:
    """Weights for approval, from those for counts of reviews, which rose with any rating."""
    counts, quality = weights[:2], weights[2]
    # Approval already holds quality: near a usual rating, its log rises by 1 in a quarter of the
    # scale. It is also damped more than the counts were, which a larger weight makes up for.
    quality = max(quality - counts.sum() * 4 / (scale.high - scale.low), quality / 5)
    return np.append(counts * 1.2, quality)


def best(scores: Array, fingerprints: Array, k: int) -> Array:
    """The rows of the k best scores above -inf, best first.

    Fingerprints break ties, so that the order in which a replica met the items does not show.
    """
    # A sample's k-th best is a floor that few rows pass: far cheaper than partitioning them all.
    rows = np.flatnonzero(scores >= _kth_best(scores[::_SAMPLE_STEP], k))
    least = _kth_best(scores[rows], k)
    rows, tied = rows[scores[rows] > least], rows[scores[rows] == least]
    if len(tied) > k:  # A whole catalogue may tie, before anybody has chosen from it.
        tied = tied[np.argpartition(fingerprints[tied], k)[:k]]
    rows = np.append(rows, tied)
    return np.asarray(rows[np.lexsort((fingerprints[rows], -scores[rows]))[:k]])


def _kth_best(scores: Array, k: int) -> float:
    lowest = float(np.finfo(scores.dtype).min)
    return lowest if len(scores) < k else max(lowest, float(np.partition(scores, -k)[-k]))
