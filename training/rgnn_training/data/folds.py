"""Which reviews are predicted from which: the review being predicted is always out of sight."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rgnn.arrays import Array
from rgnn.model.ratings import Ratings
from rgnn.review import SIDES, UNDATED

Method = Literal["time", "random"]

TRAINING_FOLDS = 8
VALIDATION_SHARE = 0.1

_MAX_TARGETS = 12_000  # A larger fold would cost time and teach the few weights nothing new.
_STREAMED_SHARE = 0.6  # Only this newest share is predicted; older reviews are context.
_STEPS_A_FOLD = 6
# A step spans at least this share of the reviews, since each takes a pass over all their ratings.
_SHORTEST_STEP = 0.008
_NEWCOMER_SHARES = 0.04, 0.2
_ENOUGH_NEWCOMERS = 32  # With fewer in a fold, their own biases would pass for a cold start's.


@dataclass(frozen=True, slots=True)
class Fold:
    known: Array  # a mask over all reviews
    targets: Array  # rows, newest first
    arriving: Array | None = None  # a mask of the reviews that become known as time passes

    def steps(self) -> list["Fold"]:
        """The fold as it unrolls in time, in the order of its targets."""
        if self.arriving is None:
            return [self]
        rows = np.arange(len(self.known))
        most = (np.ptp(self.targets) + 1) / len(rows) // _SHORTEST_STEP
        count = int(np.clip(most, 1, min(_STEPS_A_FOLD, len(self.targets))))
        parts = np.array_split(self.targets, count)
        return [Fold(self.arriving & (rows > part[-1]), part) for part in parts]

    def sampled(self, ratings: Ratings, window: int, most: int, rng: np.random.Generator) -> "Fold":
        """The fold with only so many targets that their owners' windows hold `most` reviews.

        Whole items are drawn, since their targets share one graph.
        """
        items = ratings.index["item"][self.targets]
        targets = self.targets[np.argsort(rng.permutation(items.max() + 1)[items], kind="stable")]
        costs = np.zeros(len(targets))
        for index in ratings.index.values():
            owners, firsts = np.unique(index[targets], return_index=True)
            costs[firsts] += np.bincount(index, self.known)[owners].clip(max=window)
        count = max(costs.cumsum().searchsorted(most, side="right"), 1)
        return replace(self, targets=np.sort(targets[:count]))

    def with_newcomers(self, ratings: Ratings, rng: np.random.Generator) -> "Fold":
        """The fold with a few users and items cut down to two reviews, one or none.

        An established shop has no short histories to learn from, and its next visitor has one.
        """
        kept = np.ones(len(ratings), bool)
        for side in SIDES:
            owners = ratings.index[side]
            share_kept = rng.choice([0, 0, 1, 2], owners.max() + 1) / np.bincount(owners)
            share = np.clip(_ENOUGH_NEWCOMERS / len(share_kept), *_NEWCOMER_SHARES)
            share_kept[rng.random(len(share_kept)) >= share] = 1
            kept &= rng.random(len(owners)) < share_kept[owners]
        arriving = None if self.arriving is None else self.arriving & kept
        return Fold(self.known & kept, self.targets, arriving)


@dataclass(frozen=True, slots=True)
class Plan:
    method: Method
    training: list[Fold]
    validation: list[Fold]
    trainable: Array  # a mask of the reviews outside validation

    def in_plain_sight(self, rng: np.random.Generator) -> list[Fold]:
        """The paper's way: training folds whose graphs hold the very reviews to predict."""
        parts = np.array_split(rng.permutation(np.flatnonzero(self.trainable)), TRAINING_FOLDS)
        return [Fold(self.trainable, np.sort(part)) for part in parts]


def usable_method(wanted: Method, written: Array) -> Method:
    """Validating on the newest reviews needs dates that tell the newer ones apart."""
    newer = written[: int(len(written) * _STREAMED_SHARE)]
    dated = len(np.unique(newer)) > TRAINING_FOLDS and newer.min() != UNDATED
    return wanted if dated else "random"


def plan_folds(count: int, method: Method, rng: np.random.Generator) -> Plan:
    """Folds over `count` reviews that stand newest first."""
    rows = np.arange(count)
    held = min(int(count * VALIDATION_SHARE), 2 * _MAX_TARGETS)
    if method == "time":
        end = min(int(count * _STREAMED_SHARE), held + TRAINING_FOLDS * _MAX_TARGETS)
        parts = [*np.array_split(rows[:held], 2), *np.array_split(rows[held:end], TRAINING_FOLDS)]
        folds = [Fold(rows > part[-1], part, arriving=rows >= 0) for part in parts]
        return Plan(method, folds[2:], folds[:2], rows >= held)
    shuffled = rng.permutation(count)
    trainable = ~np.isin(rows, shuffled[:held])
    parts = [part[:_MAX_TARGETS] for part in np.array_split(shuffled[held:], TRAINING_FOLDS)]
    training = [Fold(trainable & ~np.isin(rows, part), np.sort(part)) for part in parts]
    return Plan(method, training, [Fold(trainable, np.sort(shuffled[:held]))], trainable)
