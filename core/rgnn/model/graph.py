"""Review graphs: keywords as nodes, linked where they stand close together in a review.

Training and serving both call `build_graphs`, on thousands of histories or on one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from rgnn.arrays import SORTED_GROUPS, Array, chunks, rank_in_run, rows_of, sort_pairs, starts_of
from rgnn.model.config import GraphConfig
from rgnn.model.packed import Keywords
from rgnn.model.ratings import Histories
from rgnn.text.vocabulary import UNKNOWN, Vocabulary
from rgnn.text.words import NEGATOR

_TOKENS_A_CHUNK = 50_000  # Arrays of this size stay in the processor's cache.
_LEAST_TOKENS = _TOKENS_A_CHUNK // SORTED_GROUPS + 1  # This bounds the histories in a chunk.
_CHANCE_USE = 0.7  # A word that only one review holds is mostly there by chance.
_RECENCY_DECAY = 0.9
_TOP_BITS = np.iinfo(np.int32).max

NODE = np.dtype(
    [
        ("word", np.int32),  # its number in the corpus
        ("form", np.int32),  # its commonest spelling
        ("row", np.int32),  # its row in the vocabulary
        ("negator", bool),
        ("reviews", np.int16),  # how many of the history's reviews hold it
        ("rating", np.float32),  # their mean rating
        ("recency", np.float32),  # their count, with older ones fading
        ("uses", np.int32),
        ("negated", np.float32),  # the share of its uses, and likewise below
        ("in_title", np.float32),
    ]
)


class EdgeType(IntEnum):
    FORWARD = 0
    BACKWARD = 1
    SELF = 2


@dataclass(frozen=True, slots=True)
class Graphs:
    """Several graphs, packed. A link (a, b) says that a's word stands before b's."""

    node_starts: Array  # [graphs + 1]
    nodes: Array  # [nodes] of NODE
    link_starts: Array  # [graphs + 1]
    links: Array  # [links, 2], numbered within their graph

    def __len__(self) -> int:
        return len(self.node_starts) - 1

    @property
    def sizes(self) -> Array:
        return np.diff(self.node_starts)

    @property
    def graph_of_node(self) -> Array:
        return np.repeat(np.arange(len(self)), self.sizes)

    @classmethod
    def joined(cls, parts: Sequence["Graphs"]) -> Self:
        return cls(
            starts_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.nodes for part in parts]),
            starts_of(np.concatenate([np.diff(part.link_starts) for part in parts])),
            np.concatenate([part.links for part in parts]),
        )

    def take(self, graphs: Array) -> Self:
        return type(self)(
            starts_of(self.sizes[graphs]),
            self.nodes.take(rows_of(self.node_starts, graphs)[0]),  # `take` beats indexing.
            starts_of(np.diff(self.link_starts)[graphs]),
            self.links.take(rows_of(self.link_starts, graphs)[0], axis=0),
        )

    def edges(self, config: GraphConfig) -> tuple[Array, Array]:
        """Sources and targets [2, edges], numbered across all graphs, and their types [edges]."""
        offsets = np.repeat(self.node_starts[:-1], np.diff(self.link_starts))
        forward = np.add(self.links.T, offsets, order="C")
        loops = np.tile(np.arange(len(self.nodes)), (2, 1))
        wanted = (config.forward_edges, config.backward_edges, config.self_loops)
        kinds = [
            e if on else e[:, :0]
            for e, on in zip((forward, forward[::-1], loops), wanted, strict=True)
        ]
        return np.hstack(kinds), np.repeat(np.arange(len(EdgeType)), [e.shape[1] for e in kinds])


def build_graphs(
    corpus: Keywords,
    ratings: Array,
    histories: Histories,
    vocabulary: Vocabulary,
    config: GraphConfig,
    rows: Array | None = None,
) -> Graphs:
    """One graph for each history. `ratings` has one entry for each review of the corpus.

    `rows` spares looking the corpus's keys up in the vocabulary again.
    """
    rows = vocabulary.rows(corpus.keys) if rows is None else rows
    tokens = histories.total(corpus.lengths_of(histories.reviews)).astype(np.int64)
    groups = list(chunks(tokens + _LEAST_TOKENS, _TOKENS_A_CHUNK)) or [np.arange(0)]
    parts = [_build(corpus, ratings, histories.take(g), vocabulary, rows, config) for g in groups]
    sizes, nodes, link_counts, links = (np.concatenate(p) for p in zip(*parts, strict=True))
    return Graphs(starts_of(sizes), nodes, starts_of(link_counts), links)


def _build(
    corpus: Keywords,
    ratings: Array,
    histories: Histories,
    vocabulary: Vocabulary,
    rows: Array,
    config: GraphConfig,
) -> tuple[Array, Array, Array, Array]:
    tokens, entry = rows_of(corpus.starts, histories.reviews)
    owners, words = histories.owner[entry], corpus.words[tokens]
    order, is_new = sort_pairs(owners, words)
    firsts = np.flatnonzero(is_new)
    graph, word = owners[order[firsts]], words[order[firsts]]
    candidate = np.empty(len(order), np.int64)
    candidate[order] = is_new.cumsum() - 1
    first_use = corpus.first_use[tokens]
    holders = np.bincount(candidate, first_use, len(firsts))
    uses = np.diff(firsts, append=len(order))
    negator = corpus.keys[word] & NEGATOR > 0

    priority = _priority(vocabulary, rows[word], holders, negator) if config.by_idf else uses
    # The bits of a number that is not negative are in its order. Ties go by the word's key.
    best_first, _ = sort_pairs(graph, _TOP_BITS - priority.astype(np.float32).view(np.int32))
    place = rank_in_run(graph)
    kept, place = best_first[place < config.nodes], place[place < config.nodes]

    node_of_candidate = np.full(len(firsts), -1)
    node_of_candidate[kept] = np.arange(len(kept))
    node = node_of_candidate[candidate]
    used = np.flatnonzero(node >= 0)
    tokens, entry, first_use, node = (x[used] for x in (tokens, entry, first_use, node))

    nodes = np.empty(len(kept), NODE)
    nodes["word"], nodes["row"], nodes["negator"] = word[kept], rows[word[kept]], negator[kept]
    nodes["reviews"], nodes["uses"] = holders[kept], uses[kept]
    nodes["form"] = _commonest_forms(owners[used], corpus.forms[tokens], node, len(kept))
    held, holder = node[first_use], entry[first_use]
    nodes["rating"] = np.bincount(held, ratings[histories.reviews][holder]) / holders[kept]
    nodes["recency"] = np.bincount(held, (_RECENCY_DECAY**histories.age)[holder])
    for flag in ("negated", "in_title"):
        nodes[flag] = np.bincount(node, getattr(corpus, flag)[tokens]) / uses[kept]

    before, after = _links(node, entry, corpus.positions[tokens], place, config)
    by_graph = graph[kept]
    return (
        np.bincount(by_graph, minlength=len(histories)),
        nodes,
        np.bincount(by_graph[before], minlength=len(histories)),
        np.stack([place[before], place[after]], axis=1).astype(np.int16),
    )


def _commonest_forms(owners: Array, forms: Array, node: Array, nodes: int) -> Array:
    """[nodes]: the form that most of each node's tokens have; in a tie, the newest."""
    order, is_new = sort_pairs(owners, forms)
    firsts = np.flatnonzero(is_new)
    uses, newest = np.diff(firsts, append=len(order)), order[firsts]
    best = np.zeros(nodes, np.int64)
    np.maximum.at(best, node[newest], uses * len(order) - newest)
    return np.asarray(forms[-best % max(len(order), 1)])


