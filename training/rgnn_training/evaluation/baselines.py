"""What the model has to beat. Each baseline tunes itself on the training reviews alone."""

import numpy as np

from rgnn.arrays import Array
from rgnn.model.biases import BiasEquations, bias_ratings
from rgnn.model.config import TasteConfig
from rgnn.model.ratings import Ratings
from rgnn.model.taste import tastes
from rgnn.review import SIDES, Side, other
from rgnn_training.data.folds import plan_folds
from rgnn_training.fit.damping import choose_damping

_FACTORS = 16
_FACTOR_DAMPINGS = (80.0, 40.0, 20.0, 10.0, 5.0)
_SWEEPS = 8


class Baselines:
    """The mean, damped biases, and matrix factorisation of what the biases leave."""

    def __init__(self, ratings: Ratings, known: Array, seed: int) -> None:
        self._ratings, self._seed = ratings, seed
        rows = np.flatnonzero(known)
        index = {side: ratings.index[side][rows] for side in SIDES}
        own = Ratings(ratings.values[rows], index, ratings.ids)
        plan = plan_folds(len(rows), "random", np.random.default_rng(seed))
        self._damping = choose_damping(own, plan.training, len(rows))
        held = rows[plan.validation[0].targets]
        inner = known & ~np.isin(np.arange(len(ratings)), held)

        def error(factor_damping: float) -> float:
            self._fit(inner, factor_damping)
            missed = self.predict(held)["factorisation"] - ratings.values[held]
            return float(np.square(missed).mean())

        self._fit(known, min(_FACTOR_DAMPINGS, key=error))

    def predict(self, rows: Array) -> dict[str, Array]:
        biases = bias_ratings(self._ratings, self._biases, self._mean, rows)
        user, item = (self._factors[side][self._ratings.index[side][rows]] for side in SIDES)
        return {
            "mean": np.full(len(rows), self._mean),
            "biases": biases,
            "factorisation": biases + np.vecdot(user, item) * self._spread,
        }

    def learn(self, known: Array, new: Array) -> None:
        """Refit the biases, and the factors of the users and items that the new rows touch."""
        self._settle(known)
        for side in SIDES:
            self._solve(side, np.unique(self._ratings.index[side][new]))

    def _fit(self, known: Array, factor_damping: float) -> None:
        rng, ids = np.random.default_rng(self._seed), self._ratings.ids
        self._spread = self._ratings.values[known].std() or 1.0
        self._biases = {side: np.zeros(len(ids[side])) for side in SIDES}
        self._factors = {side: rng.normal(0, 0.1, (len(ids[side]), _FACTORS)) for side in SIDES}
        self._ridge = TasteConfig(damping=factor_damping)
        self._settle(known)
        for _ in range(_SWEEPS):
            for side in SIDES:
                self._solve(side, np.arange(len(ids[side])))

    def _settle(self, known: Array) -> None:
        ratings = self._ratings
        self._mean = ratings.values[known].mean()
        self._histories = {side: ratings.histories(side, len(ratings), known) for side in SIDES}
        self._biases = BiasEquations(ratings, self._histories, self._mean).settle(
            self._damping, start=self._biases, max_sweeps=12
        )

    def _solve(self, side: Side, owners: Array) -> None:
        """One half-step of alternating least squares: the same ridge regression as a taste."""
        ratings, histories = self._ratings, self._histories[side].take(owners)
        rows = histories.reviews
        left = ratings.values[rows] - bias_ratings(ratings, self._biases, self._mean, rows)
        theirs, factors = ratings.index[other(side)][rows], self._factors[other(side)]
        found = tastes(histories, theirs, factors, left / self._spread, self._ridge)
        self._factors[side][owners] = found
