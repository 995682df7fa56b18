"""RGNN in plain PyG, equation by equation: the baseline for speed, and the oracle for the tests.

It has no weights of its own, and reads those of the network that it stands beside.
"""

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing, global_add_pool, global_max_pool, global_mean_pool
from torch_geometric.nn.pool.select.topk import topk
from torch_geometric.utils import softmax, subgraph

from rgnn_training.network.encoder import Encoder
from rgnn_training.network.pgp import TIE_BREAK
from rgnn_training.network.tgat import NEGATIVE_SLOPE, TGAT


class Attention(MessagePassing):
    def __init__(self) -> None:
        super().__init__(aggr="add")

    def forward(self, tgat: TGAT, x: Tensor, edges: Tensor, types: Tensor) -> Tensor:
        attended = self.propagate(edges, x=x, r=tgat.r[types], tgat=tgat)
        return attended if tgat.skip is None else attended + tgat.skip(x)

    def message(
        self, x_i: Tensor, x_j: Tensor, r: Tensor, tgat: TGAT, index: Tensor, size_i: int
    ) -> Tensor:
        key = tgat.w2(x_j) + tgat.w3(r) if tgat.edge_types else tgat.w2(x_j)
        pi = torch.nn.functional.leaky_relu((tgat.w1(x_i) * key).sum(1), NEGATIVE_SLOPE)
        return softmax(pi, index, num_nodes=size_i)[:, None] * tgat.w4(x_j)


class Diversity(MessagePassing):
    def __init__(self) -> None:
        super().__init__(aggr="mean")

    def forward(self, w: torch.nn.Linear, x: Tensor, edges: Tensor) -> Tensor:
        return self.propagate(edges, x=x, w=w)[:, 0]

    def message(self, x_i: Tensor, x_j: Tensor, w: torch.nn.Linear) -> Tensor:
        return w(x_i - x_j).abs()


attention, diversity = Attention(), Diversity()


def encode(encoder: Encoder, words: Tensor, graphs: Data) -> tuple[Tensor, Tensor]:
    """p [graphs, size] and the first layer's β [nodes].

    `graphs` is a batch with `features`, `edge_index`, `edge_type` and `owner`.
    """
    shape, count = encoder.shape, len(graphs.owner)
    graph, edges, types = graphs.batch, graphs.edge_index, graphs.edge_type
    x, e = words, graphs.owner
    if not shape.id_embeddings:
        e = encoder.compute_e(torch.cat([e, global_mean_pool(words, graph, count)], dim=1))
        x = words + encoder.read_features(graphs.features)

    parts, betas = [encoder.w7(e).relu()], []
    for layer in encoder.stack:
        x = attention(layer.tgat, x, edges, types)
        theta = layer.pgp.w5(e if shape.personal else torch.zeros_like(e)).relu()
        beta = (x * theta[graph]).sum(1)
        beta = beta if shape.signed_scores else beta.abs()
        if shape.diversity:
            beta = beta + diversity(layer.pgp.w, x, edges)
        betas.append(beta)
        if shape.pooling:
            place = torch.arange(len(graph)) - torch.searchsorted(graph, graph)
            kept = topk(beta.detach().double() - place * TIE_BREAK, shape.alpha, graph).sort()[0]
            edges, types = subgraph(kept, edges, types, relabel_nodes=True, num_nodes=len(graph))
            x, graph = x[kept] * beta[kept].sigmoid()[:, None], graph[kept]
        parts.append(layer.w6(global_max_pool(x, graph, count)).relu())
    if shape.gist:
        weights = softmax(betas[0], graphs.batch, num_nodes=count)
        parts.append(global_add_pool(words * weights[:, None], graphs.batch, count))
    return torch.cat(parts, dim=1), betas[0]
