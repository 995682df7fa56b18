"""What a visitor has done with items, and how much each of those says about what they want."""

import math
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.event import Event
from rgnn.review import Review
from rgnn.scale import Scale

HISTORY = 200
"""How many of the items that a user reviewed or bought shape a list: the newest."""
GLANCES = 20
"""How many of the items that they only viewed or put in a cart do."""


class Relation(IntEnum):
    """Of a user's several relations to one item, the highest counts."""

    GIVEN = 0  # The request names it as viewed.
    VIEW = 1
    CART = 2
    PURCHASE = 3
    REVIEW = 4


RELATIONS = {"view": Relation.VIEW, "cart": Relation.CART, "purchase": Relation.PURCHASE}

_ATTENTION = np.array([1.0, 0.2, 0.5, 0.85, math.nan])
_LEAST_ATTENTION = 0.25
_DECAY = 0.995
_BROWSED = 10


class History(NamedTuple):
    """The given items, and then the user's own, newest first."""

    relations: Array
    ratings: Array  # NaN but for reviews

    @classmethod
    def of(
        cls, given: Sequence[str], reviews: Iterable[Review], events: Iterable[Event]
    ) -> tuple[list[str], Self]:
        """The items' ids, and what was done with each."""
        done: dict[str, tuple[Relation, int, float]] = {}
        for event in events:
            this = RELATIONS[event.type], event.happened, math.nan
            done[event.item] = max(done.get(event.item, this), this, key=lambda each: each[:2])
        for review in reviews:
            # The purchase says when the item was chosen, and its review may come long after.
            relation, bought, _ = done.get(review.item, (None, 0, 0))
            chosen = bought if relation == Relation.PURCHASE else review.written
            done[review.item] = Relation.REVIEW, chosen, review.rating
        own = sorted(done, key=lambda item: (done[item][1], item), reverse=True)
        kept = within_limits(np.array([done[item][0] for item in own], np.int8))
        own = [item for item, is_kept in zip(own, kept, strict=True) if is_kept]
        relations = [Relation.GIVEN] * len(given) + [done[item][0] for item in own]
        ratings = [math.nan] * len(given) + [done[item][2] for item in own]
        return [*given, *own], cls(np.array(relations, np.int8), np.array(ratings, np.float64))

    @property
    def owned(self) -> Array:
        return self.relations >= Relation.PURCHASE

    @property
    def browsed(self) -> int:
        """How many of the first items show what is wanted now: none has been chosen since."""
        given = int(np.count_nonzero(self.relations == Relation.GIVEN))
        glances = int(np.append(self.owned, True).argmax())
        return min(glances, given + _BROWSED)

    def attention(self, scale: Scale) -> Array:
        """Even a poor rating shows an interest in that kind of item.

        The browsed items together weigh at least as much as all the others.
        """
        shares = np.clip(scale.share(self.ratings), 0, 1)
        rated = _LEAST_ATTENTION + (1 - _LEAST_ATTENTION) * shares
        weights = np.where(self.relations == Relation.REVIEW, rated, _ATTENTION[self.relations])
        now, earlier = np.split(weights, [self.browsed])
        earlier *= _DECAY ** np.arange(len(earlier))
        if len(now):
            now *= max(1, max(earlier.sum(), 1) / now.sum())
        return weights


def within_limits(relations: Array) -> Array:
    """Which of a user's own items, newest first, shape a list."""
    owned = relations >= Relation.PURCHASE
    return np.where(owned, owned.cumsum() <= HISTORY, (~owned).cumsum() <= GLANCES)
