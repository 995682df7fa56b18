"""The paper's preset at work: it looks e and the biases up by id, where others compute them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Learned
from rgnn.review import Side


@dataclass(frozen=True, slots=True)
class IdWeights:
    """An id that training never saw gets the mean of those that it did."""

    arrays: Mapping[str, Array]

    def embeddings(self, side: Side, learned: Iterable[Learned | None]) -> Array:
        return self._look_up(side, "embedding", learned)

    def biases(self, side: Side, learned: Iterable[Learned | None]) -> Array:
        return self._look_up(side, "bias", learned)

    def _look_up(self, side: Side, name: str, learned: Iterable[Learned | None]) -> Array:
        mean = self.arrays[f"unseen.{side}.{name}"]
        return np.array([(known or {}).get(name, mean) for known in learned])
