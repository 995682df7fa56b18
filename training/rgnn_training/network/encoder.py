"""One side's encoder: L layers of TGAT, PGP and a readout, over edge lists."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rgnn.model.features import NODE_FEATURES, SUMMARY_SIZE
from rgnn_training.network.groups import max_rows, softmax, sum_rows, total
from rgnn_training.network.pgp import PGP, subgraph
from rgnn_training.network.tgat import TGAT
from rgnn_training.settings import Architecture


class GraphBatch(NamedTuple):
    words: Tensor  # [nodes, d0]
    features: Tensor  # [nodes, NODE_FEATURES]
    edges: Tensor  # [2, edges]
    edge_types: Tensor  # [edges]
    graph: Tensor  # [nodes], sorted
    owners: Tensor  # [graphs, ·]: id embeddings, or summaries of the histories


class Layer(nn.Module):
    def __init__(self, size_in: int, shape: Architecture) -> None:
        super().__init__()
        size = shape.hidden_size
        self.tgat = TGAT(size_in, size, edge_types=shape.edge_types, residual=shape.residual)
        self.pgp = PGP(shape)
        self.w6 = nn.Linear(size, shape.owner_size)


class Encoder(nn.Module):
    """p = ReLU(e W7 + b7) ⊕ g¹ ⊕ … ⊕ gᴸ,  gˡ = ReLU(maxpool(kept nodes of layer l) W6 + b6)"""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape
        if not shape.id_embeddings:
            self.compute_e = nn.Linear(SUMMARY_SIZE + shape.word_size, shape.owner_size)
            self.read_features = nn.Sequential(
                nn.Linear(NODE_FEATURES, shape.word_size),
                nn.ReLU(),
                nn.Linear(shape.word_size, shape.word_size),
            )
        sizes_in = [shape.word_size, *[shape.hidden_size] * shape.layers][: shape.layers]
        self.stack = [Layer(size, shape) for size in sizes_in]
        self.layers = nn.ModuleList(self.stack)
        if not shape.layers:
            self.w6 = nn.Linear(shape.word_size, shape.owner_size)
        self.w7 = nn.Linear(shape.owner_size, shape.owner_size)
        self.size = shape.owner_size * (1 + max(shape.layers, 1))
        self.size += shape.gist_size

    def e(self, words: Tensor, graph: Tensor, sizes: Tensor, owners: Tensor) -> Tensor:
        """[graphs, d1]"""
        if self.shape.id_embeddings:
            return owners
        mean_word = sum_rows(words, graph, owners.shape[0]) / sizes.clamp(min=1)[:, None]
        e: Tensor = self.compute_e(torch.cat([owners, mean_word], dim=1))
        return e

    def forward(
        self,
        words: Tensor,
        features: Tensor,
        edges: Tensor,
        edge_types: Tensor,
        graph: Tensor,
        owners: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """p [graphs, size], the first layer's β [nodes], and the poolings survived [nodes]."""
        count = owners.shape[0]
        sizes = total(torch.ones_like(graph), graph, count)
        e = self.e(words, graph, sizes, owners)
        x = words if self.shape.id_embeddings else words + self.read_features(features)

        parts, gist = [torch.relu(self.w7(e))], []
        scores, survived = torch.zeros_like(graph, dtype=x.dtype), torch.zeros_like(graph)
        origin = torch.arange(x.shape[0], device=x.device)
        if not self.stack:
            parts.append(torch.relu(self.w6(max_rows(x, graph, count))))
        for layer in self.stack:
            x = layer.tgat(x, edges, edge_types)
            beta = layer.pgp(x, edges, graph, e)
            if layer is self.stack[0]:
                scores = beta
                if self.shape.gist:  # what the reviews are about
                    shares = softmax(beta, graph, count)
                    gist.append(sum_rows(words * shares[:, None], graph, count))
            if self.shape.pooling:
                kept = layer.pgp.keep(beta, graph, sizes)
                if layer is not self.stack[-1]:
                    edges, edge_types = subgraph(kept, edges, edge_types)
                rows, sizes = kept.nonzero()[:, 0], layer.pgp.survivors(sizes)
                x, beta, graph, origin = (v.index_select(0, rows) for v in (x, beta, graph, origin))
                x = x * beta.sigmoid()[:, None]
            survived = survived.scatter_add(0, origin, torch.ones_like(origin))
            parts.append(torch.relu(layer.w6(max_rows(x, graph, count))))
        return torch.cat(parts + gist, dim=1), scores, survived
