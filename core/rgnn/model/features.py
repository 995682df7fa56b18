"""What the encoder is told about each history and each node, beside the words themselves.

`rgnn.model.feature_set` names the columns, in order.
"""

import numpy as np

from rgnn.arrays import Array
from rgnn.model.config import Norms
from rgnn.model.feature_set import CURRENT
from rgnn.model.graph import Graphs
from rgnn.model.packed import Keywords
from rgnn.model.ratings import Histories
from rgnn.review import Side
from rgnn.text.vocabulary import MIN_REVIEWS_A_WORD, UNKNOWN, Vocabulary

SUMMARY_SIZE = len(CURRENT.summaries)
NODE_FEATURES = len(CURRENT.nodes)

_SUMMARY_DAMPING = 3.0
_LENGTH_DAMPING = 5.0
_NEW_WORD_DAMPING = 5.0
_GUESS_DAMPING = 3.0


def length_weights(distinct_words: Array) -> Array:
    """What one word weighs in its review's sentiment."""
    return np.asarray(1 / np.sqrt(distinct_words + _LENGTH_DAMPING))


def review_sentiments(corpus: Keywords, sentiment: Array) -> Array:
    """[reviews]. `sentiment` has a weight for each word of the corpus."""
    return np.asarray((corpus.holds @ sentiment) * length_weights(np.diff(corpus.holds.indptr)))


def review_traits(keywords: Array, ratings: Array, sentiments: Array, norms: Norms) -> Array:
    """[5, reviews]: how each review differs from the shop's average one."""
    standard = (ratings - norms.mean) / norms.spread
    return np.stack(
        [
            standard,
            np.abs(standard) - np.sqrt(2 / np.pi),
            (ratings >= norms.top) - norms.top_share,
            np.log1p(keywords, dtype=float) - norms.log_length,
            sentiments,
        ]
    )


def summarise(histories: Histories, traits: Array) -> Array:
    """[owners, SUMMARY_SIZE]: each history's length, and the damped means of its traits."""
    n = histories.lengths
    means = [histories.total(t[histories.reviews]) / (n + _SUMMARY_DAMPING) for t in traits]
    # Both measures of length level off, since histories outgrow those that training saw.
    return np.stack([1 / (n + 1), 10 / (n + 10), *means], axis=1).astype(np.float32)


def node_features(
    graphs: Graphs, lengths: Array, side: Side, vocabulary: Vocabulary, norms: Norms
) -> Array:
    """[nodes, NODE_FEATURES], each of about unit size. `lengths` counts each graph's reviews."""
    nodes, n = graphs.nodes, lengths[graphs.graph_of_node]
    holders, rows = nodes["reviews"].astype(np.float64), nodes["row"]
    rate = vocabulary.rate(rows, holders)
    idf = -np.log(rate)
    # A word that caught on after training is no misspelling: its own graph speaks for it.
    new = (rows == UNKNOWN) & (holders >= MIN_REVIEWS_A_WORD)
    repeat = np.where(new, (holders - 1) / (n + _NEW_WORD_DAMPING), vocabulary.repeat(side)[rows])
    # Two first guesses at whether the next review holds the word; β learns how far to trust them.
    chances = holders / (n + 1), (holders - 1 + _GUESS_DAMPING * repeat) / (n - 1 + _GUESS_DAMPING)
    columns = [
        np.log(holders) - 1,
        np.log(n) / 2 - 1,
        np.log(holders / (n + 1)) / 2 + 1,
        idf / 2 - 2,
        *(np.log(np.maximum(idf * (chance - rate), 0) + 0.02) for chance in chances),
        np.log(holders / (n + 1) / rate) / 2 - 1,
        np.log(nodes["uses"] / holders) * 2,
        np.log(repeat) / 2 + 1,
        np.log1p(nodes["recency"]),
        (nodes["rating"] - norms.mean) / norms.spread,
        np.tanh(vocabulary.sentiment[rows]),
        nodes["negated"],
        nodes["in_title"],
        nodes["negator"],
        (rows == UNKNOWN) & ~new,
        holders == 1,
    ]
    return np.ascontiguousarray(np.stack(columns, dtype=np.float32).T)
