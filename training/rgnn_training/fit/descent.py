"""Gradient descent on the network, stopped early on the validation reviews."""

import copy
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import Any

import numpy as np
import torch

from rgnn.arrays import Array
from rgnn.progress import Progress
from rgnn_training.fit.batching import Task, drop_words
from rgnn_training.fit.devices import THREADS, in_threads
from rgnn_training.fit.linear import ridge
from rgnn_training.fit.loss import assess, batch_loss
from rgnn_training.fit.procedure import Procedure
from rgnn_training.network.rgnn import RGNN
from rgnn_training.settings import Settings

_STEPS_A_CHECK = 50
_MIN_STEPS_A_CHECK = 10
_PATIENCE = 2  # Training stops after this many checks without a better validation loss.
_MAX_GRADIENT = 5.0
_SOLVING_BATCH = 256
_SOLVING_PAIRS = 40_000


def descend(
    network: RGNN,
    training: Sequence[Task],
    validation: Sequence[Task],
    settings: Settings,
    procedure: Procedure,
    progress: Progress,
) -> RGNN:
    """The network, with its weights averaged over recent steps, at its best on validation."""
    epoch = sum(len(task.cut(settings.batch_size, by_item=False)) for task in training)
    total, check_every = min(settings.steps, settings.epochs * epoch), _STEPS_A_CHECK
    if procedure.checks_an_epoch:
        check_every = max(epoch // procedure.checks_an_epoch, _MIN_STEPS_A_CHECK)

    optimiser, averaged = _optimiser(network, settings, procedure), copy.deepcopy(network)
    weights, means = list(network.parameters()), list(averaged.parameters())
    best, best_loss, waited = copy.deepcopy(averaged), np.inf, 0
    rng = np.random.default_rng(settings.seed)
    steps = islice(_epochs(training, settings.batch_size, procedure.batch_by_item, rng), total)
    for step, (task, pairs) in enumerate(steps, 1):
        optimiser.zero_grad()
        find_gradients(network, task, pairs, settings, procedure.word_dropout, rng)
        torch.nn.utils.clip_grad_norm_(weights, _MAX_GRADIENT)
        optimiser.step()
        for mean, latest in zip(means, weights, strict=True):
            mean.data.lerp_(latest.data, 1 - settings.averaging)
        progress("Training", step, total)

        if step % check_every == 0 or step == total:
            found, _ = assess(averaged, validation, settings)
            waited += 1
            if found < best_loss:
                best, best_loss, waited = copy.deepcopy(averaged), found, 0
            if waited >= _PATIENCE:
                progress("Training", step, step)
                break
    return best


def find_gradients(
    network: RGNN,
    task: Task,
    pairs: Array,
    settings: Settings,
    word_dropout: float,
    rng: np.random.Generator,
) -> None:
    """Give the weights the gradient of the pairs' mean loss. Each thread takes a part of them."""

    def backward(part: Array, rng: np.random.Generator) -> None:
        batch = drop_words(task.batch(part, network.device), word_dropout, rng)
        loss, _ = batch_loss(network, batch, task.left[part], settings)
        (loss / len(pairs)).backward()  # type: ignore[no-untyped-call]

    parts = min(THREADS, len(pairs))
    list(in_threads(backward, np.array_split(pairs, parts), rng.spawn(parts)))


@torch.no_grad()
def solve_weights(network: RGNN, tasks: Sequence[Task], progress: Progress) -> None:
    """Finish the FM's w by ridge regression.

    What words tell of a rating is faint beside its noise, and a few hundred steps of descent
    find little of it. The exact solution finds it, and its penalty is chosen by leave-one-out.
    """

    @torch.no_grad()
    def rows(task: Task, pairs: Array) -> tuple[Array, Array]:
        (p, q), _ = network.represent(task.batch(pairs, network.device))
        z, added = torch.cat([p, q], dim=1), network.fm(p, q)
        return z.numpy(force=True), task.left[pairs] - added.numpy(force=True)

    found: list[tuple[Array, Array]] = []
    for done, task in enumerate(tasks):
        progress("Solving the FM", done, len(tasks))
        found += in_threads(rows, repeat(task), task.cut(_SOLVING_BATCH, by_item=True))
        if sum(len(z) for z, _ in found) >= _SOLVING_PAIRS:
            break
    progress("Solving the FM", len(tasks), len(tasks))
    weights, intercept = ridge(*map(np.concatenate, zip(*found, strict=True)))
    network.fm.w.add_(torch.from_numpy(weights).to(network.fm.w))
    network.fm.b0.add_(intercept)


def _optimiser(network: RGNN, settings: Settings, procedure: Procedure) -> torch.optim.Optimizer:
    words = network.words.weight
    groups: list[dict[str, Any]] = [
        {
            "params": [words],
            "lr": settings.learning_rate * settings.word_rate,
            "weight_decay": settings.weight_decay if procedure.decay_words else 0,
        },
        {"params": [weight for weight in network.parameters() if weight is not words]},
    ]
    return torch.optim.Adam(
        groups, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )


def _epochs(
    tasks: Sequence[Task], size: int, by_item: bool, rng: np.random.Generator
) -> Iterator[tuple[Task, Array]]:
    """The pairs of each step, without end. A step's pairs all come from one task."""
    while True:
        epoch = [(task, pairs) for task in tasks for pairs in task.cut(size, by_item, rng)]
        yield from (epoch[k] for k in rng.permutation(len(epoch)))
