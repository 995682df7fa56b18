"""Every item's score in each kind of list: recommended, similar, and bought with."""

from typing import Literal, NamedTuple

import numpy as np

from rgnn.arrays import Array, first_places
from rgnn.ranking.history import Relation
from rgnn.ranking.items import AUDIENCE_COLUMNS, Described
from rgnn.ranking.mix import is_familiar, spaced
from rgnn.ranking.shopper import Shopper
from rgnn.ranking.signals import Locate, Ranker, best

Purpose = Literal["recommend", "similar", "bought_with"]

_POOL = 300  # So many of the best items are compared with the shopper's, and with each other.
_GOOD_PICK = 0.02  # About this share of shoppers take a list's first pick.

# Beside the cosine of two items' topics, these make them similar.
_SIMILAR_AUDIENCE, _SIMILAR_SHELVES, _SIMILAR_TOGETHER = 0.3, (0.1, 0.5), -0.3
_SHARED_AUDIENCE = 0.25


class Stock(NamedTuple):
    """The items that a list is made from. Each array has one row for each."""

    described: Described
    products: Array
    barred: Array
    locate: Locate


def list_scores(purpose: Purpose, shopper: Shopper, ranker: Ranker, stock: Stock) -> Array:
    """A score for each item, or -inf where the list must leave it out."""
    if purpose == "recommend":
        return _recommended(shopper, ranker, stock)
    if shopper.interests is None:
        return np.full(len(stock.barred), -np.inf, np.float32)
    if purpose == "similar":
        scores = _likeness(shopper, stock)
    else:
        scores = ranker.scores(stock.described, stock.locate, shopper.interests)
    scores[stock.barred | stock.described.disliked] = -np.inf
    scores[stock.locate(shopper.products)[0]] = -np.inf
    return scores if purpose == "similar" else _complements(scores, shopper, stock)


def candidate_scores(shopper: Shopper, ranker: Ranker, items: Described, products: Array) -> Array:
    """For a few items, of which none is left out."""
    again = _again(np.array([shopper.again.get(each, _GOOD_PICK) for each in products.tolist()]))
    return np.asarray(ranker.parts(items, products, shopper.interests).sum(axis=1) + again)


def _recommended(shopper: Shopper, ranker: Ranker, stock: Stock) -> Array:
    scores = ranker.scores(stock.described, stock.locate, shopper.interests)
    scores[stock.barred] = -np.inf
    if shopper.interests is None:
        return scores
    history, again = shopper.history, np.fromiter(shopper.again, np.uint64)
    rows, which = stock.locate(again)
    scores[rows] += _again(np.fromiter(shopper.again.values(), float))[which]
    done_with = history.owned & ~np.isin(shopper.products, again)
    done_with |= history.relations == Relation.GIVEN
    scores[stock.locate(shopper.products[done_with])[0]] = -np.inf

    pool = _pool(scores, stock)
    pool = pool[~stock.described.disliked[pool]]
    familiar = is_familiar(stock.described.take(pool), shopper.described, history)
    familiar |= np.isin(stock.products[pool], shopper.products)
    mixed = spaced(scores[pool], familiar, float(ranker.mix), int(history.owned.sum()))
    _lower(scores, pool, mixed, stock)
    return scores


def _again(rates: Array) -> Array:
    return np.asarray(np.log(rates / _GOOD_PICK))


def _likeness(shopper: Shopper, stock: Stock) -> Array:
    items, (signals, topic, shelves) = stock.described, (own[0] for own in shopper.described)
    scores = np.asarray(items.topics @ topic)
    scores += items.signals[:, AUDIENCE_COLUMNS] @ (_SIMILAR_AUDIENCE * signals[AUDIENCE_COLUMNS])
    for shelf, weight in enumerate(_SIMILAR_SHELVES):
        if shelves[shelf]:
            scores[items.shelves[:, shelf] == shelves[shelf]] += weight
    scores[scores == 0] = -np.inf  # Nothing relates the two.
    scores[stock.locate(np.fromiter(shopper.together, np.uint64))[0]] += _SIMILAR_TOGETHER
    return scores


def _complements(scores: Array, shopper: Shopper, stock: Stock) -> Array:
    """Of what the item's buyers choose, those that would not replace it, one of a kind first."""
    rows, which = stock.locate(np.fromiter(shopper.together, np.uint64))
    scores[rows] += np.log1p(np.fromiter(shopper.together.values(), float))[which]
    pool = _pool(scores, stock)
    items, products = stock.described.take(pool), stock.products[pool]
    audience = items.signals[:, AUDIENCE_COLUMNS] @ shopper.described.signals[0, AUDIENCE_COLUMNS]
    related = shopper.shows_link(products) | (audience >= _SHARED_AUDIENCE)
    # What people put in one order goes together, however alike it is.
    goes_with = np.isin(pool, rows) | (related & ~items.substitutes(shopper.described)[:, 0])
    pool, items = pool[goes_with], items.take(goes_with)

    listed = np.full_like(scores, -np.inf)
    members, _ = stock.locate(stock.products[pool])
    listed[members] = scores[members]
    better_substitutes = np.tril(items.substitutes(items), -1).sum(axis=1)
    _lower(listed, pool, scores[pool] - np.log1p(better_substitutes), stock)
    return listed


def _pool(scores: Array, stock: Stock) -> Array:
    """The best rows in order, one for each product."""
    rows = best(scores, stock.products, _POOL)
    return np.asarray(rows[first_places(stock.products[rows])])


def _lower(scores: Array, pool: Array, lowered: Array, stock: Stock) -> None:
    """Give rows their new scores, and lower their variants as far."""
    drops = scores[pool] - lowered
    rows, which = stock.locate(stock.products[pool[drops > 0]])
    scores[rows] -= drops[drops > 0][which]
