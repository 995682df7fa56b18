"""Held-out reviews and purchases, as choices among candidates."""

from dataclasses import dataclass

import numpy as np

from rgnn.arrays import Array
from rgnn.ranking.approval import is_liked
from rgnn.ranking.history import HISTORY, Relation
from rgnn.ranking.items import GENERAL, Described
from rgnn.ranking.signals import Interests, mix_place
from rgnn.scale import Scale
from rgnn_training.ranking.activity import Activity
from rgnn_training.ranking.summary import Summary

_LIKELIEST_LINKS = 200
_DRAWN = 400
_MAX_RETURNING, _MAX_NEWCOMERS = 1_500, 500
_LIKING_DAMPING = 3.0


@dataclass(frozen=True, slots=True)
class Choice:
    """The products that one user went on to like, among a sample of those on offer."""

    signals: Array  # [candidates, signals]; a newcomer's are the general ones alone
    stands_for: Array  # [candidates]: the log of how many products each candidate represents
    chosen: Array  # [signals]: the mean over the liked products
    weight: float  # the chance that they liked any
    mix_place: int | None  # None for a newcomer
    familiar: float  # the share of their choices that were more of what they had


class Offer:
    """The products that people chose, sampled so that a choice costs the same in any catalogue."""

    def __init__(self, items: Described, choosers: Array, rng: np.random.Generator) -> None:
        self._items, self._rng = items, rng
        self._shares = np.sqrt(choosers) / np.sqrt(choosers).sum()
        self._bounds = np.cumsum(self._shares)

    def candidates(
        self, interests: Interests | None, own: Array, liked: Array
    ) -> tuple[Array, Array]:
        """The signals of a sample that starts with `liked`, and what each row stands for.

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

        rows = np.concatenate([certain, drawn])
        stands_for = np.concatenate([np.zeros(len(certain)), -np.log(odds)])
        if interests is None:
            return self._items.signals[rows, :GENERAL], stands_for
        return interests.signals(self._items.take(rows), rows.astype(np.uint64)), stands_for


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
    offer, numbers = Offer(items, choosers, rng), np.arange(len(choosers), dtype=np.uint64)

    def choice(user: int) -> Choice:
        had, got = past.of(user), future.of(user)
        interests, place, familiar = None, None, 0.0
        if len(had):
            recent, history = activity.history(had)
            own = items.take(products[recent])
            learned = [summary.links.learned(product, numbers) for product in products[recent]]
            taste = tastes[user] if user < len(tastes) else np.zeros(tastes.shape[1])
            interests = Interests.of(history.attention(scale), own, learned, taste)
            replaces = items.take(products[got]).substitutes(own.take(history.owned)).any(axis=1)
            repeats = np.maximum(activity.occasions[got] - 1, 0).sum()
            familiar = (replaces.sum() + repeats) / (len(got) + repeats)
            place = mix_place(int(history.owned.sum()))
        signals, stands_for = offer.candidates(interests, products[had], products[got])
        chosen = np.average(signals[: len(got)], axis=0, weights=liking[got])
        return Choice(signals, stands_for, chosen, 1 - np.prod(1 - liking[got]), place, familiar)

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
