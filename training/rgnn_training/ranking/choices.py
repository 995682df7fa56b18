"""Held-out reviews as choices among candidates, and the weights that make them most likely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from rgnn.arrays import Array, starts_of
from rgnn.ranking.signals import Interests

_LIKELIEST_LINKS = 200
_DRAWN = 400
_TRUST_IN_DEFAULTS = 5.0


@dataclass(frozen=True, slots=True)
class Choice:
    """The items that one user went on to like, among a sample of those on offer."""

    signals: Array  # [candidates, SIGNALS]
    stands_for: Array  # [candidates]: the log of how many items each candidate represents
    chosen: Array  # [SIGNALS]: the mean over the liked items


class Offer:
    """The items that had reviews, sampled so that a choice costs the same in any catalogue."""

    def __init__(self, items: Array, reviews: Array, rng: np.random.Generator) -> None:
        self._items, self._rng = items, rng
        self._shares = np.sqrt(reviews) / np.sqrt(reviews).sum()
        self._bounds = np.cumsum(self._shares)

    def choice(self, interests: Interests, own: Array, liked: Array) -> Choice:
        """The user's `own` items are not on offer. Fingerprints here are row numbers."""
        linked = interests.linked.astype(np.int64)
        likeliest = linked[np.argsort(-interests.strengths)[:_LIKELIEST_LINKS]]
        certain = np.concatenate([liked, likeliest[~np.isin(likeliest, np.append(own, liked))]])
        # Evenly spaced draws from a random start vary less than independent ones.
        marks = (np.arange(_DRAWN) + self._rng.random()) / _DRAWN * self._bounds[-1]
        drawn = np.unique(np.searchsorted(self._bounds, marks))
        drawn = drawn[~np.isin(drawn, np.append(own, certain))]
        odds = np.minimum(self._shares[drawn] * _DRAWN, 1)

        rows = np.concatenate([certain, drawn])
        links = np.zeros(len(rows))
        _, here, there = np.intersect1d(rows, linked, assume_unique=True, return_indices=True)
        links[here] = interests.strengths[there]
        signals = np.column_stack([self._items[rows] @ interests.basis(), links])
        stands_for = np.concatenate([np.zeros(len(certain)), -np.log(odds)])
        return Choice(signals, stands_for, signals[: len(liked)].mean(axis=0))


def likeliest_weights(
    choices: Sequence[Choice], defaults: Array, floors: Array, units: Array
) -> Array:
    """Softmax regression on the first signals, one for each default, each measured in its unit.

    With few choices the weights stay near the defaults, and none falls below its floor.
    """
    if not choices:
        return np.asarray(defaults / units)
    width = len(defaults)
    signals = np.concatenate([choice.signals[:, :width] for choice in choices]) / units
    chosen = np.sum([choice.chosen[:width] for choice in choices], axis=0) / units
    stands_for = np.concatenate([choice.stands_for for choice in choices])
    lengths = np.array([len(choice.signals) for choice in choices])
    starts = starts_of(lengths)[:-1]

    def loss(weights: Array) -> tuple[float, Array]:
        scores = signals @ weights + stands_for
        peaks = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(peaks, lengths))
        totals = np.add.reduceat(odds, starts)
        pull = _TRUST_IN_DEFAULTS * (weights - defaults)
        value = (np.log(totals) + peaks).sum() - chosen @ weights + pull @ (weights - defaults) / 2
        slope = (odds / np.repeat(totals, lengths)) @ signals - chosen + pull
        return value / len(choices), slope / len(choices)

    bounds = [(floor, None) for floor in floors]
    found = minimize(loss, defaults, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
    return np.asarray(found.x / units)
