"""A shop's rating scale."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from rgnn.errors import InvalidInputError

if TYPE_CHECKING:  # NumPy takes long to load
    from rgnn.arrays import Array

OneOrMany = TypeVar("OneOrMany", float, "Array")


@dataclass(frozen=True, slots=True)
class Scale:
    low: float = 1.0
    high: float = 5.0

    def __post_init__(self) -> None:
        if not (math.isfinite(self.low) and math.isfinite(self.high) and self.low < self.high):
            raise InvalidInputError("scale", "must run from a lower number to a higher, as in 1-5")

    def __str__(self) -> str:
        return f"{self.low:g}-{self.high:g}"

    def __contains__(self, rating: float) -> bool:
        return self.low <= rating <= self.high

    def check(self, rating: float) -> None:
        if rating not in self:
            raise InvalidInputError("rating", f"is {rating:g}, outside this shop's scale of {self}")

    def clip(self, rating: float) -> float:
        return min(max(rating, self.low), self.high)

    def share(self, rating: OneOrMany) -> OneOrMany:
        """Where a rating, or each of an array, lies on the scale, from 0 to 1."""
        return (rating - self.low) / (self.high - self.low)
