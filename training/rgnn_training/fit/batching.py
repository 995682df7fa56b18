"""Cutting examples into batches, in which each distinct user and item is encoded once."""

import numpy as np
import torch

from rgnn.arrays import Array, rows_of
from rgnn.model.features import node_features
from rgnn.review import Side
from rgnn_training.data.examples import Examples
from rgnn_training.network.rgnn import SideBatch


def batches(
    examples: Examples, size: int, rng: np.random.Generator | None, by_item: bool
) -> list[Array]:
    """Pairs in batches. Keeping an item's pairs together encodes it once for all of them."""
    order = np.arange(len(examples)) if rng is None else rng.permutation(len(examples))
    if by_item:
        items = examples.sides["item"]
        turn = np.arange(len(items.ids)) if rng is None else rng.permutation(len(items.ids))
        order = order[np.argsort(turn[items.graph_of_pair[order]], kind="stable")]
    return np.array_split(order, max(round(len(examples) / size), 1))


def tensors(examples: Examples, pairs: Array, device: torch.device) -> dict[Side, SideBatch]:
    found = {}
    for side, own in examples.sides.items():
        chosen, graph_of_pair = np.unique(own.graph_of_pair[pairs], return_inverse=True)
        graphs = own.graphs.take(chosen)
        arrays = (
            graphs.nodes["row"].astype(np.int64),
            node_features(graphs, own.lengths[chosen], side, examples.vocabulary, examples.norms),
            graphs.graph_of_node,
            own.lift[rows_of(own.graphs.node_starts, chosen)[0]]
            * np.bincount(graph_of_pair).astype(np.float32).repeat(graphs.sizes),
            own.ids[chosen],
            own.summaries[chosen],
            graph_of_pair,
            own.statistics[pairs],
        )
        found[side] = SideBatch(graphs, *(torch.from_numpy(x).to(device) for x in arrays))
    return found
