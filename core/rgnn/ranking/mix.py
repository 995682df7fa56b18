"""How much of a list may be more of what the shopper already has."""

import math

import numpy as np

from rgnn.arrays import Array
from rgnn.ranking.history import History
from rgnn.ranking.items import Described

_GROWTH = 0.6  # Somebody who has many items has more kinds to repeat.
_LEAST_SHARE = 0.2
_NUDGE = 1e-4


def is_familiar(items: Described, own: Described, history: History) -> Array:
    """Whether each item would replace one of the shopper's, and is no kind that they now browse."""
    replaces = items.substitutes(own)
    is_wanted = replaces[:, : history.browsed].any(axis=1)
    return np.asarray(replaces[:, history.owned].any(axis=1) & ~is_wanted)


def spaced(scores: Array, familiar: Array, mix: float, owned: int) -> Array:
    """Falling scores, with familiar items lowered to their share of every start of the list."""
    share = max(1 - 1 / (1 + mix * math.pow(max(owned, 1), _GROWTH)), _LEAST_SHARE)
    others, turns = scores[~familiar], np.arange(np.count_nonzero(familiar))
    ahead = np.minimum(np.floor(turns / share + 1e-9).astype(np.int64) - turns, len(others))
    ceilings = np.append(np.inf, others)[ahead] - _NUDGE * (turns + 1)
    lowered = scores.copy()
    lowered[familiar] = np.minimum(scores[familiar], ceilings)
    return lowered
