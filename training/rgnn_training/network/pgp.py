"""PGP: personalised graph pooling."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from rgnn_training.network.message_passing import MessagePassing
from rgnn_training.settings import Architecture

TIE_BREAK = 1e-6
"""Taken off β for each place in the graph's order: torch and onnxruntime sort ties differently."""


class PGP(MessagePassing):
    """Scores each node h for the graph's owner e, so that the ⌈αK⌉ best of K nodes can be kept.

    θ   = ReLU(e W5 + b5)
    β_h = |x̄_h · θ| + mean_t |(x̄_h − x̄_t) · w|
    """

    def __init__(self, shape: Architecture) -> None:
        super().__init__(aggr="mean", node_dim=0)
        self.shape = shape
        self.w5 = nn.Linear(shape.owner_size, shape.hidden_size)
        self.w = nn.Linear(shape.hidden_size, 1, bias=False)
        nn.init.constant_(self.w5.bias, 0.3)  # At zero, ReLU would start with half of θ dead.

    def forward(self, x: Tensor, edges: Tensor, graph: Tensor, e: Tensor) -> Tensor:
        """β [nodes], from x̄ [nodes, d2], each node's graph [nodes] and e [graphs, d1]."""
        theta = self.w5(e if self.shape.personal else torch.zeros_like(e)).relu()  # [graphs, d2]
        beta: Tensor = (x * theta.index_select(0, graph)).sum(1)
        if not self.shape.signed_scores:
            beta = beta.abs()
        if self.shape.diversity:
            beta = beta + self.propagate(edges, along_w=self.w(x).squeeze(1))
        return beta

    def message(self, along_w_i: Tensor, along_w_j: Tensor) -> Tensor:
        """|x̄_h · w − x̄_t · w| [edges]"""
        return (along_w_i - along_w_j).abs()

    def select(self, beta: Tensor, graph: Tensor, graphs: int) -> Tensor:
        """The rows of the ⌈αK⌉ best of each graph's K nodes, in order. `graph` must be sorted.

        This stands in for torch-geometric's `topk`, whose stable sort does not export to ONNX.
        """
        sizes = scatter(torch.ones_like(graph), graph, dim_size=graphs)  # [graphs]: K
        first = (sizes.cumsum(0) - sizes).index_select(0, graph)
        place = torch.arange(beta.shape[0], device=beta.device) - first
        untied = beta.detach().double() - place.double() * TIE_BREAK
        # One sort ranks all graphs at once, as each has a range of keys to itself.
        order = torch.argsort(graph.double() * (2 * untied.abs().sum() + 1) - untied)
        rank = torch.zeros_like(place).scatter(0, order, place)
        # ⌈αK⌉ is found in whole numbers, because 0.3 × 10 is not 3 in floating point.
        kept = (sizes * max(round(self.shape.alpha * 10_000), 1) + 9_999) // 10_000
        return torch.nonzero(rank < kept.index_select(0, graph))[:, 0]
