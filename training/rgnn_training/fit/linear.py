"""The FM's weights on the rating statistics and on taste, fitted in closed form.

There are few of them and they carry most of the gain over the biases, so they are solved exactly
first. Gradient descent then only has to find what the words add.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

import numpy as np
from sklearn.linear_model import RidgeCV

from rgnn.arrays import Array
from rgnn.model.config import TasteConfig
from rgnn.model.feature_set import CURRENT
from rgnn.model.features import SUMMARY_SIZE
from rgnn.review import SIDES
from rgnn_training.data.examples import Examples

BIAS = SUMMARY_SIZE
"""Where the bias stands among one side's statistics."""

TERMS = "slopes", "taste", "appeal", "entry"
"""These each have one weight, in the last columns."""

Candidate = TypeVar("Candidate")

_FEW_RATINGS = 30
_STRANGERS = 300
_NO_REVIEWS = np.isin(CURRENT.summaries + CURRENT.leanings, ("newness", "shortness"))
_PENALTIES = np.geomspace(100, 1e7, 16)
_SMALLEST_SPREAD = 0.04
_UNSEEN_SPREAD = 2.0  # Divided by √rows, it takes the place of that floor below 2,500 rows.


@dataclass(frozen=True, slots=True)
class Linear:
    taste: TasteConfig
    entry_damping: float
    weights: Array  # the user's statistics, the item's, the product of the biases, and TERMS
    intercept: float

    def __call__(self, examples: Examples) -> Array:
        """What it adds to the bias baseline's ratings."""
        columns = _columns(examples, self.taste, self.entry_damping)
        return np.asarray(columns @ self.weights + self.intercept)


def fit_linear(folds: Sequence[Examples], *, statistics: bool, taste: bool) -> Linear:
    """The weights of the statistics, or of taste, stay at zero where they are not wanted."""
    missed = np.concatenate([fold.ratings - fold.by_biases for fold in folds])

    def best(terms: Callable[[Examples], Mapping[Candidate, Array]]) -> Candidate:
        def explained(candidate: Candidate) -> float:
            term = np.concatenate([terms(fold)[candidate] for fold in folds])
            return float(term @ missed / (np.linalg.norm(term) + 1e-12))

        return max(terms(folds[0]), key=explained)

    chosen = best(attrgetter("by_taste")), best(attrgetter("by_entry"))
    x = np.vstack([_columns(fold, *chosen) for fold in folds])
    units = np.full(x.shape[1], float(statistics))  # A unit of zero leaves its column out.
    terms = np.arange(len(units))[-len(TERMS) :]
    units[terms] = np.array([taste, taste, taste, statistics]) / folds[0].norms.spread
    # A small shop has too few newcomers to show that strangers rate otherwise than its mean.
    strangers = np.zeros((_STRANGERS, x.shape[1]))
    strangers[:, : 2 * len(_NO_REVIEWS)] = np.tile(_NO_REVIEWS, 2)
    x, y = np.vstack([x, strangers]), np.pad(missed, (0, _STRANGERS))
    weights, intercept = ridge(x * units, y, seen=len(missed))
    while len(backwards := terms[(weights * units)[terms] < 0]):  # A taste is never turned round.
        units[backwards] = 0
        weights, intercept = ridge(x * units, y, seen=len(missed))
    share = evidence(missed)
    return Linear(*chosen, share * weights * units, share * intercept)


def evidence(missed: Array) -> float:
    """The share of a fit to these errors that is kept, by how many of them it really rests on.

    Where nearly all give five stars, a few low ratings are most of the squared error. Each is
    a target once and then in the others' statistics, so cross-validation cannot see its luck.
    """
    squares = np.square(missed, dtype=np.float64)
    ratings = squares.sum() ** 2 / (squares @ squares + 1e-30)
    return float(ratings / (ratings + _FEW_RATINGS))


def ridge(x: Array, y: Array, *, seen: int | None = None) -> tuple[Array, float]:
    """Weights and an intercept, under the penalty that is best by leave-one-out.

    `seen` counts the rows that are real, where the others only stand for a prior.
    """
    if not x.any():
        return np.zeros(x.shape[1]), 0.0
    # A column that hardly varies must not get a huge weight: it will vary once it is served.
    # The fewer the rows, the less of that they have shown.
    smallest = max(_SMALLEST_SPREAD, _UNSEEN_SPREAD / np.sqrt(seen or len(x)))
    spreads = np.maximum(x.std(axis=0, dtype=np.float64), smallest)
    fitted = RidgeCV(_PENALTIES).fit(x / spreads, y)
    return fitted.coef_ / spreads, float(fitted.intercept_)


def _columns(examples: Examples, taste: TasteConfig, entry_damping: float) -> Array:
    user, item = (examples.sides[side].statistics for side in SIDES)
    both = user[:, BIAS] * item[:, BIAS]
    of_user = examples.by_slopes[taste], examples.by_taste[taste]
    of_item = examples.by_appeal, examples.by_entry[entry_damping]
    return np.column_stack([user, item, both, *of_user, *of_item]).astype(np.float64)
