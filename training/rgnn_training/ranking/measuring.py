"""NDCG@10 on held-out reviews: the model's ranking beside popularity and EASE."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.model.profile import Learned, Profile, table
from rgnn.model.ratings import Ratings
from rgnn.model.runtime import Model
from rgnn.ranking.approval import Standings, is_liked
from rgnn.ranking.signals import (
    GENERAL,
    HISTORY,
    Interests,
    Ranker,
    attention,
    best,
    describe_profiles,
    fingerprint,
)
from rgnn.review import Review, Side, newest_first
from rgnn.scale import Scale

TOP = 10
MAX_USERS = 1_500
MAX_EASE_ITEMS = 5_000
"""EASE inverts an items × items matrix."""

_EASE_DAMPINGS = (10, 50, 200, 800)

Scorer = Callable[[int, Array], Array]
"""From a user and the rows of their reviews, newest first, to a score for every item."""


@dataclass(frozen=True, slots=True)
class RankingFigures:
    """Mean NDCG@10 over known users who liked a held-out item."""

    users: int
    rgnn: float
    popularity: float
    ease: float | None
    """None where the catalogue is too large for it."""


def measure_ranking(
    model: Model,
    learned: Mapping[str, Learned],
    profiles: Mapping[Side, Mapping[str, Profile]],
    train: Sequence[Review],
    test: Sequence[Review],
) -> RankingFigures | None:
    """`learned` is the items'. Returns None if no known user liked a held-out item.

    EASE chooses its damping on the last tenth of `train`, so give that in the split's order.
    """
    task = _Task(train, test, model.scale)
    if not task.wanted:
        return None
    ease = None
    if len(task.counts) <= MAX_EASE_ITEMS:
        cut = len(train) * 9 // 10
        trial = _Task(train[:cut], train[cut:], model.scale)
        damping = max(_EASE_DAMPINGS, key=lambda damping: trial.ndcg(_ease(trial, damping)))
        ease = task.ndcg(_ease(task, damping))
    ours = task.ndcg(_ours(task, model, learned, profiles))
    popularity = task.ndcg(lambda user, rows: task.counts.astype(np.float64))
    return RankingFigures(len(task.wanted), ours, popularity, ease)


class _Task:
    def __init__(self, train: Sequence[Review], test: Sequence[Review], scale: Scale) -> None:
        self.ratings = ratings = Ratings.of(newest_first(train))
        self.items = ratings.index["item"]
        self.counts = np.bincount(self.items)
        self.fingerprints = np.fromiter(map(fingerprint, ratings.ids["item"]), np.uint64)
        self._histories = ratings.histories("user", len(ratings))

        users = {user: number for number, user in enumerate(ratings.ids["user"])}
        wanted: dict[int, set[str]] = {}
        liked = is_liked(np.array([review.rating for review in test]), scale)
        for review, good in zip(test, liked, strict=True):
            if good and review.user in users:
                wanted.setdefault(users[review.user], set()).add(review.item)
        sample = np.random.default_rng(0).permutation(list(wanted))[:MAX_USERS]
        self.wanted = {user: wanted[user] for user in sample.tolist()}

    def ndcg(self, scorer: Scorer) -> float:
        gains, total = 1 / np.log2(np.arange(TOP) + 2), 0.0
        starts, ids = self._histories.starts, self.ratings.ids["item"]
        for user, wanted in self.wanted.items():
            rows = self._histories.reviews[starts[user] : starts[user + 1]]
            scores = scorer(user, rows)
            scores[self.items[rows]] = -np.inf
            hits = [ids[item] in wanted for item in best(scores, self.fingerprints, TOP)]
            total += float(gains[: len(hits)] @ hits / gains[: len(wanted)].sum())
        return total / max(len(self.wanted), 1)


def _ours(
    task: _Task,
    model: Model,
    learned: Mapping[str, Learned],
    profiles: Mapping[Side, Mapping[str, Profile]],
) -> Scorer:
    ids, ranker = task.ratings.ids, Ranker.of(model.bundle)
    own = [learned.get(item) for item in ids["item"]]
    numbers = table([profiles["item"][item] for item in ids["item"]])
    means = np.bincount(task.items, task.ratings.values) / task.counts
    described = describe_profiles(Standings.of(model.bundle.manifest), numbers, means, own)
    places = {key: place for place, key in enumerate(task.fingerprints.tolist())}

    def score(user: int, rows: Array) -> Array:
        items = task.items[rows[:HISTORY]]
        interests = Interests.of(
            attention(task.ratings.values[rows[:HISTORY]], model.scale),
            described[items, GENERAL:],
            [own[item] for item in items],
            profiles["user"][ids["user"][user]].topic,
        )
        return ranker.scores(described, places, interests)

    return score


def _ease(task: _Task, damping: float) -> Scorer:
    """Steck (2019): each item as a ridge regression on all the others, in closed form."""
    seen = sp.csr_array((np.ones(len(task.items)), (task.ratings.index["user"], task.items)))
    gram = (seen.T @ seen).toarray()
    gram[np.diag_indices_from(gram)] += damping
    precision = np.linalg.inv(gram)
    precision /= -precision.diagonal()
    return lambda user, rows: precision[task.items[rows]].sum(axis=0)
