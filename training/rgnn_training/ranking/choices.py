"""Held-out reviews and purchases, as choices among candidates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.ranking.approval import is_liked
from rgnn.ranking.history import HISTORY, Relation
from rgnn.ranking.items import GENERAL
from rgnn.ranking.mix import is_familiar
from rgnn.ranking.signals import Interests
from rgnn.scale import Scale
from rgnn_training.ranking.activity import Activity
from rgnn_training.ranking.summary import Summary

_LIKELIEST_LINKS = 200
_DRAWN = 400
_MAX_RETURNING, _MAX_NEWCOMERS = 3_000, 500
_LIKING_DAMPING = 3.0


class Had(NamedTuple):
    owned: int  # how many products the user had reviewed or bought
    familiar: Array  # [candidates]


@dataclass(frozen=True, slots=True)
class Choice:
    """The products that one user went on to like, among a sample of those on offer."""

    signals: Array  # [candidates, signals]; a newcomer's are the general ones alone
    stands_for: Array  # [candidates]: the log of how many products each candidate represents
    liking: Array  # [chosen]: the first candidates were chosen, and liked with these chances
    had: Had | None = None  # None for a newcomer


class Offer:
    """The products that people chose, sampled so that a choice costs the same in any catalogue."""

    def __init__(self, choosers: Array, rng: np.random.Generator) -> None:
        self._rng = rng
        self._shares = np.sqrt(choosers) / np.sqrt(choosers).sum()
        self._bounds = np.cumsum(self._shares)

    def sample(self, interests: Interests | None, own: Array, liked: Array) -> tuple[Array, Array]:
        """Products that start with `liked`, and the log of how many each stands for.

        The user's `own` products are not on offer. Fingerprints here are row numbers.
        """
        certain = liked
        if interests:
            likeliest = np.argsort(-interests.strengths)[:_LIKELIEST_LINKS]
            linked = interests.linked[likeliest].astype(np.int64)
            certain = np.concatenate([liked, linked[~np.isin(linked, np.append(own, liked))]])
        # Evenly spaced draws from a random start vary less than independent ones.
        marks = (np.arange(_DRAWN) + self._rng.random()) / _DRAWN * self._bounds[-1]
        drawn = np.unique(np.searchsorted(self._bounds, marks))
        drawn = drawn[~np.isin(drawn, np.append(own, certain))]
        odds = np.minimum(self._shares[drawn] * _DRAWN, 1)

        return np.append(certain, drawn), np.append(np.zeros(len(certain)), -np.log(odds))


def held_out_choices(
    activity: Activity,
    summary: Summary,
    tastes: Array,
    scale: Scale,
    known: Array,
    held: Array,
    rng: np.random.Generator,
) -> list[Choice]:
    """Those of some users of whom nothing is known, and of some with a history."""
    products, items, liking = activity.products, summary.described, _liking(activity, scale)
    choosers = activity.total(known)
    past = activity.pairs.histories("user", len(products), known)
    future = activity.pairs.histories("user", HISTORY, held & (liking * choosers[products] > 0))
    offer, numbers = Offer(choosers, rng), np.arange(len(choosers), dtype=np.uint64)

    def choice(user: int) -> Choice:
        had, got = past.of(user), future.of(user)
        if not len(had):
            rows, stands_for = offer.sample(None, products[had], products[got])
            return Choice(items.signals[rows, :GENERAL], stands_for, liking[got])
        recent, history = activity.history(had)
        own = items.take(products[recent])
        learned = [summary.links.learned(product, numbers) for product in products[recent]]
        taste = tastes[user] if user < len(tastes) else np.zeros(tastes.shape[1])
        interests = Interests.of(history.attention(scale), own, learned, taste)
        rows, stands_for = offer.sample(interests, products[had], products[got])
        offered = items.take(rows)
        before = Had(int(history.owned.sum()), is_familiar(offered, own, history))
        signals = interests.signals(offered, numbers[rows]).astype(np.float32)
        return Choice(signals, stands_for, liking[got], before)

    users = rng.permutation(np.flatnonzero(future.lengths))
    returning = past.lengths[users] > 0
    sample = *users[~returning][:_MAX_NEWCOMERS], *users[returning][:_MAX_RETURNING]
    return list(map(choice, sample))


def _liking(activity: Activity, scale: Scale) -> Array:
    """[pairs]: the chance that each is a liked choice. Buyers like as reviewers do."""
    believed = (activity.relations == Relation.REVIEW) & (activity.credence == 1)
    liked = believed & is_liked(activity.pairs.values, scale)
    usual = (liked.sum() + 1) / (believed.sum() + 1)
    shares = activity.total(liked) + _LIKING_DAMPING * usual
    shares /= activity.total(believed) + _LIKING_DAMPING
    is_unrated = activity.relations == Relation.PURCHASE
    return np.asarray(np.where(is_unrated, shares[activity.products], liked))
