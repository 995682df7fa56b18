"""What a shop's regulars teach about tastes: finer traits of a topic, and which go together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array, name_fields, read_fields
from rgnn.model.config import TasteConfig
from rgnn.model.statistics import Residuals
from rgnn.model.taste import tastes


@dataclass(frozen=True, slots=True)
class TasteBasis:
    landmarks: Array  # [landmarks, topics]
    mixing: Array  # [landmarks, curves]
    root: Array  # [traits, traits]: of the tastes' covariance. Empty if all traits count alike.

    @classmethod
    def untaught(cls, topics: int) -> Self:
        return cls(*(np.zeros(shape, np.float32) for shape in ((0, topics), (0, 0), (0, 0))))

    def curves(self, topics: Array) -> Array:
        """[items, curves], quadratic in the topic: one can like two topics, and not their mix."""
        return np.asarray(np.square(topics @ self.landmarks.T) @ self.mixing)

    def tastes(self, users: Residuals, item_traits: Array, config: TasteConfig) -> Array:
        """[users, traits]. `item_traits` has a row for each neighbour."""
        if not self.root.size:
            return users.tastes(item_traits, config)
        rated, rows = np.unique(users.neighbour, return_inverse=True)
        found = tastes(users.histories, rows, item_traits[rated] @ self.root, users.values, config)
        return np.asarray(found @ self.root.T)

    def to_arrays(self) -> dict[str, Array]:
        return name_fields("basis", self)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        if "basis.root" not in arrays:
            return cls.untaught(arrays["vocabulary.vectors"].shape[1])
        return cls(*read_fields("basis", cls, arrays))
