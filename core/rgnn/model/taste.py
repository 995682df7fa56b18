"""An item's topic, from its keywords, and a user's taste for topics, from their ratings."""

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, chunks, unit
from rgnn.model.config import GraphConfig, TasteConfig
from rgnn.model.graph import Graphs, build_graphs
from rgnn.model.ratings import Histories
from rgnn.text.corpus import Corpus
from rgnn.text.vocabulary import UNKNOWN, Vocabulary

_ENTRIES_A_CHUNK = 100_000
_ENTRIES_OF_GRAPHS = 20_000
_TINY = 1e-9


def word_weights(graphs: Graphs, vocabulary: Vocabulary) -> Array:
    """[nodes]: what each word weighs in its graph's topic."""
    nodes = graphs.nodes
    idf = -np.log(vocabulary.rate(nodes["row"], nodes["reviews"]))
    return np.where(nodes["negator"] | (nodes["row"] == UNKNOWN), 0, nodes["reviews"] ** 0.75 * idf)


def word_matrix(graphs: Graphs, vocabulary: Vocabulary) -> sp.csr_array:
    """[graphs, words]: each graph's word weights, at unit length."""
    weights, graph = word_weights(graphs, vocabulary), graphs.graph_of_node
    weights /= np.sqrt(np.bincount(graph, weights**2))[graph] + _TINY
    entries = (weights.astype(np.float32), graphs.nodes["row"].copy(), graphs.node_starts)
    return sp.csr_array(entries, shape=(len(graphs), len(vocabulary.keys)))


def topics(graphs: Graphs, vocabulary: Vocabulary) -> Array:
    return topics_of_words(word_matrix(graphs, vocabulary), vocabulary)


def topics_of_words(words: sp.csr_array, vocabulary: Vocabulary) -> Array:
    """[graphs, topics]: the weighted mean of the word vectors, centred, at unit length."""
    centred = words @ vocabulary.vectors - vocabulary.topic_centre
    centred[words.sum(axis=1) == 0] = 0
    return unit(centred)


def read_words(
    corpus: Corpus, owners: Histories, vocabulary: Vocabulary, config: GraphConfig
) -> sp.csr_array:
    """The `word_matrix` of graphs that are built a few at a time and then let go."""
    rows, ratings = vocabulary.rows(corpus.keys), np.zeros(len(corpus))
    graphs = (
        build_graphs(corpus, ratings, part, vocabulary, config, rows)
        for part in owners.parts(_ENTRIES_OF_GRAPHS)
    )
    none = sp.csr_array((0, len(vocabulary.keys)), dtype=np.float32)
    return sp.vstack([none, *(word_matrix(part, vocabulary) for part in graphs)], format="csr")


def tastes(
    histories: Histories, neighbours: Array, traits: Array, residuals: Array, config: TasteConfig
) -> Array:
    """[owners, traits]: the ridge regression of each one's residuals on its neighbours' traits.

    `neighbours` and `residuals` have one value for each entry of the histories.
    """
    size = traits.shape[1]
    found = np.zeros((len(histories), size), np.float32)
    root_weights = np.sqrt(config.decay**histories.age)
    lengths = histories.lengths
    # Histories of one length solve together, each in the smaller of its two equivalent forms.
    for n in np.unique(lengths[lengths > 0]):
        alike = np.flatnonzero(lengths == n)
        for group in chunks(lengths[alike], _ENTRIES_A_CHUNK):
            entries = histories.starts[alike[group], None] + np.arange(n)
            x = traits[neighbours[entries]] * root_weights[entries, None]  # [owners, n, traits]
            y = (residuals[entries] * root_weights[entries])[..., None]
            if n < size:
                taste = x.mT @ np.linalg.solve(x @ x.mT + config.damping * np.eye(n), y)
            else:
                taste = np.linalg.solve(x.mT @ x + config.damping * np.eye(size), x.mT @ y)
            found[alike[group]] = taste[..., 0]
    return found
