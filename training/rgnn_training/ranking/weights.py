"""The weights and the mix that suit held-out choices best."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from rgnn.arrays import Array, starts_of
from rgnn.ranking.mix import spaced
from rgnn_training.ranking.choices import Choice

_TRUST_IN_DEFAULTS = 5.0
_MIXES = 0.125, 0.25, 0.5, 1, 2, 4, math.inf
_DISCOUNTS = 1 / np.log2(np.arange(10) + 2)
_AFFORDABLE = 0.01
_CONTENDERS = 100


def likeliest_weights(
    choices: Sequence[Choice], defaults: Array, floors: Array, units: Array
) -> Array:
    """Softmax regression on the first signals, one for each default, each measured in its unit.

    With few choices the weights stay near the defaults, and none falls below its floor.
    """
    if not choices:
        return np.asarray(defaults / units)
    width = len(defaults)
    signals = np.concatenate([choice.signals[:, :width] for choice in choices], dtype=float)
    signals /= units
    # A user counts once however much they chose, or less if they may have liked none of it.
    counts = np.array([1 - np.prod(1 - choice.liking) for choice in choices])
    liked = [np.average(c.signals[: len(c.liking), :width], 0, c.liking) for c in choices]
    chosen = counts @ np.array(liked) / units
    stands_for = np.concatenate([choice.stands_for for choice in choices])
    lengths = np.array([len(choice.signals) for choice in choices])
    starts = starts_of(lengths)[:-1]

    def loss(weights: Array) -> tuple[float, Array]:
        scores = signals @ weights + stands_for
        peaks = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(peaks, lengths))
        totals = np.add.reduceat(odds, starts)
        pull = _TRUST_IN_DEFAULTS * (weights - defaults)
        value = counts @ (np.log(totals) + peaks) - chosen @ weights
        value += pull @ (weights - defaults) / 2
        slope = (odds * np.repeat(counts / totals, lengths)) @ signals - chosen + pull
        return value / len(choices), slope / len(choices)

    bounds = [(floor, None) for floor in floors]
    found = minimize(loss, defaults, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
    return np.asarray(found.x / units)


def affordable_mix(choices: Sequence[Choice], weights: Array) -> float:
    """The most varied mix whose NDCG@10 falls short of none by 1%, or by half its error."""
    if not choices:
        return _MIXES[0]
    gains = np.array([_gains(choice, weights) for choice in choices])
    losses = gains[:, -1:] - gains
    errors = losses.std(axis=0) / math.sqrt(len(losses))
    affordable = losses.mean(axis=0) <= np.maximum(_AFFORDABLE * gains[:, -1].mean(), errors / 2)
    return _MIXES[int(affordable.argmax())]


def _gains(choice: Choice, weights: Array) -> list[float]:
    """The choice's NDCG@10 under each mix."""
    assert choice.had is not None
    scores = choice.signals @ weights
    order = np.argsort(-scores, kind="stable")[:_CONTENDERS]
    hits = np.pad(choice.liking, (0, len(scores) - len(choice.liking)))[order]
    hits /= _DISCOUNTS[: len(choice.liking)].sum()
    lists = (spaced(scores[order], choice.had.familiar[order], m, choice.had.owned) for m in _MIXES)
    tops = (np.argsort(-each, kind="stable")[: len(_DISCOUNTS)] for each in lists)
    return [hits[top] @ _DISCOUNTS[: len(top)] for top in tops]
