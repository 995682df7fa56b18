"""TGAT: type-aware graph attention."""

import torch
from torch import Tensor, nn
from torch_geometric.utils import softmax

from rgnn.model.graph import EdgeType
from rgnn_training.network.message_passing import MessagePassing

NEGATIVE_SLOPE = 0.2


class TGAT(MessagePassing):
    """Each node h attends to its neighbours t, over edges whose type has the embedding r.

    π(h,t) = LeakyReLU((x_h W1) · (x_t W2 + r W3))
    x̄_h    = Σ_t softmax_t(π) x_t W4
    """

    def __init__(self, size_in: int, size_out: int, *, edge_types: bool, residual: bool) -> None:
        super().__init__(aggr="sum")
        self.w1, self.w2, self.w3, self.w4 = (
            nn.Linear(size_in, size_out, bias=False) for _ in range(4)
        )
        self.r = nn.Parameter(nn.init.xavier_uniform_(torch.empty(len(EdgeType), size_in)))
        self.typed = edge_types
        self.skip = nn.Linear(size_in, size_out, bias=False) if residual else None

    def forward(self, x: Tensor, edges: Tensor, edge_types: Tensor) -> Tensor:
        """x̄ [nodes, size_out], from x [nodes, size_in], edges t → h [2, edges] and their types."""
        # There are far fewer nodes than edges, so every product with a matrix is taken by node.
        query, key, value = self.w1(x), self.w2(x), self.w4(x)  # [nodes, size_out]
        r = self.r if self.typed else torch.zeros_like(self.r)
        by_type = query @ self.w3(r).T  # [nodes, types]: (x_h W1) · (r W3)
        type_term = by_type.flatten().index_select(0, edges[1] * len(EdgeType) + edge_types)
        attended: Tensor = self.propagate(
            edges, query=query, key=key, value=value, type_term=type_term
        )
        return attended if self.skip is None else attended + self.skip(x)

    def message(
        self,
        query_i: Tensor,  # [edges, size_out]: x_h W1
        key_j: Tensor,  # [edges, size_out]: x_t W2
        value_j: Tensor,  # [edges, size_out]: x_t W4
        type_term: Tensor,  # [edges]
        index: Tensor,  # [edges]: h
        size_i: int,  # the number of nodes
    ) -> Tensor:
        pi = nn.functional.leaky_relu((query_i * key_j).sum(1) + type_term, NEGATIVE_SLOPE)
        weights: Tensor = softmax(pi, index, num_nodes=size_i)
        return weights[:, None] * value_j
