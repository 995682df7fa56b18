"""The tasks that count words in one part of a shop, and build its graphs.

Masks have a row for each of the shop's reviews, and `keys` are the vocabulary's.
"""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig
from rgnn.model.features import length_weights, review_sentiments
from rgnn.model.graph import Graphs, build_graphs
from rgnn.model.ratings import Histories
from rgnn.model.taste import read_words
from rgnn.opinions.terms import look_up
from rgnn.partitions.parts import Part
from rgnn.review import Side
from rgnn.text.corpus import Corpus
from rgnn.text.vocabulary import Vocabulary

_ENTRIES_AT_ONCE = 20_000


def all_holders(part: Part) -> tuple[Array, Array]:
    """The part's words' keys, and how many reviews hold each."""
    corpus = part.table.corpus
    return corpus.keys, np.bincount(corpus.words[corpus.first_use], minlength=len(corpus.keys))


def holders(part: Part, keys: Array, known: Array, languages: Mapping[str, int]) -> Array:
    """[languages, 1 + keys]: how many known reviews there are, and how many hold each word."""
    corpus, size = part.table.corpus, max(languages.values()) + 1
    language = np.array([languages.get(lang, 0) for lang in part.table.langs])
    speakers = known[part.rows] & (language == np.arange(size)[:, None])
    counts = [look_up(corpus.keys, own @ corpus.holds, keys) for own in speakers]
    return np.column_stack([speakers.sum(axis=1), counts]).astype(np.float64)


def repeats(part: Part, side: Side, keys: Array, known: Array, window: int) -> Array:
    """[2, keys]: how often a word recurs among an owner's reviews, and how often it could."""
    corpus, windows = part.table.corpus, _histories(part, side, window, known)
    recurred, chances = np.zeros((2, len(corpus.keys)))
    for histories in windows.parts(_ENTRIES_AT_ONCE):
        counts, others = word_counts(corpus, histories), np.maximum(histories.lengths - 1, 0)
        weights = 1 / np.sqrt(others + 1)  # Otherwise the longest histories would decide alone.
        chances += (weights * others) @ counts
        counts.data *= counts.data - 1
        recurred += weights @ counts
    return np.stack([look_up(corpus.keys, own, keys) for own in (recurred, chances)])


def holdings(part: Part, keys: Array, chosen: Array) -> tuple[Array, sp.csr_array]:
    """The chosen reviews' rows, and [rows, keys]: what each word weighs in their sentiment."""
    corpus, own = part.table.corpus, np.flatnonzero(chosen[part.rows])
    holds, (_, words, columns) = corpus.holds[own], np.intersect1d(corpus.keys, keys, True, True)
    ones = np.ones(len(words), np.float32)
    renumbering = sp.csr_array((ones, (words, columns)), (len(corpus.keys), len(keys)))
    weights = length_weights(np.diff(holds.indptr)).astype(np.float32)
    return part.rows[own], sp.diags_array(weights) @ holds @ renumbering


def sentiments(part: Part, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The part's rows, and each one's sentiment."""
    corpus = part.table.corpus
    return part.rows, review_sentiments(corpus, vocabulary.sentiment[vocabulary.rows(corpus.keys)])


def item_words(
    part: Part, vocabulary: Vocabulary, known: Array, config: GraphConfig
) -> tuple[Array, sp.csr_array]:
    """The numbers of the part's items, and their `word_matrix`."""
    histories = _histories(part, "item", config.window, known)
    return part.numbers["item"], read_words(part.table.corpus, histories, vocabulary, config)


def graphs(
    part: Part, side: Side, vocabulary: Vocabulary, known: Array, hidden: Array, config: GraphConfig
) -> tuple[Array, Graphs, Array]:
    """For the owners of hidden reviews: their numbers, graphs of the known ones, and lifts."""
    corpus, ratings = part.table.corpus, part.table.ratings
    owners = np.unique(ratings.index[side][hidden[part.rows]])
    histories = _histories(part, side, config.window, known).take(owners)
    built = build_graphs(corpus, ratings.values, histories, vocabulary, config)
    to_come = _histories(part, side, len(ratings), hidden).take(owners)
    return part.numbers[side][owners], built, _lift(corpus, built, to_come, vocabulary)


def word_counts(corpus: Corpus, histories: Histories) -> sp.csr_array:
    """[owners, corpus words]: how many of each owner's reviews hold each word."""
    holds, ones = corpus.holds, np.ones(len(histories.reviews), np.float32)
    # With wider indices than its own, SciPy would first copy all of `holds`.
    indices = (x.astype(holds.indptr.dtype) for x in (histories.reviews, histories.starts))
    return sp.csr_array((ones, *indices), (len(histories), len(corpus))) @ holds


def _histories(part: Part, side: Side, window: int, among: Array) -> Histories:
    return part.table.ratings.histories(side, window, among[part.rows])


def _lift(corpus: Corpus, built: Graphs, hidden: Histories, vocabulary: Vocabulary) -> Array:
    """[nodes]: IDF × (the share of hidden reviews with the word − that of any review)."""
    nodes, graph = built.nodes, built.graph_of_node
    if not len(nodes):
        return np.zeros(0, np.float32)
    counts = word_counts(corpus, hidden)
    counts.sort_indices()
    share = counts[graph, nodes["word"].copy()] / hidden.lengths[graph]
    rate = vocabulary.rate(nodes["row"], nodes["reviews"])
    return np.where(nodes["negator"], 0, -np.log(rate) * (share - rate)).astype(np.float32)
