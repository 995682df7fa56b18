"""Learning what a catalogue entry foretells, from the items that have both an entry and reviews."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import lsqr
from sklearn.utils.extmath import randomized_svd

from rgnn.arrays import Array
from rgnn.item import Item
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.descriptions import Describer, Descriptions, term_matrix, topics_of_own_words
from rgnn.model.entry_terms import EntryTerms
from rgnn.review import Side
from rgnn.text.vocabulary import Vocabulary
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.languages import stop_words

_UNREVIEWED_READ = 20_000
_MAX_TERMS = 20_000
_FEWEST_HOLDERS = 2  # A term that one entry has to itself, such as a serial number, is an id.
_TRAITS = 16
_TRAIT_SCALE = 0.55
_ITERATIONS = 30
_TOPIC_PENALTY = 1.2
_TOPIC_DAMPING = 3.0
_VARIANCE_A_KIND = 0.1  # The share of the biases' variance that each kind of term may explain.
_VARIANCE_LEFT = 0.25


@dataclass(frozen=True, slots=True)
class Catalogue:
    describer: Describer
    descriptions: Descriptions  # They have a row for each reviewed item.
    _terms: sp.csr_array
    _biases: "_BiasTeacher"

    @classmethod
    def of(
        cls,
        entries: Mapping[str, Item],
        data: Dataset,
        word_topics: Array,
        vocabulary: Vocabulary,
        norms: Norms,
        damping: Mapping[Side, float],
        config: GraphConfig,
    ) -> Self:
        ids, teacher = data.ratings.ids["item"], _BiasTeacher(data, norms, damping, config.window)
        unreviewed = islice(sorted(entries.keys() - set(ids)), _UNREVIEWED_READ)
        analyser = config.analyser(stop_words(), data.reviews.languages)
        terms = EntryTerms.of(map(entries.get, chain(ids, unreviewed)), analyser)
        keys, idf = commonest_terms(terms)
        every = term_matrix(terms, keys, idf)
        x, reviews = every[: len(ids)], data.ratings.histories("item", config.window).lengths

        topics = np.zeros((x.shape[1], vocabulary.vectors.shape[1]), np.float32)
        if x.nnz:
            missed = word_topics - topics_of_own_words(terms, vocabulary)[: len(ids)]
            weights = word_topics.any(axis=1) * reviews / (reviews + _TOPIC_DAMPING)
            topics = np.column_stack([_ridge(x, y, weights, _TOPIC_PENALTY) for y in missed.T])
        biases = teacher(x, np.ones(len(data.ratings), bool))
        describer = Describer(keys, idf, biases, topics, _directions(x, reviews))
        return cls(describer, describer(terms, vocabulary).take(np.arange(len(ids))), x, teacher)

    def known_from(self, known: Array) -> Descriptions:
        """The descriptions, with biases learned from the reviews that a mask allows."""
        return self.descriptions._replace(biases=self._terms @ self._biases(self._terms, known))


@dataclass(frozen=True, slots=True)
class _BiasTeacher:
    data: Dataset
    norms: Norms
    damping: Mapping[Side, float]
    window: int

    def __call__(self, x: sp.csr_array, known: Array) -> Array:
        """[terms]: the regression of items' undamped biases, each weighed by how sure it is."""
        if not x.nnz:
            return np.zeros(x.shape[1], np.float32)
        items = self.data.settled(known, self.norms, self.damping, self.window).residuals("item")
        damping, n = self.damping["item"], items.histories.lengths
        # A damping is the variance of a rating's noise ÷ that of the biases.
        weights = n / (1 + n * _VARIANCE_LEFT / damping)
        undamped = items.biases * (n + damping) / np.maximum(n, 1)
        return _ridge(x, undamped, weights, damping / _VARIANCE_A_KIND)


def commonest_terms(terms: EntryTerms) -> tuple[Array, Array]:
    """The sorted keys of the terms to keep, and their IDF."""
    keys, holders = np.unique(terms.keys, return_counts=True)
    commonest = np.argsort(-holders, kind="stable")[:_MAX_TERMS]
    kept = np.sort(commonest[holders[commonest] >= _FEWEST_HOLDERS])
    return keys[kept], np.log1p(terms.entries / holders[kept]).astype(np.float32)


def _ridge(x: sp.csr_array, y: Array, weights: Array, penalty: float) -> Array:
    roots = np.sqrt(weights)
    found = lsqr(sp.diags_array(roots) @ x, roots * y, np.sqrt(penalty), iter_lim=_ITERATIONS)[0]
    return np.asarray(found, np.float32)


def _directions(x: sp.csr_array, reviews: Array) -> Array:
    """[terms, traits]: the main directions in which the much reviewed items' entries lie."""
    weighted = sp.diags_array(np.sqrt(reviews)) @ x[:, :-1]
    if not weighted.count_nonzero():
        return np.zeros((x.shape[1], 0), np.float32)
    _, _, directions = randomized_svd(weighted, min(_TRAITS, *weighted.shape), random_state=0)
    return np.pad(directions.T * _TRAIT_SCALE, ((0, 1), (0, 0))).astype(np.float32)
