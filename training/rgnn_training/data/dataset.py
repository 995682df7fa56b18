"""A shop's reviews in the forms that training reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.biases import residuals_of, settle_biases
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.ratings import Histories, Ratings
from rgnn.model.review_table import ReviewSource, ReviewTable
from rgnn.model.statistics import SettledRatings
from rgnn.model.taste import read_topics
from rgnn.progress import Progress
from rgnn.review import SIDES, UNDATED, Side
from rgnn.scale import Scale
from rgnn.text.corpus import Corpus
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.languages import number_languages, stop_words

ENTRIES_AT_ONCE = 20_000
"""Histories are taken in parts of this size where all of them would take much memory."""

_SWEEPS = 10
_EXACTLY_COUNTED = 2**24  # Single precision counts no further.
_SHORTEST_ERA = 90 * 86_400e6  # In microseconds. Reviews of one day would make tomorrow far off.
_SMALLEST_SPREAD = 0.01  # A young shop's ratings may all be the same.


@dataclass(frozen=True)
class Dataset:
    """Every array has one row a review, newest first."""

    reviews: ReviewTable
    languages: tuple[str, ...]
    scale: Scale

    @classmethod
    def of(
        cls, source: ReviewSource, scale: Scale, config: GraphConfig, progress: Progress
    ) -> Self:
        analyser = config.analyser(stop_words())
        reviews = ReviewTable.of(source, analyser, progress)
        return cls(reviews, analyser.languages, scale)

    @cached_property
    def language(self) -> Array:
        """[reviews]: the number of each one's language."""
        return number_languages(self.reviews.langs)

    @property
    def ratings(self) -> Ratings:
        return self.reviews.ratings

    @property
    def written(self) -> Array:
        return self.reviews.written

    @property
    def corpus(self) -> Corpus:
        return self.reviews.corpus

    def norms(self, known: Array, damping: Mapping[Side, float], window: int) -> Norms:
        ratings, values = self.ratings, self.ratings.values[known]
        histories = {side: ratings.histories(side, window, known) for side in SIDES}
        biases = settle_biases(ratings, histories, values.mean(), damping, max_sweeps=_SWEEPS)
        smallest = _SMALLEST_SPREAD * (self.scale.high - self.scale.low)
        dates = self.written[self.written != UNDATED]
        return Norms(
            mean=values.mean(),
            spread=max(values.std(), smallest),
            residual=max(residuals_of(ratings, biases, values.mean())[known].std(), smallest),
            top=values.max(),
            top_share=np.mean(values == values.max()),
            log_length=np.log1p(self.corpus.lengths[known]).mean(),
            written=dates.mean() if len(dates) else 0,
            written_spread=max(dates.std(), _SHORTEST_ERA) if len(dates) else 0,
        )

    def settled(
        self, known: Array, norms: Norms, damping: Mapping[Side, float], window: int
    ) -> SettledRatings:
        """The reviews that a mask allows, under biases that have nearly converged."""
        histories = {side: self.ratings.histories(side, window, known) for side in SIDES}
        biases = settle_biases(self.ratings, histories, norms.mean, damping, max_sweeps=_SWEEPS)
        return SettledRatings(self.ratings, histories, biases, norms)

    def word_counts(self, histories: Histories) -> sp.csr_array:
        """[owners, corpus words]: how many of each owner's reviews hold each word."""
        return self._summed(histories.reviews, histories.starts)

    def holders(self, among: Array) -> Array:
        """[corpus words]: how many of the reviews that a mask allows hold each word."""
        rows = np.flatnonzero(among)
        starts = np.append(np.arange(0, len(rows), _EXACTLY_COUNTED), len(rows))
        return np.asarray(self._summed(rows, starts).toarray().sum(axis=0, dtype=np.float64))

    def item_topics(
        self, histories: Histories, vocabulary: Vocabulary, config: GraphConfig
    ) -> Array:
        """[items, topics], by their reviews' words alone."""
        return read_topics(self.corpus, self.ratings.values, histories, vocabulary, config)

    def _summed(self, rows: Array, starts: Array) -> sp.csr_array:
        holds, ones = self.corpus.holds, np.ones(len(rows), np.float32)
        # With wider indices than its own, SciPy would first copy all of `holds`.
        indices = (x.astype(holds.indptr.dtype) for x in (rows, starts))
        return sp.csr_array((ones, *indices), (len(starts) - 1, len(self.ratings))) @ holds
