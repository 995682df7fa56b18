"""The arithmetic of ranking, shared by fitting, evaluation and serving.

An item's score for a visitor is a weighted sum of six signals. Five are linear in the item's row
of `describe_items`, so they cost one pass over a matrix; the sixth, `links`, is sparse.
The first three come from `approval`. The other three can raise only an item that is not disliked.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array
from rgnn.model.bundle import Bundle
from rgnn.model.feature_set import CURRENT, FORMAT_1
from rgnn.model.profile import Learned
from rgnn.ranking.approval import Standings
from rgnn.scale import Scale

SIGNALS = CURRENT.ranking
GENERAL = 3
"""The first signals are the same for everybody."""

HISTORY = 100
"""How many of a user's newest reviews shape a list."""
MAX_LINKED = 1_500
"""How many linked items count for one visitor: finding each among a million misses the cache."""

# Names in a bundle.
GENERAL_WEIGHTS = "ranking.general"
PERSONAL_WEIGHTS = "ranking.personal"
# Names in what was learned for one item.
LINKED = "ranking.linked"
STRENGTHS = "ranking.strengths"
FANS = "ranking.fans"  # how many who liked this item also chose each linked one
FADED = "ranking.faded_approval"
FADED_REVIEWS = "ranking.faded"  # what format 1 had in its place

_LEAST_ATTENTION = 0.25
_SAMPLE_STEP = 64


def fingerprint(item: str) -> int:
    """Names an item wherever its id must not outlive it. Unsigned, 64 bits."""
    return xxh3_64_intdigest(item.encode())


def describe_items(
    standings: Standings, reviews: Array, mean_ratings: Array, faded: Array, topics: Array
) -> Array:
    """[items, GENERAL + topics]: the general signals, then the topic vector."""
    return np.hstack([standings.signals(reviews, mean_ratings, faded), topics], dtype=np.float32)


def describe_profiles(
    standings: Standings, profiles: Array, mean_ratings: Array, learned: Sequence[Learned | None]
) -> Array:
    """As `describe_items`, from a `table` of profiles."""
    faded = np.array([own[FADED][0] if own else 0 for own in learned], np.float64)
    return describe_items(standings, profiles["reviews"], mean_ratings, faded, profiles["topic"])


def disliked(items: Array) -> Array:
    """Whether each row of `describe_items` has a mean rating below the middle of the scale."""
    return items[:, 0] < 0


def attention(ratings: Array, scale: Scale, viewed: int = 0) -> Array:
    """How much each viewed item, then each rated one, says about what the visitor wants.

    Even a poor rating shows an interest in that kind of item. Views are what the visitor wants
    now, so together they weigh at least as much as all the reviews.
    """
    shares = np.clip(scale.share(ratings), 0, 1)
    rated = _LEAST_ATTENTION + (1 - _LEAST_ATTENTION) * shares
    return np.concatenate([np.full(viewed, max(1, rated.sum() / max(viewed, 1))), rated])


@dataclass(frozen=True, slots=True)
class Interests:
    """What a visitor's items say about all other items."""

    topic: Array  # [topics]: the mean of their topics
    taste: Array  # [topics]: stars that the user adds for each topic
    linked: Array  # [links]: fingerprints, sorted and distinct
    strengths: Array  # [links]

    @classmethod
    def of(
        cls, weights: Array, topics: Array, learned: Sequence[Learned | None], taste: Array
    ) -> Self:
        """From one or more items, each with its `attention`, topic and what was learned for it."""
        linked, strengths = [np.empty(0, np.uint64)], [np.empty(0)]
        for weight, own in zip(weights, learned, strict=True):
            if own and LINKED in own:
                linked.append(own[LINKED])
                strengths.append(weight * own[STRENGTHS])
        distinct, place = np.unique(np.concatenate(linked), return_inverse=True)
        summed = np.bincount(place, np.concatenate(strengths), len(distinct))
        if len(distinct) > MAX_LINKED:
            strongest = np.sort(np.argpartition(summed, -MAX_LINKED)[-MAX_LINKED:])
            distinct, summed = distinct[strongest], summed[strongest]
        total = weights.sum()
        # Scores are log-odds, so much evidence for one item must add up like a logarithm.
        return cls(weights @ topics / total, taste, distinct, np.arcsinh(summed / np.sqrt(total)))

    def basis(self) -> Array:
        """[GENERAL + topics, 5]: takes a row of `describe_items` to the dense signals."""
        basis = np.zeros((GENERAL + len(self.topic), len(SIGNALS) - 1))
        basis[:GENERAL, :GENERAL] = np.eye(GENERAL)
        basis[GENERAL:, GENERAL:] = np.column_stack([self.topic, self.taste])
        return basis


