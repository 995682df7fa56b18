"""A shop's reviews in the forms that training reads."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.biases import BiasEquations, residuals_of
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.ratings import Ratings
from rgnn.model.statistics import SettledRatings
from rgnn.model.taste import topics_of_words
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import SIDES, UNDATED, Side
from rgnn.scale import Scale
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data import counting

_SWEEPS = 10
_SHORTEST_ERA = 90 * 86_400e6  # In microseconds. Reviews of one day would make tomorrow far off.
_SMALLEST_SPREAD = 0.01  # A young shop's ratings may all be the same.


@dataclass(frozen=True)
class Dataset:
    """Every array has one row a review, newest first."""

    reviews: PartitionedReviews
    scale: Scale

    @property
    def ratings(self) -> Ratings:
        return self.reviews.ratings

    @property
    def written(self) -> Array:
        return self.reviews.written

    def norms(self, known: Array, damping: Mapping[Side, float], window: int) -> Norms:
        ratings, values = self.ratings, self.ratings.values[known]
        histories = {side: ratings.histories(side, window, known) for side in SIDES}
        biases = BiasEquations(ratings, histories, values.mean()).settle(
            damping, max_sweeps=_SWEEPS
        )
        smallest = _SMALLEST_SPREAD * (self.scale.high - self.scale.low)
        dates = self.written[self.written != UNDATED]
        return Norms(
            mean=values.mean(),
            spread=max(values.std(), smallest),
            residual=max(residuals_of(ratings, biases, values.mean())[known].std(), smallest),
            top=values.max(),
            top_share=np.mean(values == values.max()),
            log_length=np.log1p(self.reviews.keywords[known], dtype=float).mean(),
            written=dates.mean() if len(dates) else 0,
            written_spread=max(dates.std(), _SHORTEST_ERA) if len(dates) else 0,
        )

    def settled(
        self, known: Array, norms: Norms, damping: Mapping[Side, float], window: int
    ) -> SettledRatings:
        """The reviews that a mask allows, under biases that have nearly converged."""
        histories = {side: self.ratings.histories(side, window, known) for side in SIDES}
        biases = BiasEquations(self.ratings, histories, norms.mean).settle(
            damping, max_sweeps=_SWEEPS
        )
        return SettledRatings(self.ratings, histories, biases, norms)

    def total(self, side: Side, task: Callable[..., Array], *shared: object) -> Array:
        """The sum of what a task finds in each of the side's parts."""
        return np.asarray(sum(self.reviews.map(side, task, *shared)))

    def sentiments(self, vocabulary: Vocabulary) -> Array:
        """[reviews]"""
        found = np.zeros(len(self.ratings))
        for rows, own in self.reviews.map("item", counting.sentiments, vocabulary):
            found[rows] = own
        return found

    def item_words(self, known: Array, vocabulary: Vocabulary, config: GraphConfig) -> sp.csr_array:
        """[items, words]: the `word_matrix` of the reviews that a mask allows."""
        return stacked(self.reviews.map("item", counting.item_words, vocabulary, known, config))

    def item_topics(self, known: Array, vocabulary: Vocabulary, config: GraphConfig) -> Array:
        """[items, topics], by those reviews' words alone."""
        return topics_of_words(self.item_words(known, vocabulary, config), vocabulary)


def stacked(found: Iterable[tuple[Array, sp.csr_array]]) -> sp.csr_array:
    """One matrix of the parts' rows, in the order of the numbers beside them."""
    numbers, matrices = zip(*found, strict=True)
    return sp.vstack(matrices, format="csr")[np.argsort(np.concatenate(numbers))]
