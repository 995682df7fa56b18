"""TGAT: type-aware graph attention."""

import torch
from torch import Tensor, nn

from rgnn.model.graph import EdgeType
from rgnn_training.network.groups import softmax

NEGATIVE_SLOPE = 0.2


class TGAT(nn.Module):
    """π(h,t) = LeakyReLU((x_h W1) · (x_t W2 + r W3)),  x̄_h = Σ_t softmax_t(π) x_t W4"""

    def __init__(self, size_in: int, size_out: int, *, edge_types: bool, residual: bool) -> None:
        super().__init__()
        self.w1, self.w2, self.w3, self.w4 = (
            nn.Linear(size_in, size_out, bias=False) for _ in range(4)
        )
        self.r = nn.Parameter(nn.init.xavier_uniform_(torch.empty(len(EdgeType), size_in)))
        self.edge_types = edge_types
        self.skip = nn.Linear(size_in, size_out, bias=False) if residual else None

    def projections(self) -> Tensor:
        """W1, W2, W4 and the residual's matrix, side by side: [size_in, 4 × size_out]."""
        skip = torch.zeros_like(self.w4.weight) if self.skip is None else self.skip.weight
        return torch.cat([self.w1.weight, self.w2.weight, self.w4.weight, skip]).T

    def type_keys(self) -> Tensor:
        """r W3: [edge types, size_out]."""
        keys: Tensor = self.w3(self.r)
        return keys if self.edge_types else torch.zeros_like(keys)

    def forward(self, x: Tensor, edges: Tensor, edge_types: Tensor) -> Tensor:
        """x [nodes, size_in]; edges [2, edges], from t to h; edge_types [edges]."""
        # Projecting the nodes before they are gathered is far less work than projecting edges.
        t, h = edges[0], edges[1]
        typed = (self.w2(x)[:, None] + self.type_keys()).flatten(0, 1)
        keys = typed.index_select(0, t * len(EdgeType) + edge_types)
        pi = (self.w1(x).index_select(0, h) * keys).sum(1)
        weights = softmax(nn.functional.leaky_relu(pi, NEGATIVE_SLOPE), h, x.shape[0])
        values: Tensor = self.w4(x)
        start = torch.zeros_like(values) if self.skip is None else self.skip(x)
        return start.index_add(0, h, weights[:, None] * values.index_select(0, t))
