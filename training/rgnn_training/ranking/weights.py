"""The weights under which held-out choices are the likeliest."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from rgnn.arrays import Array, starts_of
from rgnn_training.ranking.choices import Choice

_TRUST_IN_DEFAULTS = 5.0


def likeliest_weights(
    choices: Sequence[Choice], defaults: Array, floors: Array, units: Array
) -> Array:
    """Softmax regression on the first signals, one for each default, each measured in its unit.

    With few choices the weights stay near the defaults, and none falls below its floor.
    """
    if not choices:
        return np.asarray(defaults / units)
    width = len(defaults)
    signals = np.concatenate([choice.signals[:, :width] for choice in choices]) / units
    counts = np.array([choice.weight for choice in choices])
    chosen = counts @ np.array([choice.chosen[:width] for choice in choices]) / units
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