@dataclass(frozen=True, slots=True)
class Ranker:
    general: Array  # [GENERAL]: the weights for a visitor of whom nothing is known
    personal: Array  # [SIGNALS]

    @classmethod
    def of(cls, bundle: Bundle) -> Self:
        weights = bundle.arrays[GENERAL_WEIGHTS], bundle.arrays[PERSONAL_WEIGHTS]
        if bundle.manifest.features.ranking == FORMAT_1.ranking:
            return cls(*(_from_format_1(old, bundle.manifest.scale) for old in weights))
        return cls(*weights)

    def to_arrays(self) -> dict[str, Array]:
        return {GENERAL_WEIGHTS: self.general, PERSONAL_WEIGHTS: self.personal}

    def likeness(self) -> Self:
        """The ranker for similar items, which approval and quality do not sway."""
        alike = np.isin(SIGNALS, ("topic", "links"))
        return type(self)(self.general, self.personal * alike)

    def direction(self, interests: Interests) -> Array:
        """[topics]: the way in topic space that raises this visitor's scores."""
        return np.asarray(interests.basis() @ self.personal[:-1])[GENERAL:]

    def scores(self, items: Array, rows: Mapping[int, int], interests: Interests | None) -> Array:
        """A score for each row of `describe_items`. `rows` finds an item by its fingerprint."""
        if interests is None:
            return np.asarray(items[:, :GENERAL] @ self.general.astype(np.float32))
        scores = np.asarray(items[:, GENERAL:] @ self.direction(interests).astype(np.float32))
        linked = np.fromiter(map(rows.get, interests.linked.tolist(), repeat(-1)), np.int64)
        present = (linked >= 0) & (linked < len(items))
        scores[linked[present]] += self.personal[-1] * interests.strengths[present]
        # Complaints have words too, so a visitor's interests may only lower a disliked item.
        scores *= (scores < 0) | ~disliked(items)
        scores += items[:, :GENERAL] @ self.personal[:GENERAL].astype(np.float32)
        return scores


def _from_format_1(weights: Array, scale: Scale) -> Array:
    """Weights for approval, from those for counts of reviews, which rose with any rating."""
    counts, quality = weights[:2], weights[2]
    # Approval already holds quality: near a usual rating, its log rises by 1 in a quarter of the
    # scale. It is also damped more than the counts were, which a larger weight makes up for.
    quality = max(quality - counts.sum() * 4 / (scale.high - scale.low), quality / 5)
    return np.concatenate([counts * 1.2, [quality], weights[GENERAL:]])


def best(scores: Array, fingerprints: Array, k: int) -> Array:
    """The rows of the k best scores above -inf, best first.

    Fingerprints break ties, so that the order in which a replica met the items does not show.
    """
    # A sample's k-th best is a floor that few rows pass: far cheaper than partitioning them all.
    rows = np.flatnonzero(scores >= _kth_best(scores[::_SAMPLE_STEP], k))
    rows = rows[scores[rows] >= _kth_best(scores[rows], k)]
    return np.asarray(rows[np.lexsort((fingerprints[rows], -scores[rows]))[:k]])


def _kth_best(scores: Array, k: int) -> float:
    lowest = float(np.finfo(scores.dtype).min)
    return lowest if len(scores) < k else max(lowest, float(np.partition(scores, -k)[-k]))
