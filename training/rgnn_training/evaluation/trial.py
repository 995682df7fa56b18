"""One split: train on a part of the reviews, and answer for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.event import Event
from rgnn.item import Item
from rgnn.model.ratings import Ratings
from rgnn.progress import Progress, silent
from rgnn.review import SIDES, Review, newest_first
from rgnn.scale import Scale
from rgnn_training.evaluation.baselines import Baselines
from rgnn_training.evaluation.figures import Answers
from rgnn_training.evaluation.replay import Replay
from rgnn_training.settings import Settings
from rgnn_training.train import train

TEST_SHARE = 0.2
STREAM_BATCH = 50
MAX_STREAMED = 5_000

Split = tuple[Array, Array]
"""The rows to train on and the rows held out, each in the order that they arrive."""


@dataclass(frozen=True, slots=True)
class ReviewSet:
    """All the reviews that an evaluation splits."""

    reviews: list[Review]  # newest first
    ratings: Ratings
    scale: Scale

    @classmethod
    def of(cls, reviews: Sequence[Review], scale: Scale) -> Self:
        ordered = newest_first(reviews)
        return cls(ordered, Ratings.of(ordered), scale)

    def random_split(self, seed: int) -> Split:
        return cut(np.random.default_rng(seed).permutation(len(self.reviews)))

    def time_split(self) -> Split:
        return cut(np.arange(len(self.reviews))[::-1])

    def split_at(self, moment: int) -> Split:
        rows = np.arange(len(self.reviews))[::-1]
        older = sum(review.written < moment for review in self.reviews)
        return rows[:older], rows[older:]

    def take(self, rows: Array) -> list[Review]:
        return [self.reviews[k] for k in rows]


def cut(rows: Array) -> Split:
    kept = len(rows) - int(len(rows) * TEST_SHARE)
    return rows[:kept], rows[kept:]


class Trial:
    def __init__(
        self,
        data: ReviewSet,
        split: Split,
        settings: Settings,
        progress: Progress = silent,
        *,
        items: Sequence[Item] = (),
        events: Sequence[Event] = (),
    ) -> None:
        known, self.held = split
        self.train, self.test = map(data.take, split)
        trained = train(self.train, data.scale, settings, progress, items=items, events=events)
        self.replay = Replay(trained, self.train, progress, items, events)
        self._data, self._seed, self._progress = data, settings.seed, progress
        self._known = np.isin(np.arange(len(data.reviews)), known)

    @cached_property
    def _baselines(self) -> Baselines:
        self._progress("Fitting the baselines", 0, None)
        return Baselines(self._data.ratings, self._known, self._seed)

    def answer(self, rows: Array) -> Answers:
        pairs, scale = self._data.take(rows), self._data.scale
        predicted = {"rgnn": self.replay.predict(pairs), **self._baselines.predict(rows)}
        return Answers(
            rows,
            {method: p.clip(scale.low, scale.high) for method, p in predicted.items()},
            {s: np.array([self.replay.profile(s, pair).reviews for pair in pairs]) for s in SIDES},
        )

    def stream(self) -> Answers:
        """Answer for a batch of the oldest held-out reviews, learn from it, and go on."""
        rows, answers = self.held[:MAX_STREAMED], []
        for start in range(0, len(rows), STREAM_BATCH):
            batch = rows[start : start + STREAM_BATCH]
            answers.append(self.answer(batch))
            self._known[batch] = True
            self.replay.learn(self._data.take(batch))
            self._baselines.learn(self._known, batch)
            self._progress("Streaming", start + len(batch), len(rows))
        return Answers.join(answers)
