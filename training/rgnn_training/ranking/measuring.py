"""NDCG@10 on held-out reviews and purchases: the model's ranking beside popularity and EASE."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array
from rgnn.event import Event
from rgnn.ranking.approval import is_liked
from rgnn.ranking.history import Relation
from rgnn.ranking.signals import best
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_training.data.folds import Method
from rgnn_training.ranking.activity import Activity
from rgnn_training.ranking.storefront import Storefront

TOP = 10
MAX_USERS = 1_500
MAX_EASE_ITEMS = 5_000
"""EASE inverts a products × products matrix."""

_EASE_DAMPINGS = (10, 50, 200, 800)

Scorer = Callable[[int], Array]
"""From a user to a score for every product."""
Wanted = Mapping[int, set[str]]
"""For some users, the products that count as hits."""


@dataclass(frozen=True, slots=True)
class RankingFigures:
    """Mean NDCG@10 over known users who liked or bought a held-out product."""

    users: int
    rgnn: float
    popularity: float
    ease: float | None
    """None where the catalogue is too large for it."""


def measure_ranking(
    shop: Storefront, reviews: Sequence[Review], events: Iterable[Event], method: Method
) -> RankingFigures | None:
    """On these held-out reviews and events. None if no known user has a hit among them.

    A product that the user already had is no hit, since the baselines never offer one again.
    """
    activity, scale = shop.activity, shop.model.scale
    every = np.ones(len(activity.pairs), bool)
    owned = _owned(activity, every)
    wanted = _wanted(activity, owned, reviews, events, scale)
    if not wanted:
        return None
    ease = None
    if owned.shape[1] <= MAX_EASE_ITEMS:
        ease = _ndcg(activity, wanted, _ease(owned, _ease_damping(activity, scale, method)))
    counts = owned.sum(axis=0)
    popular = _ndcg(activity, wanted, _unowned(owned, lambda _: counts))
    return RankingFigures(len(wanted), _ndcg(activity, wanted, shop.scores), popular, ease)


def _owned(activity: Activity, among: Array) -> sp.csr_array:
    """[users, products]: a 1 for each that was reviewed or bought."""
    rows = np.flatnonzero(among & (activity.relations >= Relation.PURCHASE))
    shape = len(activity.pairs.ids["user"]), len(activity.fingerprints)
    return sp.csr_array(
        (np.ones(len(rows)), (activity.users[rows], activity.products[rows])), shape
    )


def _wanted(
    activity: Activity,
    owned: sp.csr_array,
    reviews: Sequence[Review],
    events: Iterable[Event],
    scale: Scale,
) -> Wanted:
    users = {user: number for number, user in enumerate(activity.pairs.ids["user"])}
    hits: list[Review | Event] = [review for review in reviews if is_liked(review.rating, scale)]
    hits += (event for event in events if event.type == "purchase")
    wanted = defaultdict(set)
    for hit in hits:
        if hit.user in users:
            entry = activity.catalogue.get(hit.item)
            wanted[users[hit.user]].add(entry.product if entry else hit.item)
    for user, products in wanted.items():
        products -= {activity.pairs.ids["item"][k] for k in _row(owned, user)}
    return _sample(wanted)


def _sample(wanted: Wanted) -> Wanted:
    users = [user for user, products in wanted.items() if products]
    return {user: wanted[user] for user in np.random.default_rng(0).permutation(users)[:MAX_USERS]}


def _ndcg(activity: Activity, wanted: Wanted, scorer: Scorer) -> float:
    gains, total, names = 1 / np.log2(np.arange(TOP) + 2), 0.0, activity.pairs.ids["item"]
    for user, products in wanted.items():
        hits = [names[k] in products for k in best(scorer(user), activity.fingerprints, TOP)]
        total += float(gains[: len(hits)] @ hits / gains[: len(products)].sum())
    return total / max(len(wanted), 1)


def _ease_damping(activity: Activity, scale: Scale, method: Method) -> float:
    """It is chosen on a tenth of the training part, which is cut as the whole was."""
    known, held = next(activity.folds(method, np.random.default_rng(0)))
    is_hit = (activity.relations == Relation.PURCHASE) | is_liked(activity.pairs.values, scale)
    wanted = defaultdict(set)
    for row in np.flatnonzero(held & is_hit):
        wanted[activity.users[row]].add(activity.pairs.ids["item"][activity.products[row]])
    owned, sample = _owned(activity, known), _sample(wanted)
    return max(_EASE_DAMPINGS, key=lambda damping: _ndcg(activity, sample, _ease(owned, damping)))


def _ease(owned: sp.csr_array, damping: float) -> Scorer:
    """Steck (2019): each product as a ridge regression on all the others, in closed form."""
    gram = (owned.T @ owned).toarray()
    gram[np.diag_indices_from(gram)] += damping
    precision = np.linalg.inv(gram)
    precision /= -precision.diagonal()
    return _unowned(owned, lambda user: precision[_row(owned, user)].sum(axis=0))


def _unowned(owned: sp.csr_array, scorer: Scorer) -> Scorer:
    def scores(user: int) -> Array:
        found = scorer(user).copy()
        found[_row(owned, user)] = -np.inf
        return found

    return scores


def _row(owned: sp.csr_array, user: int) -> Array:
    return np.asarray(owned.indices[owned.indptr[user] : owned.indptr[user + 1]])
