"""What ratings put into a profile: its bias, leanings, reliability and taste.

Training's examples, publishing and a single write all get these from `Residuals`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from rgnn.arrays import Array
from rgnn.model.biases import leanings, reliabilities, residuals_of
from rgnn.model.config import Norms, TasteConfig
from rgnn.model.ratings import Histories, Ratings
from rgnn.model.taste import tastes
from rgnn.review import SIDES, Side, other


@dataclass(frozen=True, slots=True)
class Residuals:
    """What the mean and both sides' biases leave of some owners' ratings."""

    histories: Histories
    neighbour: Array  # [entries]: the row of each review's other side
    neighbours_reliability: Array  # [rows]
    norms: Norms
    biases: Array  # [owners]
    values: Array  # [entries]

    def reliability(self) -> Array:
        return reliabilities(self.histories, self.values, self.norms)

    def leanings(self, recency: bool) -> Array:
        weights = self.neighbours_reliability[self.neighbour]
        return leanings(self.histories, self.biases, self.values, weights, self.norms, recency)

    def tastes(self, traits: Array, config: TasteConfig) -> Array:
        """A user's taste, or an item's appeal. `traits` has a row for each neighbour."""
        return tastes(self.histories, self.neighbour, traits, self.values, config)


class SettledRatings:
    """A whole shop's windows under biases that have converged, so all neighbours are known."""

    def __init__(
        self,
        ratings: Ratings,
        windows: Mapping[Side, Histories],
        biases: Mapping[Side, Array],
        norms: Norms,
        reliability: dict[Side, Array] | None = None,
    ) -> None:
        """A part of a shop has the windows of one side, and is given everybody's `reliability`."""
        self._ratings, self._windows, self._biases, self._norms = ratings, windows, biases, norms
        self._left = residuals_of(ratings, biases, norms.mean)
        self.reliability = reliability or {
            side: reliabilities(windows[side], self._left[windows[side].reviews], norms)
            for side in SIDES
        }

    def residuals(self, side: Side, owners: Array | None = None) -> Residuals:
        """Of these owners, or else of all."""
        histories, biases, opposite = self._windows[side], self._biases[side], other(side)
        if owners is not None:
            histories, biases = histories.take(owners), biases[owners]
        rows, left = self._ratings.index[opposite][histories.reviews], self._left[histories.reviews]
        return Residuals(histories, rows, self.reliability[opposite], self._norms, biases, left)
