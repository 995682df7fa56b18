"""Fitting the linear part and the network to the examples, and judging them on validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from rgnn.arrays import Array
from rgnn.model.bundle import Validation
from rgnn.progress import Progress
from rgnn.review import Side
from rgnn.scale import Scale
from rgnn_training.data.examples import Examples
from rgnn_training.data.folds import Method
from rgnn_training.fit.batching import Task
from rgnn_training.fit.descent import descend, solve_weights
from rgnn_training.fit.devices import choose_device, without_library_threads
from rgnn_training.fit.linear import Linear, evidence, fit_linear
from rgnn_training.fit.loss import assess
from rgnn_training.fit.preparation import Preparation
from rgnn_training.network.rgnn import RGNN
from rgnn_training.paper import procedure_for
from rgnn_training.settings import Settings

_CLEARLY_WORSE = 1.02  # The MSE must be this many times the biases', and two standard errors more.


@dataclass(frozen=True, slots=True)
class Fitted:
    """A rating is the biases' + the linear part's + `trust` × the network's, in spreads."""

    linear: Linear
    network: RGNN
    trust: float
    validation: Validation


@without_library_threads()
def fit(
    prepared: Preparation,
    ids: Mapping[Side, int],
    scale: Scale,
    settings: Settings,
    progress: Progress,
) -> Fitted:
    """`ids` has the number of users and of items."""
    procedure, norms = procedure_for(settings), prepared.norms
    statistics = procedure.corrects_statistics
    linear = fit_linear(prepared.training, statistics=statistics, taste=settings.taste)

    def task(fold: Examples) -> Task:
        expected = (fold.by_biases if statistics else norms.mean) + linear(fold)
        return Task(fold, (fold.ratings - expected) / norms.spread, settings.graph)

    training, validation = list(map(task, prepared.training)), list(map(task, prepared.validation))
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        network = procedure.network(settings.architecture, prepared.vocabulary.vectors, ids)
    network.to(choose_device(settings.device))
    network = descend(network, training, validation, settings, procedure, progress)
    if statistics and settings.factorization:
        solve_weights(network, training, progress)

    _, added = assess(network, validation, settings)
    left = np.concatenate([task.left for task in validation])
    trust = _trust(added, left) if statistics and settings.fall_back else 1.0
    missed = (left - trust * added) * norms.spread
    figures = _figures(prepared.plan.method, prepared.validation, missed, scale)
    # Now that it is judged, the linear part may learn from the validation reviews too.
    every = prepared.training + prepared.validation
    linear = fit_linear(every, statistics=statistics, taste=settings.taste)
    return Fitted(linear, network, trust, figures)


def _trust(added: Array, left: Array) -> float:
    """How much of the network's term to use: its slope on validation, less what luck could give."""
    strength = added @ added + 1e-12
    slope = added @ left / strength
    variance = np.square(added * (left - slope * added)).sum() / strength**2
    # With only a handful of large errors, the variance itself is too uncertain to go by.
    return float(evidence(left) * np.clip(slope - variance / slope, 0, 1)) if slope > 0 else 0.0


def _figures(method: Method, folds: Sequence[Examples], missed: Array, scale: Scale) -> Validation:
    truth = np.concatenate([fold.ratings for fold in folds])

    def errors(predicted: Array) -> Array:
        return np.asarray(np.square(predicted.clip(scale.low, scale.high) - truth))

    ours = errors(truth - missed)
    biases = errors(np.concatenate([fold.by_biases for fold in folds]))
    margin = 2 * np.std(ours - biases) / np.sqrt(len(truth))
    return Validation(
        method=method,
        reviews=len(truth),
        mse=ours.mean(),
        bias_mse=biases.mean(),
        mean_mse=errors(np.full(len(truth), folds[0].norms.mean)).mean(),
        clearly_worse=bool(
            ours.mean() > max(biases.mean() * _CLEARLY_WORSE, biases.mean() + margin)
        ),
    )
