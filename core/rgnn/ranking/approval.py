"""How an item stands with its customers: the ranking signals that are the same for everybody.

A review's approval runs from -1 at the bottom of the scale, through 0 in the middle, to 1 at the
top. Each signal rises with the item's summed approval and none rises with its number of reviews,
so a rating in the lower half of the scale can only lower it. A buyer is taken to approve as the
item's reviewers do.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.bundle import Manifest
from rgnn.scale import OneOrMany, Scale

RECENT_SHARE = 0.1
"""A review fades by 1/e once this share of the reviews is newer."""

_APPROVAL_DAMPING = 5.0
_BUYERS_APPROVAL, _BUYERS_DAMPING = 0.6, 10.0  # It holds until reviews say otherwise.


def approval(ratings: OneOrMany, scale: Scale) -> OneOrMany:
    """It is linear, so an item's sum follows from its count and its mean rating."""
    approvals: OneOrMany = 2 * scale.share(ratings) - 1
    return approvals


def is_liked(ratings: Array | float, scale: Scale) -> Any:
    """A rating in the top quarter of the scale marks an item that was worth recommending."""
    return ratings >= scale.low + 0.75 * (scale.high - scale.low)


@dataclass(frozen=True, slots=True)
class Standings:
    scale: Scale
    mean: float  # the rating towards which an item with few reviews is drawn
    damping: float  # how many reviews that rating counts as

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        return cls(manifest.scale, manifest.config.norms.mean, manifest.config.damping["item"])

    def is_poor(self, reviews: Array, mean_ratings: Array) -> Array:
        """Whether each item's mean rating lies below the middle of the scale."""
        return self._total(reviews, mean_ratings) < 0

    def signals(
        self, reviews: Array, mean_ratings: Array, faded: Array, demand: Array, recent_demand: Array
    ) -> Array:
        """[items, 3]: approval, recent approval and quality. The first is negative if disliked.

        `faded` is the reviews' approval that no longer counted as recent when the model was
        trained. Every review since then counts in full, so the trend moves without retraining.
        Demand is counted in buyers.
        """
        total = self._total(reviews, mean_ratings)
        damped = total + self.damping * approval(self.mean, self.scale)
        # Below the middle a mean would not do: two stars would raise that of a one-star item.
        quality = np.where(damped > 0, damped / (reviews + self.damping), -np.log1p(abs(damped)))
        vote = np.maximum(total + _BUYERS_DAMPING * _BUYERS_APPROVAL, 0)
        vote /= reviews + _BUYERS_DAMPING
        recent, total = total - faded + vote * recent_demand, total + vote * demand
        return np.column_stack(
            [
                np.sign(total) * np.log1p(abs(total) / _APPROVAL_DAMPING),
                np.log1p(np.maximum(recent, 0)),
                quality * (self.scale.high - self.scale.low) / 2,
            ]
        )

    def _total(self, reviews: Array, mean_ratings: Array) -> Array:
        # A mean is kept in single precision, and its error must not turn a tie into dislike.
        return np.asarray(reviews * approval(mean_ratings, self.scale).round(6))
