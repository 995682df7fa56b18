"""How far each review is believed, judged by its reviewer's standing against the shop's usual.

A *newcomer* has a short record and has bought nothing. Every shop has them, so none is doubted
alone. A *burst* is far more newcomers, giving one item alike ratings, than the item's other
reviewers make plausible in this shop. Its reviews share the credence of one; all others have 1.

Training, with `customers` as the users who have bought anything:

    evidence = Evidence.of(ratings, written, customers)
    credence = NewcomerNorms.fit(evidence, scale, window).credences(evidence)  # [reviews]

Whatever sums reviews for ranking weighs each by its credence: counts, means, trends and links. A
review whose credence is below 1 is no choice to learn weights from. Serving gets the same sums from
`credited`. An item with a burst has a `Profile.doubt`: its count, its mean and its praise include
the burst, so no reason may cite them in its favour.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array, rank_in_run, starts_of
from rgnn.model.profile import Profile
from rgnn.model.ratings import Histories, Ratings
from rgnn.ranking.approval import approval, is_liked
from rgnn.review import UNDATED
from rgnn.scale import Scale

LONG_RECORD = 20
"""A user with more reviews than this is no newcomer, so no more of them need be read."""
MIN_BURST = 8
BANDS = 3

# Each kind of newcomer has at most so many reviews, written within so many days. The later kinds
# catch accounts that review other items as cover, in shops where real reviewers are rarely so.
_KINDS = np.array([(1, np.inf), (4, np.inf), (LONG_RECORD, 2), (LONG_RECORD, 90)])
_DAY = 86_400e6

_UNLIKELY, _ORDINARY = 1e-4, 0.05  # A burst is as unlikely as the first, and leaves the second.
_LEAST_SHARE = 0.1  # Even a shop that has had no newcomers must be able to gain some.
_CORRELATIONS = 0.02, 0.9  # The bounds on how much items differ in their share of newcomers.
_TRIMMED, _ROUNDS = 0.1, 4
_FULL_SAY = 30  # An item with more reviews than this says no more about what is usual.
_PAUSE_DAYS, _PAUSE_GAPS = 2, 10  # A burst ends at a pause that is longer than both of these.


def tenures(histories: Histories, written: Array) -> Array:
    """[users]: the whole days from the first to the last dated review of each history."""
    dates = np.where(written == UNDATED, np.nan, written)[histories.reviews]
    first, last = np.full((2, len(histories)), np.nan)
    np.fmin.at(first, histories.owner, dates)
    np.fmax.at(last, histories.owner, dates)
    return np.asarray(np.nan_to_num(last - first) // _DAY)


def bands(ratings: Array, scale: Scale) -> Array:
    """Ratings are alike if they are all poor (0), middling (1) or liked (2)."""
    return np.asarray((approval(ratings, scale) >= 0).astype(np.int64) + is_liked(ratings, scale))


class Evidence(NamedTuple):
    """All that reviews are judged by. Each array has a row a review, an item's newest first."""

    items: Array  # Any numbers will do that tell the items apart.
    ratings: Array
    written: Array
    reviews: Array  # how many its user has
    tenures: Array  # of its user
    bought: Array  # whether its user has bought anything

    @classmethod
    def of(cls, ratings: Ratings, written: Array, customers: Container[str]) -> Self:
        """From all of a shop's reviews."""
        users = ratings.index["user"]
        days = tenures(ratings.histories("user", LONG_RECORD), written)
        counts = np.bincount(users)
        bought = np.array([user in customers for user in ratings.ids["user"]], bool)[users]
        return cls(
            ratings.index["item"], ratings.values, written, counts[users], days[users], bought
        )

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))

    def newcomers(self) -> Array:
        """[kinds, reviews]"""
        is_short = (self.reviews <= _KINDS[:, :1]) & (self.tenures <= _KINDS[:, 1:])
        return np.asarray(is_short & ~self.bought)


@dataclass(frozen=True, slots=True)
class NewcomerNorms:
    """What is usual in a shop: how its items' shares of each kind of newcomer are spread."""

    shapes: Array  # [kinds, 2]: the parameters of beta distributions
    scale: Scale
    window: int

    @classmethod
    def fit(cls, evidence: Evidence, scale: Scale, window: int) -> Self:
        groups = _groups(evidence, scale)
        sizes = np.bincount(groups)
        kinds = (np.bincount(groups[own], minlength=len(sizes)) for own in evidence.newcomers())
        return cls(np.array([_usual(new, sizes) for new in kinds]), scale, window)

    def credences(self, evidence: Evidence) -> Array:
        """[reviews], each above 0 and at most 1."""
        # An item's newest reviews are judged alone too, or a long past would hide a burst.
        by_item = np.argsort(evidence.items, kind="stable")
        newest = by_item[rank_in_run(evidence.items[by_item]) < self.window]
        doubted = self._in_bursts(evidence)
        if len(newest) < len(doubted):
            doubted[newest] |= self._in_bursts(evidence.take(newest))
        groups = _groups(evidence, self.scale)
        return 1 / np.where(doubted, np.bincount(groups, doubted)[groups], 1)

    def _in_bursts(self, evidence: Evidence) -> Array:
        groups = _groups(evidence, self.scale)
        sizes, order = np.bincount(groups), np.lexsort((evidence.written, groups))
        starts, doubted = starts_of(sizes), np.zeros(len(groups), bool)
        for is_new, (a, b) in zip(evidence.newcomers(), self.shapes.tolist(), strict=True):
            new = np.bincount(groups[is_new], minlength=len(sizes))
            for group in _unlikely(new, sizes, a, b):
                rows, others = order[starts[group] : starts[group + 1]], sizes[group] - new[group]
                doubted[_burst(rows[is_new[rows]], evidence.written, others, a, b)] = True
        return doubted


