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
class Neighbours:
    """The other side of some histories, with a row for each of its users or items."""

    of_entry: Array  # [entries]: the row of each review's other side
    reliability: Array


@dataclass(frozen=True, slots=True)
class Residuals:
    """What the mean and both sides' biases leave of some owners' ratings."""

    histories: Histories
    neighbours: Neighbours
    norms: Norms
    biases: Array  # [owners]
    values: Array  # [entries]

    def reliability(self) -> Array:
        return reliabilities(self.histories, self.values, self.norms)

    def leanings(self, recency: bool) -> Array:
        weights = self.neighbours.reliability[self.neighbours.of_entry]
        return leanings(self.histories, self.biases, self.values, weights, self.norms, recency)

    def tastes(self, item_topics: Array, config: TasteConfig) -> Array:
        """For users alone. `item_topics` has a row for each neighbour."""
        return tastes(self.histories, self.neighbours.of_entry, item_topics, self.values, config)


class SettledRatings:
    """A whole shop's windows under biases that have converged, so all neighbours are known."""

    def __init__(
        self,
        ratings: Ratings,
        windows: Mapping[Side, Histories],
        biases: Mapping[Side, Array],
        norms: Norms,
    ) -> None:
        self._ratings, self._windows, self._biases, self._norms = ratings, windows, biases, norms
        self._left = residuals_of(ratings, biases, norms.mean)
        self._reliability = {
            side: reliabilities(windows[side], self._left[windows[side].reviews], norms)
            for side in SIDES
        }

    def residuals(self, side: Side, owners: Array) -> Residuals:
        histories, opposite = self._windows[side].take(owners), other(side)
        rows = self._ratings.index[opposite][histories.reviews]
        neighbours = Neighbours(rows, self._reliability[opposite])
        left = self._left[histories.reviews]
        return Residuals(histories, neighbours, self._norms, self._biases[side][owners], left)
