"""PGP: personalised graph pooling."""

import torch
from torch import Tensor, nn

from rgnn_training.network.groups import total
from rgnn_training.settings import Architecture

TIE_BREAK = 1e-6
"""Taken off β for each place in the graph's order: torch and onnxruntime sort ties differently."""


class PGP(nn.Module):
    """θ = ReLU(e W5 + b5),  β_h = |x̄_h · θ| + mean_t |(x̄_h − x̄_t) · w|"""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape = shape
        self.w5 = nn.Linear(shape.owner_size, shape.hidden_size)
        self.w = nn.Linear(shape.hidden_size, 1, bias=False)
        nn.init.constant_(self.w5.bias, 0.3)  # so that θ starts clear of ReLU's dead side

    def theta(self, e: Tensor) -> Tensor:
        return torch.relu(self.w5(e if self.shape.personal else torch.zeros_like(e)))

    def forward(self, x: Tensor, edges: Tensor, graph: Tensor, e: Tensor) -> Tensor:
        """β [nodes], from x̄ [nodes, d2], each node's graph [nodes] and e [graphs, d1]."""
        beta = (x * self.theta(e).index_select(0, graph)).sum(1)
        if not self.shape.signed_scores:
            beta = beta.abs()
        if self.shape.diversity:
            along_w, t, h = self.w(x).squeeze(1), edges[0], edges[1]
            differences = (along_w.gather(0, h) - along_w.gather(0, t)).abs()
            degrees = total(torch.ones_like(differences), h, x.shape[0]).clamp(min=1)
            beta = beta + total(differences, h, x.shape[0]) / degrees
        return beta

    def keep(self, beta: Tensor, graph: Tensor, sizes: Tensor) -> Tensor:
        """A mask [nodes] of the ⌈αK⌉ best of each graph's K nodes. `graph` is sorted."""
        first = (sizes.cumsum(0) - sizes).gather(0, graph)
        place = torch.arange(beta.shape[0], device=beta.device) - first
        untied = beta.detach().double() - place.double() * TIE_BREAK
        # One sort ranks all graphs at once, as each has a range of keys to itself.
        order = torch.argsort(graph.double() * (2 * untied.abs().sum() + 1) - untied)
        rank = torch.zeros_like(place).scatter(0, order, place)
        return rank < self.survivors(sizes).gather(0, graph)

    def survivors(self, sizes: Tensor) -> Tensor:
        # Whole numbers, because 0.3 × 10 is not 3 in floating point.
        return (sizes * max(round(self.shape.alpha * 10_000), 1) + 9_999) // 10_000


def subgraph(kept: Tensor, edges: Tensor, edge_types: Tensor) -> tuple[Tensor, Tensor]:
    """The edges among the kept nodes, renumbered, and their types."""
    t, h = edges[0], edges[1]
    among = (kept.gather(0, t) & kept.gather(0, h)).nonzero()[:, 0]
    numbers = kept.long().cumsum(0) - 1
    ends = [numbers.gather(0, end.gather(0, among)) for end in (t, h)]
    return torch.stack(ends), edge_types.gather(0, among)
