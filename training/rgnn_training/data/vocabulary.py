"""Fitting the vocabulary: word counts, sentiment, repetition and topic vectors."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import lsqr
from sklearn.utils.extmath import randomized_svd

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.features import length_weights
from rgnn.model.graph import build_graphs
from rgnn.model.taste import word_matrix
from rgnn.review import Side
from rgnn.text.vocabulary import MIN_REVIEWS_A_WORD, Vocabulary
from rgnn_training.data.dataset import ENTRIES_AT_ONCE, Dataset

TOPICS = 32
MAX_WORDS = 50_000

_SENTIMENT_DAMPING = 3.0
_SENTIMENT_ITERATIONS = 20
_SENTIMENT_REVIEWS = 100_000
_REPEAT_DAMPING = 20.0
_REPEAT_FLOOR = 0.01
_TOPIC_ITEMS = 50_000


def fit_vocabulary(data: Dataset, norms: Norms, config: GraphConfig) -> Vocabulary:
    """The vocabulary of all the reviews."""
    frequency = data.holders(np.ones(len(data.corpus), bool))
    commonest = np.argsort(-frequency, kind="stable")[:MAX_WORDS]
    chosen = np.sort(commonest[frequency[commonest] >= MIN_REVIEWS_A_WORD])
    keys = np.concatenate([np.zeros(1, np.uint64), data.corpus.keys[chosen]])
    none = np.zeros(len(keys), np.float32)
    vectors, centre = np.zeros((len(keys), TOPICS), np.float32), np.zeros(TOPICS, np.float32)
    blank = Vocabulary(keys, np.array(0), none, none, none, none, vectors, centre)
    counted = recount(blank, data, np.ones(len(data.ratings), bool), norms, config)
    return _with_topics(counted, data, config)


def recount(
    vocabulary: Vocabulary, data: Dataset, known: Array, norms: Norms, config: GraphConfig
) -> Vocabulary:
    """The same words, with all that is counted about them taken from the known reviews alone."""
    columns = data.corpus.keys.searchsorted(vocabulary.keys[1:])
    speakers = known & (data.language == np.arange(data.language.max() + 1)[:, None])
    counts = np.array([data.holders(own)[columns] for own in speakers])
    usable = counts.sum(axis=0) >= MIN_REVIEWS_A_WORD
    # A word is common or rare within its language: "película" is no rarer for English reviews.
    as_if_all = counts * (known.sum() / speakers.sum(axis=1, keepdims=True).clip(min=1))
    frequency = (counts * as_if_all).sum(axis=0) / counts.sum(axis=0).clip(min=1)

    def per_row(values: Array, unknown: float = 0.0) -> Array:
        return np.append(unknown, np.where(usable, values, unknown)).astype(np.float32)

    return replace(
        vocabulary,
        reviews=np.array(known.sum()),
        frequency=per_row(frequency),
        sentiment=per_row(_sentiment(data, known, columns, usable, norms)),
        user_repeat=per_row(_repeat(data, "user", known, config)[columns], _REPEAT_FLOOR),
        item_repeat=per_row(_repeat(data, "item", known, config)[columns], _REPEAT_FLOOR),
    )


def _sentiment(data: Dataset, known: Array, columns: Array, usable: Array, norms: Norms) -> Array:
    """Ridge regression of the standardised rating on the words that a review holds."""
    if not usable.any():
        return np.zeros(len(columns))
    rows = np.flatnonzero(known)[:_SENTIMENT_REVIEWS]
    holds = data.corpus.holds[rows]
    weighted = sp.diags_array(length_weights(np.diff(holds.indptr))) @ holds[:, columns[usable]]
    standard = (data.ratings.values[rows] - norms.mean) / norms.spread
    weights = np.zeros(len(columns))
    damp = np.sqrt(_SENTIMENT_DAMPING)
    weights[usable] = lsqr(weighted, standard, damp, iter_lim=_SENTIMENT_ITERATIONS)[0]
    return weights


def _repeat(data: Dataset, side: Side, known: Array, config: GraphConfig) -> Array:
    """Given one review with the word, the chance that another of its owner's has it too."""
    size = len(data.corpus.keys)
    repeats, chances = np.zeros((2, size))
    for histories in data.ratings.histories(side, config.window, known).parts(ENTRIES_AT_ONCE):
        counts, others = data.word_counts(histories), np.maximum(histories.lengths - 1, 0)
        weights = 1 / np.sqrt(others + 1)  # Otherwise the longest histories would decide alone.
        chances += (weights * others) @ counts
        counts.data *= counts.data - 1
        repeats += weights @ counts
    return np.asarray((repeats + _REPEAT_FLOOR * _REPEAT_DAMPING) / (chances + _REPEAT_DAMPING))


def _with_topics(vocabulary: Vocabulary, data: Dataset, config: GraphConfig) -> Vocabulary:
    """Word vectors from an SVD of the item-word matrix."""
    histories = data.ratings.histories("item", config.window)
    histories = histories.take(np.argsort(-histories.lengths, kind="stable")[:_TOPIC_ITEMS])
    graphs = build_graphs(data.corpus, data.ratings.values, histories, vocabulary, config)
    matrix = word_matrix(graphs, vocabulary)
    if not matrix.count_nonzero():
        return vocabulary
    _, strengths, directions = randomized_svd(matrix, min(TOPICS, *matrix.shape), random_state=0)
    vectors = np.zeros_like(vocabulary.vectors)
    vectors[:, : len(directions)] = directions.T * (strengths > 1e-4 * strengths[0])
    weights = histories.lengths * (matrix.sum(axis=1) > 0)
    centre = np.average(matrix @ vectors, axis=0, weights=weights).astype(np.float32)
    return replace(vocabulary, vectors=vectors, topic_centre=centre)
