"""What the network is trained to lower: the ratings' squared error, and the keyword loss."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
import torch
from torch import Tensor
from torch_geometric.utils import softmax

from rgnn.arrays import Array
from rgnn_training.fit.batching import Task
from rgnn_training.fit.devices import in_threads
from rgnn_training.network.rgnn import RGNN, Batch
from rgnn_training.settings import Settings

_SHARE_FLOOR = 3e-3


def keyword_loss(scores: Tensor, lift: Tensor, graph: Tensor, graphs: int) -> Tensor:
    """Cross-entropy of softmax(β) against the words' lifts, summed over the graphs.

    At its minimum, β is in the order of the expected lift.
    """
    shares = softmax(scores, graph, num_nodes=graphs)
    # A lift can be negative; without the floor, such a word's β would fall for ever.
    loss: Tensor = -(lift * (shares + _SHARE_FLOOR).log()).sum()
    return loss


def batch_loss(
    network: RGNN, batch: Batch, left: Array, settings: Settings
) -> tuple[Tensor, Tensor]:
    """The loss summed over the pairs, and what the network adds to each one's rating."""
    added, scores = network(batch)
    loss = (added - torch.from_numpy(left).to(added)).square().sum()
    if settings.keyword_weight:
        for side, own in batch.items():
            keywords = keyword_loss(scores[side], own.lift, own.graph, len(own.ids))
            loss = loss + settings.keyword_weight * keywords
    return loss, added


def assess(network: RGNN, tasks: Sequence[Task], settings: Settings) -> tuple[float, Array]:
    """The mean loss, and what the network adds to each rating."""

    @torch.no_grad()
    def assess_batch(task: Task, pairs: Array) -> tuple[Tensor, Tensor]:
        return batch_loss(network, task.batch(pairs, network.device), task.left[pairs], settings)

    total, added = 0.0, [np.zeros(len(task.left)) for task in tasks]
    for task, own in zip(tasks, added, strict=True):
        groups = task.cut(settings.batch_size, by_item=True)
        results = list(in_threads(assess_batch, repeat(task), groups))
        for pairs, (loss, found) in zip(groups, results, strict=True):
            total += float(loss)
            own[pairs] = found.numpy(force=True)
    return total / sum(map(len, added)), np.concatenate(added)
