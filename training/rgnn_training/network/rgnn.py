"""The whole network: word embeddings, an encoder for each side, and the FM."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rgnn.arrays import Array
from rgnn.model.biases import LEANING_SIZE
from rgnn.model.features import SUMMARY_SIZE
from rgnn.model.graph import Graphs
from rgnn.review import SIDES, Side
from rgnn.text.vocabulary import UNKNOWN
from rgnn_training.network.encoder import Encoder
from rgnn_training.network.fm import FM
from rgnn_training.network.fused import encode_fused
from rgnn_training.settings import Settings

STATISTICS_SIZE = SUMMARY_SIZE + LEANING_SIZE

_WORD_DROPOUT = 0.1  # teaches the unknown word's vector, and that features can stand alone


@dataclass(frozen=True, slots=True)
class SideBatch:
    """One side of some pairs. Each distinct user or item has one graph."""

    graphs: Graphs
    rows: Tensor  # [nodes], in the vocabulary
    features: Tensor  # [nodes, NODE_FEATURES]
    graph: Tensor  # [nodes]
    lift: Tensor  # [nodes], how well each word foretold the hidden reviews, times the graph's pairs
    ids: Tensor  # [graphs]
    summaries: Tensor  # [graphs, SUMMARY_SIZE]
    graph_of_pair: Tensor  # [pairs]
    statistics: Tensor  # [pairs, STATISTICS_SIZE]


class RGNN(nn.Module):
    def __init__(self, settings: Settings, word_vectors: Array, ids: Mapping[Side, int]) -> None:
        super().__init__()
        shape = self.shape = settings.architecture
        self.config = settings.graph
        self.words = nn.Embedding(len(word_vectors), shape.word_size)
        self.encoder = {side: Encoder(shape) for side in SIDES}
        self.encoders = nn.ModuleList(self.encoder.values())
        size = self.encoder["user"].size
        side_size = size if shape.id_embeddings else size + STATISTICS_SIZE
        self.fm = (
            FM(side_size, shape.factors) if shape.factorization else FM.dot_product(side_size, size)
        )
        if shape.id_embeddings:
            self.e = nn.ParameterDict({s: torch.empty(ids[s], shape.owner_size) for s in SIDES})
            self.b = nn.ParameterDict({s: torch.zeros(ids[s]) for s in SIDES})
            linears = [m.weight for m in self.modules() if isinstance(m, nn.Linear)]
            for weight in [self.words.weight, *self.e.values(), *linears]:
                nn.init.xavier_uniform_(weight)
        else:
            self._start_from(torch.from_numpy(word_vectors))

    @torch.no_grad()
    def _start_from(self, vectors: Tensor) -> None:
        """Words start at their topic vectors, with the noisy rare ones nearer to zero."""
        vectors = vectors[:, : self.shape.word_size]
        lengths = vectors.norm(dim=1, keepdim=True)
        self.words.weight.zero_()[:, : vectors.shape[1]] = (
            2 * vectors / (lengths + lengths.mean() + 1e-9)
        )

    def forward(self, pairs: Mapping[Side, SideBatch]) -> tuple[Tensor, dict[Side, Tensor]]:
        """What the network adds to each pair's rating [pairs], and each side's β [nodes]."""
        (p, q), scores = self.represent(pairs)
        added = self.fm(p, q)
        for side, batch in pairs.items() if self.shape.id_embeddings else ():
            added = added + self.b[side].index_select(0, batch.ids[batch.graph_of_pair])
        return added, scores

    def represent(self, pairs: Mapping[Side, SideBatch]) -> tuple[list[Tensor], dict[Side, Tensor]]:
        """p and q [pairs, side size], and each side's β [nodes]."""
        rows = [pairs[side].rows for side in SIDES]
        # One gather for both sides, since its gradient is as large as the vocabulary.
        words = self.words.weight.index_select(0, self._dropped(torch.cat(rows)))
        z, scores = [], {}
        for side, own in zip(SIDES, words.split(list(map(len, rows))), strict=True):  # type: ignore[no-untyped-call]
            batch = pairs[side]
            p, scores[side] = self._encode(side, own, batch)
            p = p.index_select(0, batch.graph_of_pair)
            z.append(p if self.shape.id_embeddings else torch.cat([p, batch.statistics], dim=1))
        return z, scores

    def _dropped(self, rows: Tensor) -> Tensor:
        if self.shape.id_embeddings or not self.training:
            return rows
        # Drawn on the CPU, so that a seed means the same on every device.
        return rows.masked_fill((torch.rand(len(rows)) < _WORD_DROPOUT).to(rows.device), UNKNOWN)

    def _encode(self, side: Side, words: Tensor, batch: SideBatch) -> tuple[Tensor, Tensor]:
        owners = batch.summaries
        if self.shape.id_embeddings:
            owners = self.e[side].index_select(0, batch.ids)
        encoder, features = self.encoder[side], batch.features
        if words.is_cpu and self.shape.layers:
            return encode_fused(encoder, words, features, owners, batch.graphs, self.config)
        edges = (torch.from_numpy(x).to(words.device) for x in batch.graphs.edges(self.config))
        p, scores, _ = encoder(words, features, *edges, batch.graph, owners)
        return p, scores
