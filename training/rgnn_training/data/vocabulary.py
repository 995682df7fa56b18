"""Fitting the vocabulary: word counts, sentiment, repetition and topic vectors."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import lsqr
from sklearn.utils.extmath import randomized_svd

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig, Norms
from rgnn.model.taste import topics_of_words
from rgnn.review import Side
from rgnn.text.vocabulary import MIN_REVIEWS_A_WORD, Vocabulary
from rgnn_training.data import counting
from rgnn_training.data.dataset import Dataset, stacked
from rgnn_training.data.languages import number_languages

TOPICS = 32
MAX_WORDS = 50_000

_SENTIMENT_DAMPING = 3.0
_SENTIMENT_ITERATIONS = 20
_SENTIMENT_REVIEWS = 100_000
_REPEAT_DAMPING = 20.0
_REPEAT_FLOOR = 0.01
_TOPIC_ITEMS = 50_000


def fit_vocabulary(data: Dataset, norms: Norms, config: GraphConfig) -> tuple[Vocabulary, Array]:
    """The vocabulary of all the reviews, and each item's topics under it."""
    keys = np.concatenate([np.zeros(1, np.uint64), _commonest_keys(data)])
    none, every = np.zeros(len(keys), np.float32), np.ones(len(data.ratings), bool)
    vectors, centre = np.zeros((len(keys), TOPICS), np.float32), np.zeros(TOPICS, np.float32)
    blank = Vocabulary(keys, np.array(0), none, none, none, none, vectors, centre)
    counted = recount(blank, data, every, norms, config)
    words = data.item_words(every, counted, config)
    lengths = np.bincount(data.ratings.index["item"]).clip(max=config.window)
    vocabulary = _with_topics(counted, words, lengths)
    return vocabulary, topics_of_words(words, vocabulary)


def recount(
    vocabulary: Vocabulary, data: Dataset, known: Array, norms: Norms, config: GraphConfig
) -> Vocabulary:
    """The same words, with all that is counted about them taken from the known reviews alone."""
    keys, languages = vocabulary.keys[1:], number_languages(data.reviews.language_counts)
    found = data.total("item", counting.holders, keys, known, languages)
    speakers, counts = found[:, :1], found[:, 1:]
    usable = counts.sum(axis=0) >= MIN_REVIEWS_A_WORD
    # A word is common or rare within its language: "película" is no rarer for English reviews.
    as_if_all = counts * (known.sum() / speakers.clip(min=1))
    frequency = (counts * as_if_all).sum(axis=0) / counts.sum(axis=0).clip(min=1)

    def per_row(values: Array, unknown: float = 0.0) -> Array:
        return np.append(unknown, np.where(usable, values, unknown)).astype(np.float32)

    def repeat(side: Side) -> Array:
        """Given one review with the word, the chance that another of its owner's has it too."""
        repeats, chances = data.total(side, counting.repeats, side, keys, known, config.window)
        shares = (repeats + _REPEAT_FLOOR * _REPEAT_DAMPING) / (chances + _REPEAT_DAMPING)
        return per_row(shares, _REPEAT_FLOOR)

    return replace(
        vocabulary,
        reviews=np.array(known.sum()),
        frequency=per_row(frequency),
        sentiment=per_row(_sentiment(data, known, keys, usable, norms)),
        user_repeat=repeat("user"),
        item_repeat=repeat("item"),
    )


def _commonest_keys(data: Dataset) -> Array:
    """They are sorted."""
    keys, frequency = np.empty(0, np.uint64), np.empty(0, np.int64)
    for own, holders in data.reviews.map("item", counting.all_holders):
        keys, word = np.unique(np.append(keys, own), return_inverse=True)
        frequency = np.bincount(word, np.append(frequency, holders), len(keys)).astype(np.int64)
    commonest = np.argsort(-frequency, kind="stable")[:MAX_WORDS]
    return np.sort(keys[commonest[frequency[commonest] >= MIN_REVIEWS_A_WORD]])


def _sentiment(data: Dataset, known: Array, keys: Array, usable: Array, norms: Norms) -> Array:
    """Ridge regression of the standardised rating on the words that a review holds."""
    weights = np.zeros(len(keys))
    if usable.any():
        chosen = known & (known.cumsum() <= _SENTIMENT_REVIEWS)
        weighted = stacked(data.reviews.map("item", counting.holdings, keys[usable], chosen))
        standard = (data.ratings.values[chosen] - norms.mean) / norms.spread
        damp, iterations = np.sqrt(_SENTIMENT_DAMPING), _SENTIMENT_ITERATIONS
        weights[usable] = lsqr(weighted.astype(float), standard, damp, iter_lim=iterations)[0]
    return weights


def _with_topics(vocabulary: Vocabulary, words: sp.csr_array, lengths: Array) -> Vocabulary:
    """Word vectors from an SVD of the item-word matrix. `lengths` are the items' windows'."""
    longest = np.argsort(-lengths, kind="stable")[:_TOPIC_ITEMS]
    matrix = words[longest]
    if not matrix.count_nonzero():
        return vocabulary
    _, strengths, directions = randomized_svd(matrix, min(TOPICS, *matrix.shape), random_state=0)
    vectors = np.zeros_like(vocabulary.vectors)
    vectors[:, : len(directions)] = directions.T * (strengths > 1e-4 * strengths[0])
    weights = lengths[longest] * (matrix.sum(axis=1) > 0)
    centre = np.average(matrix @ vectors, axis=0, weights=weights).astype(np.float32)
    return replace(vocabulary, vectors=vectors, topic_centre=centre)
