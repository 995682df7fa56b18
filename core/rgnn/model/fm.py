"""The factorization machine, split so that each side's share can be cached."""

from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array


@dataclass(frozen=True, slots=True)
class Half:
    """The rows of w and V that belong to one side's entries of z = p ⊕ q."""

    weights: Array  # [entries]
    factors: Array  # [entries, factors]

    def __call__(self, z: Array) -> tuple[Array, Array]:
        """c [owners] and a [owners, factors], where FM(p ⊕ q) = c_u + c_i + a_u · a_i."""
        a = z @ self.factors
        pairs_within = (np.square(a).sum(1) - np.square(z) @ np.square(self.factors).sum(1)) / 2
        return z @ self.weights + pairs_within, a
