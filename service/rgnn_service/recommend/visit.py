"""One request's visitor, and how each item scores for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.event import Event
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.grounds import Candidate, Grounds
from rgnn.ranking.history import HISTORY, History
from rgnn.ranking.learned import pasts
from rgnn.ranking.scoring import Purpose, Stock, candidate_scores, list_scores
from rgnn.ranking.shopper import SEVERAL, OwnItems, Shopper
from rgnn.review import Review
from rgnn_service.models.profiles import Lookup, ProfileCache
from rgnn_service.recommend.index import UNKNOWN, ItemColumns, ItemIndex, columns_of
from rgnn_service.recommend.items import items_of
from rgnn_service.stores import Store


class Records(NamedTuple):
    """A user's newest reviews and events."""

    reviews: list[Review]
    events: list[Event]
    has_older_reviews: bool

    @classmethod
    def of(cls, store: Store, user: str | None, profile: Profile) -> Self:
        events = [] if user is None else store.events.of_user(user)
        if user is None or not profile.reviews:
            return cls([], events, False)
        [history] = store.reviews.histories([("user", user)], HISTORY)
        return cls(history.reviews, events, history.count > len(history.reviews))

    def reviewed_earlier(self, store: Store, ids: Sequence[str]) -> set[str]:
        """Those of the items that may have a review which was too old to be read."""
        unread = list(set(ids) - {review.item for review in self.reviews})
        if not (self.has_older_reviews and unread):
            return set()
        return set(store.reviews.reviewed(self.reviews[0].user, unread))


class Visitor(NamedTuple):
    """What is read of whoever asks, before any item is scored."""

    user: str | None
    profile: Profile
    viewed: dict[str, Profile]
    records: Records

    @classmethod
    def of(cls, store: Store, user: str | None, viewed: Sequence[str], found: Lookup) -> Self:
        """`found` has the profiles of the user, if any, and of the viewed items."""
        profile = found.model.cold("user") if user is None else found.users[0]
        theirs = dict(zip(viewed, found.items, strict=True))
        return cls(user, profile, theirs, Records.of(store, user, profile))

    @property
    def items(self) -> list[str]:
        reviews, events, _ = self.records
        return [*self.viewed, *(r.item for r in reviews), *(event.item for event in events)]

    def without_profiles(self, model: Model) -> Self:
        """For a model whose profiles the store no longer has."""
        viewed = dict.fromkeys(self.viewed, model.cold("item"))
        return self._replace(profile=model.cold("user"), viewed=viewed)


@dataclass(frozen=True, slots=True)
class Visit:
    store: Store
    user: str | None
    purpose: Purpose
    index: ItemIndex
    columns: ItemColumns
    """The index as this request sees it: items that arrive later lie beyond these rows."""
    shopper: Shopper
    has_older: bool
    """Whether the user may own items that `catalogue_scores` does not know of."""

    @classmethod
    def of(
        cls, store: Store, cache: ProfileCache, index: ItemIndex, purpose: Purpose, visitor: Visitor
    ) -> Self:
        model, (user, profile, viewed, records) = index.model, visitor
        seen = zip(viewed, viewed.values(), index.find(viewed), strict=True)
        given = {item: theirs for item, theirs, row in seen if row}
        ids, history = History.of(list(given), records.reviews, records.events)
        rows, columns = index.find(ids), index.columns
        learned = cache.learned(model, [("item", item) for item in ids]) if ids else []
        own = OwnItems(ids, history, columns.products[rows], columns.described.take(rows), learned)
        if purpose != "recommend" and ids and _is_private(model, learned[0]):
            batch = items_of(store, cache, model, ids, list(given.values()))
            as_new = columns_of(replace(batch, learned=[None]))
            own = own._replace(described=as_new.described, learned=[None])
        earlier = records.reviewed_earlier(store, ids)
        shopper = Shopper(model, profile, own, list(given.values()), earlier)
        # The history may have been cut by its own limit, or by the store's limit on purchases.
        bought = sum(event.type == "purchase" for event in records.events)
        has_older = max(profile.reviews, bought, history.owned.sum()) >= HISTORY
        return cls(store, user, purpose, index, columns, shopper, has_older)

    def owned(self, items: Sequence[str]) -> set[str]:
        """Those of the items that the user is done with, however long ago they got them."""
        if self.user is None:
            return set()
        products = self.columns.products[self.rows(items)].tolist()
        once = [
            i for i, each in zip(items, products, strict=True) if each not in self.shopper.again
        ]
        return self.store.events.bought(self.user, once).union(
            self.store.reviews.reviewed(self.user, once)
        )

    def scores(self, items: Sequence[str]) -> Array:
        """The scores of distinct items, of which any may be unknown."""
        rows, ranker = self.rows(items), self.index.ranker
        described, products = self.columns.described.take(rows), self.columns.products[rows]
        return candidate_scores(self.shopper, ranker, described, products)

    def catalogue_scores(self, exclude: Sequence[str]) -> Array:
        """Every row's score, or -inf where the list must leave the item out."""
        columns = self.columns
        stock = Stock(columns.described, columns.products, self._barred(), self._locate)
        scores = list_scores(self.purpose, self.shopper, self.index.ranker, stock)
        scores[self.rows(exclude)] = -np.inf
        return scores

    def ratings(self, rows: Array | slice) -> Array:
        """The ratings predicted for these rows."""
        model, user, columns = self.index.model, self.shopper.profile, self.columns
        ratings = model.intercept + user.offset + columns.offsets[rows]
        ratings += columns.vectors[rows] @ user.vector
        return np.asarray(ratings.clip(model.scale.low, model.scale.high))

    def grounds(self) -> Grounds:
        return Grounds(self.shopper, self.index.ranker, self.purpose)

    def candidates(self, items: Sequence[str], profiles: Sequence[Profile]) -> list[Candidate]:
        rows = self.rows(items)
        # An item that has only just arrived was scored as an unknown one.
        unknown = self.index.model.cold("item")
        known = [profile if row else unknown for profile, row in zip(profiles, rows, strict=True)]
        return self.columns.candidates(rows, items, known)

    def parents(self, items: Sequence[str]) -> list[str]:
        """Each variant's parent, or else the item itself."""
        products = self.columns.products[self.rows(items)].tolist()
        parents = (self.index.ids[self.index.parent_of(product)] for product in products)
        return [parent or item for item, parent in zip(items, parents, strict=True)]

    def rows(self, items: Sequence[str]) -> Array:
        rows = self.index.find(items)
        return np.where(rows < len(self.columns.barred), rows, UNKNOWN)

    def _barred(self) -> Array:
        """A disliked parent speaks for its variants, unless their own reviews are good."""
        columns = self.columns
        if not columns.grouped.any():
            return columns.barred
        disliked = np.flatnonzero(columns.described.disliked)
        parents = disliked[columns.fingerprints[disliked] == columns.products[disliked]]
        rows, which = self._locate(columns.products[parents])
        is_good = columns.mean_ratings[rows] > self.index.model.average
        barred = columns.barred.copy()
        barred[rows[(rows != parents[which]) & ~is_good]] = True
        return barred

    def _locate(self, products: Array) -> tuple[Array, Array]:
        rows, which = self.index.rows_of_products(products)
        is_seen = rows < len(self.columns.barred)
        return rows[is_seen], which[is_seen]


def _is_private(model: Model, learned: Learned | None) -> bool:
    """Whether what was learned for an item would show what one or two people bought."""
    return bool(model.bundle.manifest.events and 0 < pasts([learned])["choosers"][0] < SEVERAL)
