"""Standing in profiles: each user's tenure, and the doubt of an item that has a burst."""

import math
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import chain, compress, count

import numpy as np
import orjson

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn.model.packed import PackedReviews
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
from rgnn_service.models.windows import OwnReviews
from rgnn_service.stores import Store
from rgnn_service.stores.profiles import Cached
from rgnn_service.stores.records import Owner, Pair

DEPTH = 3_000
"""Between two publishings, so many of an item's newest reviews are judged at most."""

_NORMS = "newcomers"
_GROWTH = 1.02
_AT_ONCE = 5_000


class Judge:
    """Reads from the store what `rgnn.ranking.standing` judges reviews by, under one model.

    It reads each reviewer's record once, so it is for one occasion.
    """

    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        self._records: dict[str, tuple[int, float]] = {}  # a user's count of reviews, and tenure
        self._noted: set[str] = set()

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
        self,
        built: Mapping[Owner, Profile],
        packed: PackedReviews,
        windows: Mapping[Owner, OwnReviews],
        created: Container[Pair],
    ) -> dict[Owner, Profile]:
        """Items' profiles that were just built from these windows, with their doubts."""
        judged = dict(built)
        items = {owner: own for owner, own in windows.items() if own.total >= MIN_BURST}
        if not items:
            return judged
        rows = np.concatenate([own.rows for own in items.values()])
        users = [own.counterparts for own in items.values()]
        evidence = self._evidence(users, packed.ratings[rows], packed.written[rows], whole=False)
        credences = self._credences(evidence)
        earlier = self._last([owner for owner, own in items.items() if own.total > len(own.rows)])
        for k, (owner, window) in enumerate(items.items()):
            profile, own = built[owner], evidence.items == k
            ratings, credence = evidence.ratings[own], credences[own]
            if owner in earlier:  # It has reviews behind its window.
                last = earlier[owner]
                if last and last.doubt:
                    new = np.array([(user, owner[1]) in created for user in users[k]], bool)
                    if carried := self._carried(profile, last, ratings[new], credence[new]):
                        judged[owner] = carried
                        continue
                if (
                    not last
                    or last.doubt
                    or (credence < 1).any()
                    or _grew(last.reviews, window.total)
                ):
                    deeper, credence = self.item(owner[1])
                    ratings = deeper.ratings
            if (credence < 1).any():
                judged[owner] = self.doubted(profile, ratings, credence)
        return judged

    def item(self, item: str) -> tuple[Evidence, Array]:
        """An item's newest DEPTH reviews, and their credences."""
        [history] = self._store.reviews.histories([("item", item)], DEPTH)
        return self.credences([history.reviews])

    def credences(self, items: Sequence[Sequence[Review]]) -> tuple[Evidence, Array]:
        reviews = [review for own in items for review in own]
        evidence = self._evidence(
            [[review.user for review in own] for own in items],
            np.array([review.rating for review in reviews], np.float64),
            np.array([review.written for review in reviews], np.int64),
            whole=True,
        )
        return evidence, self._credences(evidence)

    def doubted(self, profile: Profile, ratings: Array, credences: Array) -> Profile:
        doubts, config = 1 - credences, self._model.config
        # A burst that fills most of what was read is taken to go on behind it.
        judged = profile.reviews if doubts.mean() > 0.5 else min(profile.reviews, len(doubts))
        doubt = Doubt(judged * doubts.mean(), float(np.average(ratings, weights=doubts)))
        bias = (
            credences @ (ratings - config.norms.mean) / (credences.sum() + config.damping["item"])
        )
        return profile.with_doubt(doubt, bias, self._model.cold("item"))

    def note(self, users: Sequence[str], cached: Sequence[Cached]) -> None:
        """Take these users' counts of reviews and tenures from their profiles, unless behind."""
        blobs = [blob if built == revision else None for revision, built, blob in cached]
        for user, profile in zip(users, self._model.cold("user").alike(blobs), strict=True):
            # The tenure of a long record decides nothing.
            if (
                profile
                and (days := 0 if profile.reviews > LONG_RECORD else profile.tenure) is not None
            ):
                self._records[user] = profile.reviews, days
        self._noted.update(users)

    def _credences(self, evidence: Evidence) -> Array:
        """A store that an earlier release published to has no norms, and believes every review."""
        if (stored := self._store.setting(_NORMS)) is None:
            return np.ones(len(evidence.items))
        norms = NewcomerNorms(np.array(orjson.loads(stored)), self._model.scale, self._model.window)
        return norms.credences(evidence)

    def _last(self, items: Sequence[Owner]) -> dict[Owner, Profile | None]:
        """The profiles that are about to be replaced."""
        _, cached = self._store.profiles.get(self._model.version, items) if items else (None, [])
        profiles = self._model.cold("item").alike([blob for _, _, blob in cached])
        return dict(zip(items, profiles, strict=True))

    def _carried(
        self, profile: Profile, last: Profile, ratings: Array, credences: Array
    ) -> Profile | None:
        """The last verdict with these new reviews added, unless it is time to look behind again."""
        assert last.doubt
        config, (doubted, mean) = self._model.config, last.doubt
        believed, more = last.reviews - doubted, float(credences.sum())
        only_added = 0 < len(ratings) == profile.reviews - last.reviews
        if (
            not only_added
            or _grew(last.reviews, profile.reviews)
            or _grew(believed, believed + more)
        ):
            return None
        total, weight = doubted + len(ratings) - more, believed + config.damping["item"]
        doubt = Doubt(total, (doubted * mean + (1 - credences) @ ratings) / total)
        bias = (last.bias * weight + credences @ (ratings - config.norms.mean)) / (weight + more)
        return profile.with_doubt(doubt, float(bias), self._model.cold("item"))

    def _evidence(
        self, reviewers: Sequence[Sequence[str]], ratings: Array, written: Array, *, whole: bool
    ) -> Evidence:
        """From each item's reviewers. Unless `whole`, only a short record's purchases are read."""
        users = list(chain.from_iterable(reviewers))
        numbers = dict(zip(dict.fromkeys(users), count()))
        self._read_records(numbers)
        counts, days = np.array([self._records[user] for user in numbers]).reshape(-1, 2).T
        customers = self._customers(compress(numbers, whole | (counts <= LONG_RECORD)))
        bought = np.array([user in customers for user in numbers], bool)
        own = np.fromiter(map(numbers.__getitem__, users), np.int64, len(users))
        items = np.repeat(np.arange(len(reviewers)), list(map(len, reviewers)))
        return Evidence(items, ratings, written, counts[own], days[own], bought[own])

    def _read_records(self, users: Collection[str]) -> None:
        for batch in batched((user for user in users if user not in self._noted), _AT_ONCE):
            owners: list[Owner] = [("user", user) for user in batch]
            self.note(batch, self._store.profiles.get(self._model.version, owners)[1])
        for batch in batched((user for user in users if user not in self._records), _AT_ONCE):
            found = self._store.reviews.outlines([("user", user) for user in batch], LONG_RECORD)
            days = _tenures([np.array(outline.written, np.int64) for outline in found])
            self._records |= zip(
                batch, zip((o.total for o in found), days, strict=True), strict=True
            )

    def _customers(self, users: Iterable[str]) -> set[str]:
        return set().union(*map(self._store.events.customers, batched(users, _AT_ONCE)))


def with_tenures(
    built: Mapping[Owner, Profile], packed: PackedReviews, windows: Mapping[Owner, OwnReviews]
) -> dict[Owner, Profile]:
    """Users' profiles that were just built from these windows, with their standing."""
    days = _tenures([packed.written[windows[user].rows[:LONG_RECORD]] for user in built])
    return {user: built[user].with_tenure(own) for user, own in zip(built, days, strict=True)}


def _tenures(users: Sequence[Array]) -> list[float]:
    """From the dates of each one's newest reviews."""
    written = np.concatenate([np.empty(0, np.int64), *users])
    return list(tenures(Histories.in_turn(list(map(len, users))), written).tolist())


def _grew(before: float, after: float) -> bool:
    """Whether to look behind an item's window, where backdated reviews land.

    Looking each time that it has grown by a share keeps a write's mean cost the same.
    """
    return int(math.log(max(after, 1), _GROWTH)) != int(math.log(max(before, 1), _GROWTH))
