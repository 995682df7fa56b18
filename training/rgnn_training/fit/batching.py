"""Cutting examples into batches, in which each distinct user and item is encoded once."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from rgnn.arrays import Array, rows_of
from rgnn.model.config import GraphConfig
from rgnn.model.features import node_features
from rgnn.review import SIDES, Side
from rgnn.text.vocabulary import UNKNOWN
from rgnn_training.data.examples import Examples
from rgnn_training.network.rgnn import Batch, SideBatch


@dataclass(frozen=True, slots=True)
class Task:
    """One fold's examples, as the network learns from them."""

    examples: Examples
    left: Array  # [pairs]: what is left of each rating for the network, in units of the spread
    config: GraphConfig

    def cut(self, size: int, by_item: bool, rng: np.random.Generator | None = None) -> list[Array]:
        """The pairs in groups of about `size`, shuffled if there is an `rng`."""
        shuffled = np.arange if rng is None else rng.permutation
        order = shuffled(len(self.left))
        if by_item:
            items = self.examples.sides["item"]
            turn = shuffled(len(items.ids))
            order = order[np.argsort(turn[items.graph_of_pair[order]], kind="stable")]
        return np.array_split(order, max(round(len(order) / size), 1))

    def batch(self, pairs: Array, device: torch.device) -> Batch:
        return {side: self._side_batch(side, pairs, device) for side in SIDES}

    def _side_batch(self, side: Side, pairs: Array, device: torch.device) -> SideBatch:
        examples, own = self.examples, self.examples.sides[side]
        chosen, graph_of_pair = np.unique(own.graph_of_pair[pairs], return_inverse=True)
        graphs, lengths = own.graphs.take(chosen), own.lengths[chosen]
        edges, edge_types = graphs.edges(self.config)
        pairs_of_node = np.bincount(graph_of_pair).astype(np.float32).repeat(graphs.sizes)
        arrays = {
            "rows": graphs.nodes["row"].astype(np.int64),
            "features": node_features(graphs, lengths, side, examples.vocabulary, examples.norms),
            "edges": edges,
            "edge_types": edge_types,
            "graph": graphs.graph_of_node,
            "lift": own.lift[rows_of(own.graphs.node_starts, chosen)[0]] * pairs_of_node,
            "ids": own.ids[chosen],
            "summaries": own.summaries[chosen],
            "graph_of_pair": graph_of_pair,
            "statistics": own.statistics[pairs],
        }
        return SideBatch(**{name: torch.from_numpy(x).to(device) for name, x in arrays.items()})


def drop_words(batch: Batch, share: float, rng: np.random.Generator) -> Batch:
    """The batch with about this share of its words made unknown."""
    changed = {}
    for side, own in batch.items():
        dropped = torch.from_numpy(rng.random(len(own.rows)) < share).to(own.rows.device)
        changed[side] = replace(own, rows=own.rows.masked_fill(dropped, UNKNOWN))
    return changed
