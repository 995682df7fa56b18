"""What training found out about each word. Words are held as hashes, never as text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array, name_fields, read_fields
from rgnn.review import Side

MIN_REVIEWS_A_WORD = 3
UNKNOWN = 0
"""The row that every word outside the vocabulary shares."""


@dataclass(frozen=True, slots=True)
class Vocabulary:
    keys: Array  # [words], sorted; the unknown word's is 0
    reviews: Array  # [], how many reviews were counted
    frequency: Array  # [words], how many would hold the word if all were in its language
    sentiment: Array  # [words], its weight in a linear model of the rating
    user_repeat: Array  # [words], the chance that another review by the same user holds it too
    item_repeat: Array  # [words], likewise of the same item
    vectors: Array  # [words, topics]
    topic_centre: Array  # [topics]

    def rows(self, keys: Array) -> Array:
        found = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        known = (self.keys[found] == keys) & (self.frequency[found] > 0)
        return np.where(known, found, UNKNOWN)

    def rate(self, rows: Array, seen: Array) -> Array:
        """The share of reviews that hold each word: no fewer than a graph has just `seen`."""
        holders = np.maximum(self.frequency[rows], seen)
        return np.asarray(holders / (np.maximum(self.reviews, holders) + 1.0))

    def repeat(self, side: Side) -> Array:
        return self.user_repeat if side == "user" else self.item_repeat

    def to_arrays(self) -> dict[str, Array]:
        return name_fields("vocabulary", self)

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        return cls(*read_fields("vocabulary", cls, arrays))
