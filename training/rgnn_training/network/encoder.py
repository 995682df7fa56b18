"""One side's encoder: L layers of TGAT, PGP and a readout."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.nn import global_add_pool, global_max_pool, global_mean_pool
from torch_geometric.nn.pool.connect.filter_edges import filter_adj
from torch_geometric.utils import softmax

from rgnn.model.features import NODE_FEATURES, SUMMARY_SIZE
from rgnn_training.network.pgp import PGP
from rgnn_training.network.tgat import TGAT
from rgnn_training.settings import Architecture


class GraphBatch(NamedTuple):
    """An encoder's inputs, which are also those of its ONNX file."""

    words: Tensor  # [nodes, d0]
    features: Tensor  # [nodes, NODE_FEATURES]
    edges: Tensor  # [2, edges]
    edge_types: Tensor  # [edges]
    graph: Tensor  # [nodes], sorted
    owners: Tensor  # [graphs, Inputs.owner_columns]


class Inputs(nn.Module):
    """Turns a `GraphBatch` into the first x [nodes, d0], and e [graphs, d1]."""

    owner_columns: int


class ComputedInputs(Inputs):
    """x comes from the word and its features, and e from the history's summary and mean word."""

    owner_columns = SUMMARY_SIZE

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.compute_e = nn.Linear(SUMMARY_SIZE + shape.word_size, shape.owner_size)
        self.read_features = nn.Sequential(
            nn.Linear(NODE_FEATURES, shape.word_size),
            nn.ReLU(),
            nn.Linear(shape.word_size, shape.word_size),
        )

    def forward(self, batch: GraphBatch) -> tuple[Tensor, Tensor]:
        mean_word = global_mean_pool(batch.words, batch.graph, batch.owners.shape[0])
        e = self.compute_e(torch.cat([batch.owners, mean_word], dim=1))
        return batch.words + self.read_features(batch.features), e


class Readout(nn.Module):
    """g = ReLU(maxpool(nodes) W6 + b6)"""

    def __init__(self, size_in: int, size_out: int) -> None:
        super().__init__()
        self.w6 = nn.Linear(size_in, size_out)

    def forward(self, x: Tensor, graph: Tensor, graphs: int) -> Tensor:
        """g [graphs, size_out], from x [nodes, size_in] and each node's graph [nodes]."""
        return torch.relu(self.w6(global_max_pool(x, graph, graphs)))


class Layer(nn.Module):
    def __init__(self, size_in: int, shape: Architecture) -> None:
        super().__init__()
        size = shape.hidden_size
        self.tgat = TGAT(size_in, size, edge_types=shape.edge_types, residual=shape.residual)
        self.pgp = PGP(shape)
        self.readout = Readout(size, shape.owner_size)


class Encoder(nn.Module):
    """p = ReLU(e W7 + b7) ⊕ g¹ ⊕ … ⊕ gᴸ ⊕ gist,  gist = Σ_h softmax(β¹)_h word_h"""

    def __init__(self, shape: Architecture, inputs: type[Inputs]) -> None:
        super().__init__()
        self.shape, self.inputs = shape, inputs(shape)
        sizes_in = [shape.word_size, *[shape.hidden_size] * shape.layers][: shape.layers]
        self.stack = [Layer(size, shape) for size in sizes_in]
        self.layers = nn.ModuleList(self.stack)
        if not shape.layers:
            self.readout = Readout(shape.word_size, shape.owner_size)
        self.w7 = nn.Linear(shape.owner_size, shape.owner_size)
        self.size = shape.owner_size * (1 + max(shape.layers, 1)) + shape.gist_size

    def forward(self, batch: GraphBatch) -> tuple[Tensor, Tensor, Tensor]:
        """p [graphs, size], the first layer's β [nodes], and the poolings survived [nodes]."""
        x, e = self.inputs(batch)
        edges, edge_types, graph, graphs = batch.edges, batch.edge_types, batch.graph, e.shape[0]
        parts, betas = [self.w7(e).relu()], []
        rows, survived = torch.arange(x.shape[0], device=x.device), torch.zeros_like(graph)
        for layer in self.stack:
            x = layer.tgat(x, edges, edge_types)
            beta = layer.pgp(x, edges, graph, e)
            betas.append(beta)
            if self.shape.pooling:
                kept = layer.pgp.select(beta, graph, graphs)
                if layer is not self.stack[-1]:
                    edges, edge_types = filter_adj(edges, edge_types, kept, num_nodes=x.shape[0])
                x, beta, graph, rows = (v.index_select(0, kept) for v in (x, beta, graph, rows))
                x = x * beta.sigmoid()[:, None]
            survived = survived.scatter_add(0, rows, torch.ones_like(rows))
            parts.append(layer.readout(x, graph, graphs))

        if not self.stack:
            parts.append(self.readout(x, graph, graphs))
            betas.append(x.new_zeros(x.shape[0]))
        if self.shape.gist_size:
            shares = softmax(betas[0], batch.graph, num_nodes=graphs)
            parts.append(global_add_pool(batch.words * shares[:, None], batch.graph, graphs))
        return torch.cat(parts, dim=1), betas[0], survived
