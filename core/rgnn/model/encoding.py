"""What the model makes of reviews, before they become a profile."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rgnn.arrays import Array, rank_in_run
from rgnn.model.graph import Graphs
from rgnn.model.onnx import Encoded
from rgnn.model.profile import PROFILE_KEYWORDS
from rgnn.model.ratings import Histories
from rgnn.review import Review, Side
from rgnn.text.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Encoding:
    """What the encoder made of some histories. It depends on their own reviews alone."""

    side: Side
    histories: Histories
    graphs: Graphs
    encoded: Encoded
    words: Array  # [nodes], each in the form that its reviews use most
    summaries: Array  # [owners, SUMMARY_SIZE]
    topics: Array  # [owners, topics]
    id_biases: Array | None  # [owners], where the model looks biases up by id

    def keywords(self) -> list[list[str]]:
        """Each owner's best words that can stand alone: not *durable* for "not durable"."""
        nodes, graphs = self.graphs.nodes, self.graphs
        alone = ~nodes["negator"] & (nodes["negated"] <= 0.5)
        graph = graphs.graph_of_node
        # One row a graph, since sorting short rows is far quicker than one sort by two keys.
        table = np.full((len(graphs), graphs.sizes.max(initial=0)), np.inf, np.float32)
        table[graph, rank_in_run(graph)] = np.where(alone, -self.encoded.scores, np.inf)
        best = table.argsort(axis=1, kind="stable")[:, :PROFILE_KEYWORDS]
        best += graphs.node_starts[:-1, None]
        counts = np.bincount(graph[alone], minlength=len(graphs)).tolist()
        return [self.words[own[:n]].tolist() for own, n in zip(best, counts, strict=True)]


@dataclass(frozen=True, slots=True)
class EncodedWindow:
    """One user's or item's window, read. Node k of `encoding.graphs` has the key `keys[k]`."""

    reviews: Sequence[Review] = field(repr=False)
    tokens: Sequence[Tokens] = field(repr=False)
    keys: Array
    encoding: Encoding
