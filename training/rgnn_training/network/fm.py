"""The factorization machine."""

import torch
from torch import Tensor, nn


class FM(nn.Module):
    """ŷ = b0 + w·z + Σ_{j<k} ⟨v_j, v_k⟩ z_j z_k,  z = p ⊕ q"""

    def __init__(self, side_size: int, factors: int) -> None:
        super().__init__()
        self.b0 = nn.Parameter(torch.zeros(()))
        self.w = nn.Parameter(torch.zeros(2 * side_size))
        self.v = nn.Parameter(torch.randn(2 * side_size, factors) * 0.02)

    @classmethod
    def dot_product(cls, side_size: int, encoded_size: int) -> "FM":
        """The FM that is b0 + p·q over the encoders' entries: v is the identity on each side."""
        fm = cls(side_size, encoded_size)
        fm.v = nn.Parameter(torch.eye(side_size, encoded_size).repeat(2, 1), requires_grad=False)
        fm.w.requires_grad = False
        return fm

    def forward(self, p: Tensor, q: Tensor) -> Tensor:
        """[pairs], from p and q [pairs, side_size]."""
        z = torch.cat([p, q], dim=1)
        pairs = ((z @ self.v).square() - z.square() @ self.v.square()).sum(1) / 2
        return self.b0 + z @ self.w + pairs
