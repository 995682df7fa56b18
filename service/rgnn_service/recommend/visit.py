"""One request's visitor, and how each item scores for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Profile
from rgnn.ranking.grounds import Candidate
from rgnn.ranking.shopper import OwnItems, Shopper
from rgnn.ranking.signals import GENERAL, HISTORY, Ranker, disliked, fingerprint
from rgnn.review import Review
from rgnn_service.models.profiles import Lookup, ProfileCache
from rgnn_service.recommend.index import UNKNOWN, ItemColumns, ItemIndex
from rgnn_service.stores import Store

Purpose = Literal["recommend", "similar", "bought_with"]


def newest_reviews(store: Store, user: str | None, profile: Profile) -> tuple[list[Review], bool]:
    """Those of a user that shape a list, and whether there are older ones."""
    if user is None or not profile.reviews:
        return [], False
    [history] = store.reviews.histories([("user", user)], HISTORY)
    return history.reviews, history.count > len(history.reviews)


@dataclass(frozen=True, slots=True)
class Visit:
    store: Store
    user: str | None
    purpose: Purpose
    index: ItemIndex
    columns: ItemColumns
    """The index as this request sees it: items that arrive later lie beyond these rows."""
    ranker: Ranker
    shopper: Shopper
    has_older: bool
    """Whether the user may own items that `catalogue_scores` does not know of."""

    @classmethod
    def of(
        cls,
        store: Store,
        cache: ProfileCache,
        index: ItemIndex,
        purpose: Purpose,
        user: str | None,
        viewed: Sequence[str],
        found: Lookup,
    ) -> Self:
        """`found` has the profiles of the user, if any, and of the viewed items."""
        model = index.model
        profile = model.cold("user") if user is None else found.users[0]
        reviews, has_older = newest_reviews(store, user, profile)
        seen = zip(viewed, found.items, index.find(viewed), strict=True)
        known = {item: theirs for item, theirs, row in seen if row}
        ids = [*known, *(review.item for review in reviews)]
        rows, columns = index.find(ids), index.columns
        own = OwnItems(
            ids,
            columns.described[rows, GENERAL:],
            cache.learned(model, [("item", item) for item in ids]) if ids else [],
            np.array([review.rating for review in reviews]),
            list(known.values()),
            store.reviews.reviewed(user, list(known)) if user and has_older and known else (),
        )
        ranker = index.ranker if purpose == "recommend" else index.ranker.likeness()
        shopper = Shopper(model, profile, own)
        return cls(store, user, purpose, index, columns, ranker, shopper, has_older)

    def owned(self, items: Sequence[str]) -> set[str]:
        """Those of the items that the user already has, however long ago they got them."""
        return set(self.store.reviews.reviewed(self.user, items)) if self.user else set()

    def scores(self, items: Sequence[str]) -> Array:
        """The scores of distinct items. One without reviews scores as an unknown item."""
        described = self.columns.described[self.rows(items)]
        places = {fingerprint(item): place for place, item in enumerate(items)}
        return self.ranker.scores(described, places, self.shopper.interests)

    def catalogue_scores(self, exclude: Sequence[str]) -> Array:
        """Every row's score, or -inf where the item is the visitor's own, excluded or barred."""
        scores = self.ranker.scores(self.columns.described, self.index.rows, self.shopper.interests)
        if self.purpose != "recommend":
            unrelated = (scores == 0) | (self.shopper.interests is None)
            scores[unrelated | disliked(self.columns.described)] = -np.inf
        scores[self.columns.barred] = -np.inf
        scores[self.rows([*self.shopper.items, *exclude])] = -np.inf
        return scores

    def ratings(self, rows: Array | slice) -> Array:
        """The ratings predicted for these rows."""
        model, user, columns = self.index.model, self.shopper.profile, self.columns
        ratings = model.intercept + user.offset + columns.offsets[rows]
        ratings += columns.vectors[rows] @ user.vector
        return np.asarray(ratings.clip(model.scale.low, model.scale.high))

    def candidates(self, items: Sequence[str], profiles: Sequence[Profile]) -> list[Candidate]:
        rows = self.rows(items)
        means, described = self.columns.mean_ratings[rows].tolist(), self.columns.described[rows]
        # An item that has only just got its first review was scored as one without any.
        unknown = self.index.model.cold("item")
        known = [profile if row else unknown for profile, row in zip(profiles, rows, strict=True)]
        return list(map(Candidate, items, known, means, described))

    def rows(self, items: Sequence[str]) -> Array:
        rows = self.index.find(items)
        return np.where(rows < len(self.columns.barred), rows, UNKNOWN)
