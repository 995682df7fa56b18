"""Reviews and events as one table: a row for each user and product that have met."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, is_first
from rgnn.item import Item
from rgnn.model.ratings import Ratings
from rgnn.ranking.history import History, Relation, within_limits
from rgnn.ranking.prospects import Entry
from rgnn.ranking.signals import fingerprint
from rgnn.review import SIDES, UNDATED, Side
from rgnn_training.data.folds import Method
from rgnn_training.ranking.events import NO_ORDER, Events

NO_REVIEW = -1
_DAY = 86_400_000_000
_PARTS = 10


class Reviews(NamedTuple):
    """One row a review, newest first."""

    ratings: Ratings
    written: Array
    credence: Array


class _Events(NamedTuple):
    users: Array
    items: Array
    relations: Array
    happened: Array
    orders: Array


@dataclass(frozen=True)
class Activity:
    """Users and items are numbered as in the ratings, and those without reviews follow."""

    reviews: Reviews
    catalogue: Mapping[str, Item]
    items: list[str]
    product_of: Array  # [items]
    buyers: Array  # [items]
    pairs: Ratings
    """Newest first. Its items are products, and its values are NaN where there is no review."""
    relations: Array  # [pairs], and likewise below
    happened: Array
    occasions: Array  # on how many different days the user bought the product
    review: Array  # the row of the pair's newest review, or NO_REVIEW
    pair_of_review: Array  # [reviews]
    orders: sp.csr_array  # [orders, pairs]

    @classmethod
    def of(cls, reviews: Reviews, catalogue: Mapping[str, Item], events: Events) -> Self:
        ratings = reviews.ratings
        users, items = (_numbering(ratings.ids[side]) for side in ("user", "item"))
        acts = _renumbered(events, {"user": users, "item": items})
        ids = [*items, *(item for item in catalogue if item not in items)]
        products = _numbering([])
        names = (catalogue[item].product if item in catalogue else item for item in ids)
        product_of = np.fromiter(map(products.__getitem__, names), np.int64, len(ids))

        width, n = max(len(products), 1), len(ratings)
        keys = np.concatenate([ratings.index["user"], acts.users]) * width
        keys += product_of[np.concatenate([ratings.index["item"], acts.items])]
        keys, pair = np.unique(keys, return_inverse=True)
        relations, happened = _strongest(len(keys), pair[n:], acts)
        review = np.full(len(keys), NO_REVIEW, np.int32)
        review[pair[:n][::-1]] = np.arange(n)[::-1]
        unbought = (review != NO_REVIEW) & (relations != Relation.PURCHASE)
        happened[unbought] = reviews.written[review[unbought]]
        relations[review != NO_REVIEW] = Relation.REVIEW

        bought = acts.relations == Relation.PURCHASE
        days = np.where(acts.happened == UNDATED, -2 - acts.orders, acts.happened // _DAY)
        occasions = _distinct(pair[n:][bought], days[bought], len(keys))

        newest = np.lexsort((review, -happened))
        row_of = np.argsort(newest).astype(np.int32)[pair]
        in_order = bought & (acts.orders != NO_ORDER)
        lines = acts.orders[in_order], row_of[n:][in_order]
        shape = acts.orders.max(initial=-1) + 1, len(keys)
        index: dict[Side, Array] = {"user": keys[newest] // width, "item": keys[newest] % width}
        values = np.append(ratings.values, np.nan)[review[newest]]
        return cls(
            reviews,
            catalogue,
            ids,
            product_of,
            _distinct(acts.items[bought], acts.users[bought], len(ids)),
            Ratings(values, index, {"user": list(users), "item": list(products)}),
            relations[newest],
            happened[newest],
            occasions[newest].astype(np.int32),
            review[newest],
            row_of[:n],
            sp.csr_array((np.ones(len(lines[0]), bool), lines), shape),
        )

    @property
    def users(self) -> Array:
        return self.pairs.index["user"]

    @property
    def products(self) -> Array:
        return self.pairs.index["item"]

    @cached_property
    def fingerprints(self) -> Array:
        """[products]"""
        return np.fromiter(map(fingerprint, self.pairs.ids["item"]), np.uint64)

    @cached_property
    def credence(self) -> Array:
        """[pairs]"""
        return np.append(self.reviews.credence, 1)[self.review]

    def total(self, values: Array) -> Array:
        """[products]: the sum over each one's pairs."""
        return np.bincount(self.products, values, len(self.fingerprints))

    def folds(self, method: Method, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        """Masks of the known pairs and of a held-out tenth. By time, each goes further back.

        Only choices mark the time, since a shop's views may all be newer than its orders.
        """
        by_time, is_choice = method == "time", self.relations >= Relation.PURCHASE
        places = (is_choice.cumsum() - 1).clip(0) if by_time else rng.permutation(len(is_choice))
        part = places * _PARTS // (places.max(initial=0) + 1)
        for fold in range(_PARTS):
            yield part > fold if by_time else part != fold, part == fold

    def entry(self, item: str) -> Entry:
        own = self.catalogue.get(item)
        parent = self.catalogue.get(own.group) if own and own.group else None
        return Entry(own, None if parent and parent.group else parent)

    def leading(self) -> Array:
        """[products]: the item that has each one's id, or else its first variant."""
        names = self.pairs.ids["item"]
        is_variant = [item != names[k] for item, k in zip(self.items, self.product_of, strict=True)]
        order = np.lexsort((is_variant, self.product_of))
        return np.asarray(order[np.unique(self.product_of[order], return_index=True)[1]])

    def history(self, rows: Array) -> tuple[Array, History]:
        """Of one user's rows, newest first, those that shape a list."""
        rows = rows[within_limits(self.relations[rows])]
        return rows, History(self.relations[rows], self.pairs.values[rows])


def _numbering(ids: list[str]) -> defaultdict[str, int]:
    """It gives an id that it lacks the next number."""
    return defaultdict(count(len(ids)).__next__, zip(ids, count()))


def _renumbered(events: Events, numbers: Mapping[Side, Mapping[str, int]]) -> _Events:
    pairs = events.pairs
    users, items = (
        np.array([numbers[side][id_] for id_ in pairs.ids[side]], np.int64)[pairs.index[side]]
        for side in SIDES
    )
    return _Events(users, items, pairs.values.astype(np.int8), events.happened, events.orders)


def _strongest(size: int, pair: Array, events: _Events) -> tuple[Array, Array]:
    """Each pair's highest relation among the events, and when that last happened."""
    relations, happened = np.zeros(size, np.int8), np.full(size, UNDATED)
    np.maximum.at(relations, pair, events.relations)
    highest = events.relations == relations[pair]
    np.maximum.at(happened, pair[highest], events.happened[highest])
    return relations, happened


def _distinct(owners: Array, values: Array, size: int) -> Array:
    """[size]: how many different values each owner has."""
    order = np.lexsort((values, owners))
    is_new = is_first(owners[order]) | is_first(values[order])
    return np.bincount(owners[order][is_new], minlength=size)
