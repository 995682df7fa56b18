"""How many of an item's reviewers are for and against each aspect."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.opinions.opinions import Opinions

Verdict = Literal["praised", "mixed", "criticised"]

_CLEAR_MAJORITY = 0.7


@dataclass(frozen=True, slots=True)
class Tally:
    aspect: Array
    praise: Array
    complaints: Array
    weights: Array  # [aspects, 2]: of the praise, and of the complaints

    @classmethod
    def of(cls, opinions: Opinions) -> Self:
        votes = opinions.votes()
        aspect, place = np.unique(votes.aspect, return_inverse=True)
        cell, cells = 2 * place + (votes.tone < 0), 2 * len(aspect)
        praise, complaints = np.bincount(cell, minlength=cells).reshape(-1, 2).T
        return cls(
            aspect, praise, complaints, np.bincount(cell, votes.weight, cells).reshape(-1, 2)
        )

    def ranked(self, tone: int) -> Array:
        """The places of the aspects that have praise (1) or complaints (-1), the chief first."""
        ours = self.weights[:, int(tone < 0)]
        return np.argsort(-ours, kind="stable")[: np.count_nonzero(ours)]


def verdict(praise: int, complaints: int) -> Verdict:
    if max(praise, complaints) < _CLEAR_MAJORITY * (praise + complaints) or praise == complaints:
        return "mixed"
    return "praised" if praise > complaints else "criticised"
