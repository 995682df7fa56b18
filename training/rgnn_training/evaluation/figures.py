"""From answers to figures: errors, their spread, and paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.review import SIDES, Side
from rgnn_training.evaluation.report import Comparison, Difference, Errors, Group
from rgnn_training.ranking import RankingFigures

HISTORY_LENGTHS = {"0": (0, 0), "1–2": (1, 2), "3–9": (3, 9), "10+": (10, np.inf)}

_TINY = 1e-12


@dataclass(frozen=True, slots=True)
class Answers:
    rows: Array
    predicted: dict[str, Array]  # by method
    history: dict[Side, Array]  # how many reviews each side had when the answer was given

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.rows for part in parts]),
            {m: np.concatenate([part.predicted[m] for part in parts]) for m in parts[0].predicted},
            {side: np.concatenate([part.history[side] for part in parts]) for side in SIDES},
        )


def compare(runs: Sequence[Answers], ratings: Ratings) -> Comparison:
    every = Answers.join(runs)
    missed = {m: predicted - ratings.values[every.rows] for m, predicted in every.predicted.items()}
    errors = {}
    for method, own in missed.items():
        by_run = np.square(own).reshape(len(runs), -1).mean(axis=1)
        errors[method] = _errors(own, by_run.std(ddof=1) if len(runs) > 1 else None)
    users = ratings.index["user"][every.rows]
    return Comparison(
        runs=len(runs),
        reviews=len(runs[0].rows),
        errors=errors,
        against={
            method: paired_test(missed["rgnn"] ** 2, own**2, users)
            for method, own in missed.items()
            if method != "rgnn"
        },
        by_history={side: _groups(missed, every.history[side]) for side in SIDES},
    )


def paired_test(ours: Array, theirs: Array, users: Array) -> Difference:
    """A t-test on the differences in squared error, with each user's reviews as one observation.

    One user's errors are alike, and random splits overlap: counting reviews would overstate how
    sure the result is.
    """
    differences, baseline = ours - theirs, theirs.mean() + _TINY
    mean = differences.mean()
    error, freedom = standard_error(differences, users)
    margin = stats.t.ppf(0.975, freedom) * error
    return Difference(
        ratio=1 + mean / baseline,
        low=1 + (mean - margin) / baseline,
        high=1 + (mean + margin) / baseline,
        p_value=2 * stats.t.sf(abs(mean) / (error + _TINY), freedom),
    )


def standard_error(values: Array, users: Array) -> tuple[float, int]:
    """Of their mean, with each user's values as one observation, and its degrees of freedom."""
    totals = np.bincount(np.unique(users, return_inverse=True)[1], values - values.mean())
    if len(totals) == 1:  # With only one user, each review has to count as an observation.
        return float(stats.sem(values)), len(values) - 1
    freedom = len(totals) - 1
    return float(np.sqrt(totals @ totals * len(totals) / freedom)) / len(values), freedom


def mean_lifts(runs: Sequence[Mapping[Side, Mapping[str, float]]]) -> dict[Side, dict[str, float]]:
    found = {side: _means([run[side] for run in runs if side in run]) for side in SIDES}
    return {side: lifts for side, lifts in found.items() if lifts}


def mean_ranking(runs: Sequence[RankingFigures | None]) -> dict[str, float]:
    return _means([{"rgnn": r.rgnn, "popularity": r.popularity, "ease": r.ease} for r in runs if r])


def _means(runs: Sequence[Mapping[str, float | None]]) -> dict[str, float]:
    """The mean of each figure that every run has."""
    columns = {name: [run[name] for run in runs] for name in (runs[0] if runs else ())}
    return {name: np.array(c).mean() for name, c in columns.items() if None not in c}


def _errors(missed: Array, spread: float | None = None) -> Errors:
    return Errors(mse=np.square(missed).mean(), mae=np.abs(missed).mean(), mse_spread=spread)


def _groups(missed: Mapping[str, Array], history: Array) -> list[Group]:
    members = {name: (history >= a) & (history <= b) for name, (a, b) in HISTORY_LENGTHS.items()}
    return [
        Group(
            history=name,
            reviews=among.sum(),
            errors={m: _errors(x[among]) for m, x in missed.items()},
        )
        for name, among in members.items()
        if among.any()
    ]
