"""The whole network: word embeddings, an encoder for each side, and the FM."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rgnn.arrays import Array
from rgnn.model.biases import LEANING_SIZE
from rgnn.model.features import SUMMARY_SIZE
from rgnn.review import SIDES, Side
from rgnn_training.network.encoder import ComputedInputs, Encoder, GraphBatch, Inputs
from rgnn_training.network.fm import FM
from rgnn_training.settings import Architecture

STATISTICS_SIZE = SUMMARY_SIZE + LEANING_SIZE


@dataclass(frozen=True, slots=True)
class SideBatch:
    """One side of some pairs. Each distinct user or item has one graph."""

    rows: Tensor  # [nodes]: each word's row in the vocabulary
    features: Tensor  # [nodes, NODE_FEATURES]
    edges: Tensor  # [2, edges]
    edge_types: Tensor  # [edges]
    graph: Tensor  # [nodes]
    lift: Tensor  # [nodes]: the target of the keyword loss, summed over the graph's pairs
    ids: Tensor  # [graphs]
    summaries: Tensor  # [graphs, SUMMARY_SIZE]
    graph_of_pair: Tensor  # [pairs]
    statistics: Tensor  # [pairs, STATISTICS_SIZE]


Batch = Mapping[Side, SideBatch]


class RGNN(nn.Module):
    """The default network, which has no weights for any one user or item."""

    inputs: type[Inputs] = ComputedInputs
    statistics_size = STATISTICS_SIZE

    def __init__(self, shape: Architecture, word_vectors: Array, ids: Mapping[Side, int]) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding(len(word_vectors), shape.word_size)
        self.encoder = {side: Encoder(shape, self.inputs) for side in SIDES}
        self.encoders = nn.ModuleList(self.encoder.values())
        size = self.encoder["user"].size
        side_size = size + self.statistics_size
        self.fm = (
            FM(side_size, shape.factors) if shape.factorization else FM.dot_product(side_size, size)
        )
        self.initialise(word_vectors, ids)

    @torch.no_grad()
    def initialise(self, word_vectors: Array, ids: Mapping[Side, int]) -> None:
        """Words start at their topic vectors, with the noisy rare ones nearer to zero."""
        vectors = torch.from_numpy(word_vectors[:, : self.shape.word_size])
        lengths = vectors.norm(dim=1, keepdim=True)
        self.words.weight.zero_()[:, : vectors.shape[1]] = (
            2 * vectors / (lengths + lengths.mean() + 1e-9)
        )

    @property
    def device(self) -> torch.device:
        return self.words.weight.device

    def forward(self, batch: Batch) -> tuple[Tensor, dict[Side, Tensor]]:
        """What the network adds to each pair's rating [pairs], and each side's β [nodes]."""
        (p, q), scores = self.represent(batch)
        return self.fm(p, q), scores

    def represent(self, batch: Batch) -> tuple[list[Tensor], dict[Side, Tensor]]:
        """The FM's p and q [pairs, side size], and each side's β [nodes]."""
        rows = [batch[side].rows for side in SIDES]
        # Both sides share one look-up, since its gradient is as large as the vocabulary.
        found = self.words.weight.index_select(0, torch.cat(rows))
        z, scores = [], {}
        for side, words in zip(SIDES, found.tensor_split([len(rows[0])]), strict=True):
            own = batch[side]
            owners = self.owners(side, own)
            graphs = GraphBatch(words, own.features, own.edges, own.edge_types, own.graph, owners)
            p, scores[side], _ = self.encoder[side](graphs)
            statistics = own.statistics[:, : self.statistics_size]
            z.append(torch.cat([p.index_select(0, own.graph_of_pair), statistics], dim=1))
        return z, scores

    def owners(self, side: Side, batch: SideBatch) -> Tensor:
        """What the encoder is told of each graph's user or item."""
        return batch.summaries
