"""One split: train on a part of the reviews, and answer for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array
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
        return _cut(np.random.default_rng(seed).permutation(len(self.reviews)))

    def time_split(self) -> Split:
        return _cut(np.arange(len(self.reviews))[::-1])


def _cut(rows: Array) -> Split:
    held = int(len(rows) * TEST_SHARE)
    return rows[:-held], rows[-held:]


class Trial:
    def __init__(
        self, data: ReviewSet, split: Split, settings: Settings, progress: Progress = silent
    ) -> None:
        known, self.held = split
        self.train, self.test = ([data.reviews[k] for k in rows] for rows in split)
        self.replay = Replay(
            train(self.train, data.scale, settings, progress), self.train, progress
        )
        progress("Fitting the baselines", 0, None)
        self._data, self._progress = data, progress
        self._known = np.isin(np.arange(len(data.reviews)), known)
        self._baselines = Baselines(data.ratings, self._known, settings.seed)

    def answer(self, rows: Array) -> Answers:
        pairs, scale = [self._data.reviews[k] for k in rows], self._data.scale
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
            self.replay.learn([self._data.reviews[k] for k in batch])
            self._baselines.learn(self._known, batch)
            self._progress("Streaming", start + len(batch), len(rows))
        return Answers.join(answers)
