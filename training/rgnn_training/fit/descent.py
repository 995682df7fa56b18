"""Gradient descent on the network, stopped early on the validation reviews."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.utils import softmax

from rgnn.arrays import Array
from rgnn.errors import InvalidInputError
from rgnn.progress import Progress
from rgnn.review import Side
from rgnn_training.data.examples import Examples
from rgnn_training.fit.batching import batches, tensors
from rgnn_training.fit.linear import ridge
from rgnn_training.network.fused import cores_for_kernels
from rgnn_training.network.rgnn import RGNN, SideBatch
from rgnn_training.settings import Settings

_STEPS_A_CHECK = 50
_PATIENCE = 2  # checks without a better validation loss
_MAX_GRADIENT = 5.0
_FLOOR = 3e-3
_PAIRS_A_PASS = 256
_ENOUGH_PAIRS = 40_000


@dataclass(frozen=True, slots=True)
class Task:
    """Some examples, and what is left of each rating for the network, in units of the spread."""

    examples: Examples
    left: Array


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InvalidInputError("device", f"is {name}, but torch finds no such GPU; use cpu")
    return device


def keyword_loss(scores: Tensor, lift: Tensor, graph: Tensor, graphs: int) -> Tensor:
    """Cross-entropy of softmax(β) against the words' lifts, summed over the graphs.

    At its minimum, β is in the order of the expected lift.
    """
    shares = softmax(scores, graph, num_nodes=graphs)
    # A lift can be negative; without the floor, such a word's β would fall for ever.
    loss: Tensor = -(lift * (shares + _FLOOR).log()).sum()
    return loss


class Descent:
    """A network on its way down the loss, and the running average of its weights."""

    def __init__(self, network: RGNN, settings: Settings) -> None:
        self._device, self._settings = choose_device(settings.device), settings
        self.network = network.to(self._device).train()
        self.averaged = copy.deepcopy(network).eval()
        self._weights, self._means = list(network.parameters()), list(self.averaged.parameters())
        self._optimiser = _optimiser(network, settings)

    def step(self, task: Task, pairs: Array) -> None:
        loss, _ = _loss(self.network, task, pairs, self._settings, self._device)
        self.follow(loss / len(pairs))

    def follow(self, loss: Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._weights, _MAX_GRADIENT)
        self._optimiser.step()
        with torch.no_grad():
            for mean, latest in zip(self._means, self._weights, strict=True):
                mean.lerp_(latest, 1 - self._settings.averaging)


@cores_for_kernels()
def fit(
    network: RGNN,
    training: Sequence[Task],
    validation: Sequence[Task],
    settings: Settings,
    progress: Progress,
) -> RGNN:
    """The network, with its weights averaged over recent steps, at its best on validation."""
    descent, rng = Descent(network, settings), np.random.default_rng(settings.seed)
    epoch = sum(len(batches(t.examples, settings.batch_size, None, False)) for t in training)
    total = min(settings.steps, settings.epochs * epoch)
    check_every = max(epoch // 4, 10) if settings.id_embeddings else _STEPS_A_CHECK
    best, best_loss, waited = copy.deepcopy(descent.averaged), np.inf, 0
    for step, (task, pairs) in enumerate(_batches(training, settings, rng), 1):
        descent.step(task, pairs)
        progress("Training", step, total)
        if step % check_every == 0 or step == total:
            found, _ = assess(descent.averaged, validation, settings)
            if found < best_loss:
                best, best_loss, waited = copy.deepcopy(descent.averaged), found, 0
            else:
                waited += 1
            if waited >= _PATIENCE or step == total:
                progress("Training", step, step)
                break
    return best


@cores_for_kernels()
@torch.no_grad()
def solve_weights(network: RGNN, tasks: Sequence[Task], progress: Progress) -> None:
    """Finish the FM's w by ridge regression.

    What words tell of a rating is faint beside its noise, and a few hundred steps of descent
    find little of it. The exact solution finds it, and its penalty is chosen by leave-one-out.
    """
    device, inputs, missed = next(network.parameters()).device, [], []
    for done, task in enumerate(tasks):
        progress("Solving the FM", done, len(tasks))
        for pairs in batches(task.examples, _PAIRS_A_PASS, None, by_item=True):
            (p, q), _ = network.represent(tensors(task.examples, pairs, device))
            inputs.append(torch.cat([p, q], dim=1).cpu().numpy())
            missed.append(task.left[pairs] - network.fm(p, q).cpu().numpy())
        if sum(map(len, missed)) >= _ENOUGH_PAIRS:
            break
    progress("Solving the FM", len(tasks), len(tasks))
    weights, intercept = ridge(np.vstack(inputs), np.concatenate(missed))
    network.fm.w.add_(torch.from_numpy(weights).to(network.fm.w))
    network.fm.b0.add_(intercept)


@torch.no_grad()
def assess(network: RGNN, tasks: Sequence[Task], settings: Settings) -> tuple[float, Array]:
    """The mean loss, and what the network adds to each rating."""
    device, total, added = next(network.parameters()).device, 0.0, []
    for task in tasks:
        found = np.zeros(len(task.examples))
        for pairs in batches(task.examples, settings.batch_size, None, by_item=True):
            loss, predicted = _loss(network, task, pairs, settings, device)
            total += float(loss)
            found[pairs] = predicted.cpu().numpy()
        added.append(found)
    return total / sum(map(len, added)), np.concatenate(added)


def _optimiser(network: RGNN, settings: Settings) -> torch.optim.Optimizer:
    words = network.words.weight
    word_options = {"lr": settings.learning_rate * settings.word_rate}
    if not settings.id_embeddings:
        word_options["weight_decay"] = 0  # Adam would soon erase the topic vectors of rare words
    groups: list[dict[str, Any]] = [
        {"params": [words], **word_options},
        {"params": [weight for weight in network.parameters() if weight is not words]},
    ]
    return torch.optim.Adam(
        groups, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )


def _batches(
    tasks: Sequence[Task], settings: Settings, rng: np.random.Generator
) -> Iterator[tuple[Task, Array]]:
    by_item = not settings.id_embeddings  # an id's own weights want many small updates
    while True:
        epoch = [
            (t, p) for t in tasks for p in batches(t.examples, settings.batch_size, rng, by_item)
        ]
        yield from (epoch[k] for k in rng.permutation(len(epoch)))


def _loss(
    network: RGNN, task: Task, pairs: Array, settings: Settings, device: torch.device
) -> tuple[Tensor, Tensor]:
    batch: Mapping[Side, SideBatch] = tensors(task.examples, pairs, device)
    predicted, scores = network(batch)
    loss = (predicted - torch.from_numpy(task.left[pairs]).to(predicted)).square().sum()
    for side, own in batch.items() if settings.keyword_weight else ():
        keywords = keyword_loss(scores[side], own.lift, own.graph, len(own.ids))
        loss = loss + settings.keyword_weight * keywords
    return loss, predicted
