"""Biases as damped mean residuals, and what is left of the ratings once they are taken out."""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.config import Norms
from rgnn.model.feature_set import CURRENT
from rgnn.model.ratings import Histories, Ratings
from rgnn.review import SIDES, Side, other

DRIFT_DECAYS = (0.6, 0.9, 0.98)
LEANING_SIZE = len(CURRENT.leanings)

_DAMPING = 3.0
_NOISE_DAMPING = 8.0
_OUTLIER = 1.4  # A residual is clipped at this many times the usual one.
_MOST_RELIABLE = 3.0  # Without a cap, one who always gives five stars would outvote all.


def damped_bias(histories: Histories, unexplained: Array, damping: float) -> Array:
    """`unexplained` is each entry's rating, less the mean and the other side's bias."""
    return np.asarray(histories.total(unexplained) / (histories.lengths + damping))


class BiasEquations:
    """Everybody's `damped_bias` at once. Each side's depends on the other's."""

    def __init__(self, ratings: Ratings, histories: Mapping[Side, Histories], mean: float) -> None:
        self._totals, self._neighbours = {}, {}
        for side, own in histories.items():
            self._totals[side] = own.total(ratings.values[own.reviews] - mean)
            columns = ratings.index[other(side)][own.reviews].astype(np.int32)
            entries = np.ones(len(columns), np.float32), columns, own.starts.astype(np.int32)
            self._neighbours[side] = sp.csr_array(entries, (len(own), len(histories[other(side)])))

    def settle(
        self,
        damping: Mapping[Side, float],
        *,
        start: Mapping[Side, Array] | None = None,
        tolerance: float = 1e-6,
        max_sweeps: int = 500,
    ) -> dict[Side, Array]:
        """Update each side from the other, until no bias moves by more than the tolerance."""
        biases = dict(start or {side: np.zeros(len(self._totals[side])) for side in SIDES})
        for _ in range(max_sweeps):
            moved = 0.0
            for side in reversed(SIDES):
                neighbours = self._neighbours[side]
                unexplained = self._totals[side] - neighbours @ biases[other(side)]
                updated = unexplained / (np.diff(neighbours.indptr) + damping[side])
                moved = max(moved, np.abs(updated - biases[side]).max(initial=0))
                biases[side] = updated
            if moved <= tolerance:
                break
        return biases


def bias_ratings(
    ratings: Ratings, biases: Mapping[Side, Array], mean: float, rows: Array | slice
) -> Array:
    return np.asarray(mean + sum(biases[side][ratings.index[side][rows]] for side in SIDES))


def residuals_of(ratings: Ratings, biases: Mapping[Side, Array], mean: float) -> Array:
    """[reviews]: what the biases leave of each rating."""
    return np.asarray(ratings.values - bias_ratings(ratings, biases, mean, slice(None)))


def reliabilities(histories: Histories, residuals: Array, norms: Norms) -> Array:
    """[owners]: the shop's usual squared residual ÷ this owner's. Steady raters count for more."""
    squares = histories.total(np.square(residuals / norms.residual))
    return np.asarray((histories.lengths + _NOISE_DAMPING) / (squares + _NOISE_DAMPING))


def leanings(
    histories: Histories,
    biases: Array,
    residuals: Array,
    reliability: Array,
    norms: Norms,
    recency: bool,
) -> Array:
    """[owners, LEANING_SIZE]: the bias, and what else an owner's residuals tell.

    `residuals` and the other side's `reliability` have one value for each entry.
    """
    standard, n = residuals / norms.spread, histories.lengths
    usual = norms.residual / norms.spread

    def mean(values: Array, weights: Array) -> Array:
        return np.asarray(histories.total(weights * values) / (histories.total(weights) + _DAMPING))

    alike = np.ones(len(standard))
    columns = [
        biases / norms.spread,
        biases / norms.spread * _DAMPING / (n + _DAMPING),  # It damps short histories.
        mean(np.minimum(standard**2, 9), alike),
        mean(standard.clip(-_OUTLIER * usual, _OUTLIER * usual), alike),
        mean(standard, np.minimum(reliability, _MOST_RELIABLE)),
        *(mean(standard, decay**histories.age) * recency for decay in DRIFT_DECAYS),
    ]
    return np.stack(columns, axis=1).astype(np.float32)