def credited(profiles: Sequence[Profile], mean_ratings: Array, scale: Scale) -> tuple[Array, Array]:
    """Items' counts of reviews and mean ratings, with each review weighed by its credence."""
    counts = np.array([profile.reviews for profile in profiles], np.float64)
    means = np.array(mean_ratings, np.float64)
    for k, profile in enumerate(profiles):
        if doubt := profile.doubt:
            total = counts[k] * means[k] - doubt.reviews * doubt.mean_rating
            counts[k] -= doubt.reviews
            means[k] = scale.clip(total / counts[k])
    return counts, means


def _groups(evidence: Evidence, scale: Scale) -> Array:
    """[reviews]: a number for each item and band, from 0 up and without gaps."""
    keys = evidence.items * BANDS + bands(evidence.ratings, scale)
    return np.unique(keys, return_inverse=True)[1]


def _usual(new: Array, sizes: Array) -> tuple[float, float]:
    """The beta distribution of the groups' shares of newcomers. Bursts must set no norm.

    So the groups that are richest in newcomers are left out, and return once they seem plausible.
    """
    surplus = (new - sizes * new.sum() / max(sizes.sum(), 1)) / np.sqrt(sizes)
    left_out = np.argsort(surplus, kind="stable")[int(len(new) * (1 - _TRIMMED)) :]
    for _ in range(_ROUNDS):
        shape = _fit_beta(np.delete(new, left_out), np.delete(sizes, left_out))
        left_out = _unlikely(new, sizes, *shape)
    return shape


def _fit_beta(new: Array, sizes: Array) -> tuple[float, float]:
    """By the method of moments."""
    say = np.minimum(sizes, _FULL_SAY) / sizes
    reviews = float(say @ sizes) + 1
    # Until reviews show otherwise, nearly everybody is taken to be a newcomer.
    share = (float(say @ new) + 0.99) / reviews
    beyond_chance = (new - sizes * share) ** 2 - sizes * share * (1 - share)
    variance = say**2 @ beyond_chance / max(say**2 @ (sizes * (sizes - 1)), 1)
    share = max(share, _LEAST_SHARE)
    correlation = float(np.clip(variance / (share * (1 - share)), *_CORRELATIONS))
    weight = min(1 / correlation - 1, reviews)  # A few reviews make no sure norm.
    return weight * share, weight * (1 - share)


def _unlikely(new: Array, sizes: Array, a: float, b: float) -> Array:
    """The groups that hold a burst."""
    groups = np.flatnonzero((new >= MIN_BURST) & (new > sizes * a / (a + b)))
    chances = np.array([_chance(new[k], sizes[k] - new[k], a, b) for k in groups])
    return groups[chances < _UNLIKELY]


def _chance(new: int, others: int, a: float, b: float) -> float:
    """The beta-binomial probability of so many newcomers, or more, among these reviewers."""
    size = new + others
    k = np.arange(size)
    steps = np.log((size - k) * (a + k) / ((k + 1) * (b + size - k - 1)))
    logs = np.append(0, np.cumsum(steps))
    masses = np.exp(logs - logs.max())
    return float(masses[new:].sum() / masses.sum())


def _burst(rows: Array, written: Array, others: int, a: float, b: float) -> Array:
    """Of newcomers' rows, oldest first, the densest runs in time, until the rest are ordinary.

    So the newcomers who came before and after a burst keep their credence.
    """
    left = rows
    while len(left) and _chance(len(left), others, a, b) < _ORDINARY:
        surplus = len(left) - others * a / b
        left = np.delete(left, _densest_run(written[left] / _DAY, max(int(surplus / 3), 1)))
    return np.setdiff1d(rows, left)


def _densest_run(days: Array, size: int) -> slice:
    """The `size` sorted days that lie closest together, and all that join them with no pause."""
    lengths = days[size - 1 :] - days[: len(days) - size + 1]
    first = int(lengths.argmin())
    pause = max(_PAUSE_DAYS, _PAUSE_GAPS * lengths[first] / size)
    runs = np.append(0, np.cumsum(np.diff(days) > pause))
    return slice(runs.searchsorted(runs[first]), runs.searchsorted(runs[first + size - 1], "right"))
