"""One request's visitor, and how each item scores for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Profile
from rgnn.ranking.signals import GENERAL, HISTORY, Interests, Ranker, attention, fingerprint
from rgnn.review import Review
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.index import UNKNOWN, ItemColumns, ItemIndex
from rgnn_service.stores import Store


@dataclass(frozen=True, slots=True)
class Visit:
    index: ItemIndex
    columns: ItemColumns
    """The index as this request sees it: items that arrive later lie beyond these rows."""
    ranker: Ranker
    profile: Profile
    interests: Interests | None
    own: list[str]
    """The viewed items, then the newest reviewed ones."""
    has_older_reviews: bool

    @classmethod
    def of(
        cls,
        store: Store,
        cache: ProfileCache,
        index: ItemIndex,
        ranker: Ranker,
        user: str | None,
        profile: Profile,
        viewed: Sequence[str],
    ) -> Self:
        reviews: list[Review] = []
        count = 0
        if user is not None and profile.reviews:
            [history] = store.reviews.histories([("user", user)], HISTORY)
            reviews, count = history.reviews, history.count
        viewed = list(dict.fromkeys(viewed))
        viewed = [item for item, row in zip(viewed, index.find(viewed), strict=True) if row]
        own = viewed + [review.item for review in reviews]
        rows, columns = index.find(own), index.columns

        interests = None
        if (rows != UNKNOWN).any():
            ratings = np.array([review.rating for review in reviews])
            interests = Interests.of(
                attention(ratings, index.model.scale, len(viewed)),
                columns.described[rows, GENERAL:],
                cache.learned(index.model, [("item", item) for item in own]),
                profile.topic,
            )
        return cls(index, columns, ranker, profile, interests, own, count > len(reviews))

    def scores(self, items: Sequence[str]) -> Array:
        """The scores of distinct items. One without reviews scores as an unknown item."""
        described = self.columns.described[self.rows(items)]
        places = {fingerprint(item): place for place, item in enumerate(items)}
        return self.ranker.scores(described, places, self.interests)

    def catalogue_scores(self, exclude: Sequence[str]) -> Array:
        """Every row's score, or -inf where the item is the visitor's own, excluded or barred."""
        scores = self.ranker.scores(self.columns.described, self.index.rows, self.interests)
        scores[self.columns.barred] = -np.inf
        scores[self.rows([*self.own, *exclude])] = -np.inf
        return scores

    def ratings(self, rows: Array | slice) -> Array:
        """The ratings predicted for these rows."""
        model, user, columns = self.index.model, self.profile, self.columns
        ratings = model.intercept + user.offset + columns.offsets[rows]
        ratings += columns.vectors[rows] @ user.vector
        return np.asarray(ratings.clip(model.scale.low, model.scale.high))

    def rows(self, items: Sequence[str]) -> Array:
        rows = self.index.find(items)
        return np.where(rows < len(self.columns.barred), rows, UNKNOWN)