def _priority(vocabulary: Vocabulary, rows: Array, holders: Array, negator: Array) -> Array:
    priority = (holders - _CHANCE_USE) * -np.log(vocabulary.rate(rows, holders))
    priority[(rows == UNKNOWN) & (holders == 1)] = 0  # These are mostly misspellings.
    priority[negator] = np.inf
    return np.asarray(priority)


def _links(
    node: Array, review: Array, positions: Array, place: Array, config: GraphConfig
) -> tuple[Array, Array]:
    """Each two nodes that stand close, in their commoner order, or else the better first."""
    found = [np.empty(0, np.int64)]
    for step in range(1, config.omega):
        a, b = node[:-step], node[step:]
        close = positions[step:] - positions[:-step] < config.omega
        linked = close & (review[step:] == review[:-step]) & (a != b)
        a, b = a[linked], b[linked]
        found.append((np.minimum(a, b) * config.nodes + place[np.maximum(a, b)]) * 2 + (a > b))
    # One sort groups each pair's sightings; the lowest bit is a vote for the reverse order.
    sightings = np.sort(np.concatenate(found))
    firsts = np.flatnonzero(np.diff(sightings >> 1, prepend=-1))
    reverse = np.add.reduceat((sightings & 1) * 2 - 1, firsts) > 0
    low, high_place = np.divmod(sightings[firsts] >> 1, config.nodes)
    high = low - place[low] + high_place
    return np.where(reverse, high, low), np.where(reverse, low, high)
