"""The opinions that were read in some reviews."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from rgnn.arrays import Array


@dataclass(frozen=True, slots=True)
class Opinions:
    """One row for each mention of an aspect, in the order of the text.

    A span is the numbers of its first and last token within the review.
    """

    review: Array
    aspect: Array
    tone: Array  # 1 for, -1 against, and 0 for a mention that judges nothing
    weight: Array  # How much it adds to its aspect's place in a list.
    merit: Array  # How well it would serve as a quote.
    named: Array  # [rows, 2]: the aspect
    judged: Array  # [rows, 2]: its opinion word, with any negator or "too"; -1 for none
    quoted: Array  # [rows, 2]: its sentence, or the part of it that agrees with it

    def __len__(self) -> int:
        return len(self.review)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def votes(self) -> Self:
        """The rows that count. A review has one vote on an aspect: its surest opinion of it.

        A complaint in so many words goes before any praise, so "nice but small" is against.
        """
        spelled_out = (self.tone < 0) & (self.judged[:, 0] >= 0)
        rows = np.lexsort((-self.weight, ~spelled_out, self.aspect, self.review))
        rows = rows[self.tone[rows] != 0]
        is_new = np.diff(self.review[rows], prepend=-1) | np.diff(self.aspect[rows], prepend=-1)
        return self.take(np.sort(rows[is_new != 0]))
