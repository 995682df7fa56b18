"""Standing in profiles: each user's tenure, and the doubt of an item that has a burst."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import orjson

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn.model.profile import Doubt, Profile
from rgnn.model.ratings import Histories, Ratings
from rgnn.model.runtime import Model
from rgnn.ranking.standing import (
    LONG_RECORD,
    MIN_BURST,
    Evidence,
    NewcomerNorms,
    tenures,
)
from rgnn.review import Review
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner
from rgnn_service.stores.reviews import History

DEPTH = 3_000
"""Between two publishings, so many of an item's newest reviews are judged at most."""

_NORMS = "newcomers"
_GROWTH = 1.02
_AT_ONCE = 5_000


class Judge:
    """Reads from the store what `rgnn.ranking.standing` judges reviews by, under one model."""

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model

    def survey(
        self, ratings: Ratings, written: Array, shapes: Array | None
    ) -> tuple[Evidence, NewcomerNorms]:
        """A whole shop's evidence, and its norms, unless a training has fitted their `shapes`.

        It also stores the norms, by which later writes are judged.
        """
        evidence = Evidence.of(ratings, written, self._customers(ratings.ids["user"]))
        scale, window = self._model.scale, self._model.window
        if shapes is None:
            shapes = NewcomerNorms.fit(evidence, scale, window).shapes
        self._store.set_setting(_NORMS, orjson.dumps(shapes.tolist()).decode())
        return evidence, NewcomerNorms(shapes, scale, window)

    def rebuilt(
        self, built: Mapping[Owner, tuple[int, Profile]], windows: Mapping[Owner, History]
    ) -> dict[Owner, tuple[int, Profile]]:
        """Profiles that were just built from these windows, with their standing."""
        judged = dict(built)
        users = [owner for owner in built if owner[0] == "user"]
        for owner, days in zip(users, _tenures([windows[user] for user in users]), strict=True):
            judged[owner] = built[owner][0], built[owner][1].with_tenure(days)

        items = [o for o in built if o[0] == "item" and windows[o].count >= MIN_BURST]
        if not items:
            return judged
        evidence, credences = self.credences([windows[item].reviews for item in items])
        for k, owner in enumerate(items):
            (revision, profile), window, own = built[owner], windows[owner], evidence.items == k
            ratings, credence = evidence.ratings[own], credences[own]
            is_cut = window.count > len(window.reviews)
            if is_cut and ((credence < 1).any() or self._is_due(owner, window.count)):
                deeper, credence = self.item(owner[1])
                ratings = deeper.ratings
            if (credence < 1).any():
                judged[owner] = revision, self.doubted(profile, ratings, credence)
        return judged

    def item(self, item: str) -> tuple[Evidence, Array]:
        """An item's newest DEPTH reviews, and their credences."""
        [history] = self._store.reviews.histories([("item", item)], DEPTH)
        return self.credences([history.reviews])

    def credences(self, items: Sequence[Sequence[Review]]) -> tuple[Evidence, Array]:
        """A store that an earlier release published to has no norms, and believes every review."""
        evidence, model = self._evidence(items), self._model
        if (stored := self._store.setting(_NORMS)) is None:
            return evidence, np.ones(len(evidence.items))
        norms = NewcomerNorms(np.array(orjson.loads(stored)), model.scale, model.window)
        return evidence, norms.credences(evidence)

    def doubted(self, profile: Profile, ratings: Array, credences: Array) -> Profile:
        doubts, config = 1 - credences, self._model.config
        # A burst that fills most of what was read is taken to go on behind it.
        judged = profile.reviews if doubts.mean() > 0.5 else min(profile.reviews, len(doubts))
        doubt = Doubt(judged * doubts.mean(), float(np.average(ratings, weights=doubts)))
        bias = (
            credences @ (ratings - config.norms.mean) / (credences.sum() + config.damping["item"])
        )
        return profile.with_doubt(doubt, bias, self._model.cold("item"))

    def _is_due(self, item: Owner, reviews: int) -> bool:
        """Whether to look behind a window without a burst, where backdated reviews land.

        Looking each time that the item has grown by a share keeps a write's mean cost the same.
        """
        _, [(_, _, blob)] = self._store.profiles.get(self._model.version, [item])
        [last] = self._model.cold("item").alike([blob])
        if last is None or last.doubt:
            return True
        return int(math.log(reviews, _GROWTH)) != int(math.log(max(last.reviews, 1), _GROWTH))

    def _evidence(self, items: Sequence[Sequence[Review]]) -> Evidence:
        reviews = [review for own in items for review in own]
        records = self._records(list({review.user for review in reviews}))
        customers = self._customers(records)
        counts, days = np.array([records[r.user] for r in reviews]).reshape(-1, 2).T
        return Evidence(
            np.repeat(np.arange(len(items)), list(map(len, items))),
            np.array([review.rating for review in reviews], np.float64),
            np.array([review.written for review in reviews], np.int64),
            counts,
            days,
            np.array([review.user in customers for review in reviews], bool),
        )

    def _records(self, users: Sequence[str]) -> dict[str, tuple[int, float]]:
        """Each user's count of reviews and tenure: from their profile, unless that is behind."""
        records: dict[str, tuple[int, float]] = {}
        for batch in batched(users, _AT_ONCE):
            _, cached = self._store.profiles.get(self._model.version, [("user", u) for u in batch])
            blobs = [blob if built == revision else None for revision, built, blob in cached]
            for user, profile in zip(batch, self._model.cold("user").alike(blobs), strict=True):
                if profile and (days := profile.tenure) is not None:
                    records[user] = profile.reviews, days
        for batch in batched((u for u in users if u not in records), _AT_ONCE // LONG_RECORD):
            found = self._store.reviews.histories([("user", user) for user in batch], LONG_RECORD)
            for user, history, days in zip(batch, found, _tenures(found), strict=True):
                records[user] = history.count, days
        return records

    def _customers(self, users: Iterable[str]) -> set[str]:
        return set().union(*map(self._store.events.customers, batched(users, _AT_ONCE)))


def _tenures(users: Sequence[History]) -> list[float]:
    newest = [history.reviews[:LONG_RECORD] for history in users]
    written = np.array([review.written for own in newest for review in own], np.int64)
    return list(tenures(Histories.in_turn(list(map(len, newest))), written).tolist())
