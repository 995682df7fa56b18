"""The bias baseline: how strongly to damp it, and what it predicts."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rgnn.model.biases import BiasEquations, bias_ratings
from rgnn.model.ratings import Ratings
from rgnn.review import SIDES, Side
from rgnn_training.data.folds import Fold

_DAMPINGS = (0.5, 1.0, 2.0, 4.0, 7.0, 12.0, 20.0, 40.0)
_SWEEPS = 10
_ENOUGH_TARGETS = 40_000


def choose_damping(ratings: Ratings, folds: Sequence[Fold], window: int) -> dict[Side, float]:
    """Walk downhill on the grid of dampings, judged on each fold's hidden reviews."""
    enough = np.cumsum([len(fold.targets) for fold in folds]).searchsorted(_ENOUGH_TARGETS) + 1
    folds = folds[: int(enough)]
    means = [ratings.values[fold.known].mean() for fold in folds]
    equations = [
        BiasEquations(ratings, {s: ratings.histories(s, window, fold.known) for s in SIDES}, mean)
        for fold, mean in zip(folds, means, strict=True)
    ]
    low, high = ratings.values.min(), ratings.values.max()

    def damping(point: tuple[int, int]) -> dict[Side, float]:
        return {side: _DAMPINGS[step] for side, step in zip(SIDES, point, strict=True)}

    @cache
    def error(point: tuple[int, int]) -> float:
        total = 0.0
        for fold, own, mean in zip(folds, equations, means, strict=True):
            biases = own.settle(damping(point), max_sweeps=_SWEEPS)
            predicted = bias_ratings(ratings, biases, mean, fold.targets).clip(low, high)
            total += np.square(predicted - ratings.values[fold.targets]).sum()
        return total

    here = (4, 4)
    while True:
        u, i = here
        near = [here, (u - 1, i), (u + 1, i), (u, i - 1), (u, i + 1)]
        best = min((p for p in near if min(p) >= 0 and max(p) < len(_DAMPINGS)), key=error)
        if best == here:
            return damping(here)
        here = best
