"""Recommending, ranking and finding similar items, for ids that the Recommender has checked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rgnn.arrays import Array
from rgnn.errors import InvalidInputError
from rgnn.ranking.grounds import Grounds
from rgnn.ranking.signals import best
from rgnn.review import check_count
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.index import ItemIndex, LiveIndex
from rgnn_service.recommend.reasons import Reason, Reasons, because
from rgnn_service.recommend.visit import Purpose, Visit
from rgnn_service.screening import Screens
from rgnn_service.stores import Store

MAX_K = 1_000
MAX_VIEWED = 100
MAX_CANDIDATES = 1_000
MAX_EXCLUDED = 1_000
MAX_SEARCHED = 10_000
"""How far down its order a list looks for items that the user has not reviewed."""

_RATED_FIRST = 200
_ROUNDING = 1e-5  # The index predicts in single precision, so it may differ from the rating shown.


@dataclass(frozen=True, slots=True)
class Pick:
    item: str
    score: float
    """It orders one list, and is not a rating."""
    rating: float
    """The rating predicted for the user, or for somebody new."""
    because: tuple[str, ...]
    """Things that its reviewers praise."""
    reason: Reason


@dataclass(frozen=True, slots=True)
class Ranking:
    items: tuple[Pick, ...]
    model: str
    personal: bool
    """False where nothing is known of the user or the given items."""


Scored = list[tuple[str, float]]


class Lists:
    def __init__(
        self, store: Store, cache: ProfileCache, screens: Screens, reasons: Reasons
    ) -> None:
        self._store, self._cache, self._screens, self._reasons = store, cache, screens, reasons
        self._live = LiveIndex(store, cache)

    def load(self) -> ItemIndex:
        """Read the items now, so that the first list does not wait for them."""
        while (index := self._live.current(self._cache.model())) is None:
            pass  # Another model went live meanwhile.
        return index

    def recommend(
        self,
        user: str | None,
        viewed: Sequence[str],
        exclude: Sequence[str],
        k: int,
        min_rating: float | None,
        lang: str | None,
    ) -> Ranking:
        _check_length("exclude", exclude, MAX_EXCLUDED)
        check_count("k", k, 1, MAX_K)
        if min_rating is not None and not math.isfinite(min_rating):
            raise InvalidInputError("min_rating", "must be a finite number")

        def pick(visit: Visit, scores: Array) -> Scored:
            if visit.has_older:
                return self._best_unowned(visit, scores, k)
            return _best(visit, scores, k)

        def choose(visit: Visit) -> Scored:
            scores = visit.catalogue_scores(exclude)
            if min_rating is None:
                return pick(visit, scores)
            # Rating the whole catalogue costs as much as scoring it, and the best few usually do.
            least = min_rating - _ROUNDING
            top = best(scores, visit.columns.fingerprints, k + _RATED_FIRST)
            scores[top[visit.ratings(top) < least]] = -np.inf
            picked = pick(visit, scores)
            if (visit.ratings(visit.rows([item for item, _ in picked])) >= least).all():
                return picked
            scores[visit.ratings(slice(None)) < least] = -np.inf
            return pick(visit, scores)

        found = self._answer(user, viewed, lang, choose)
        if min_rating is None:
            return found
        return replace(found, items=tuple(p for p in found.items if p.rating >= min_rating))

    def rank(
        self, candidates: Sequence[str], user: str | None, viewed: Sequence[str], lang: str | None
    ) -> Ranking:
        _check_length("candidates", candidates, MAX_CANDIDATES)
        distinct = list(dict.fromkeys(candidates))

        def choose(visit: Visit) -> Scored:
            scored = zip(distinct, visit.scores(distinct).tolist(), strict=True)
            return sorted(scored, key=lambda pair: -pair[1])  # Ties keep the caller's order.

        return self._answer(user, viewed, lang, choose)

    def similar(self, item: str, exclude: Sequence[str], k: int, lang: str | None) -> Ranking:
        _check_length("exclude", exclude, MAX_EXCLUDED)
        check_count("k", k, 1, MAX_K)

        def choose(visit: Visit) -> Scored:
            return _best(visit, visit.catalogue_scores(exclude), k)

        return self._answer(None, [item], lang, choose, "similar")

    def _answer(
        self,
        user: str | None,
        viewed: Sequence[str],
        lang: str | None,
        choose: Callable[[Visit], Scored],
        purpose: Purpose = "recommend",
    ) -> Ranking:
        """Start again if another model goes live meanwhile."""
        _check_length("items", viewed, MAX_VIEWED)
        while True:
            visitor = self._cache.lookup([] if user is None else [user], viewed)
            model = visitor.model
            if (index := self._live.current(model)) is None:
                continue
            visit = Visit.of(self._store, self._cache, index, purpose, user, viewed, visitor)
            scored = choose(visit)
            ids = [item for item, _ in scored]
            chosen = self._cache.lookup(items=ids)
            if chosen.model.version != model.version:
                continue

            shopper, screen = visit.shopper, self._screens.current(model)
            ratings = model.predict_many([shopper.profile] * len(ids), chosen.items).tolist()
            picks = visit.candidates(ids, chosen.items)
            grounds, alike = Grounds(shopper, visit.ranker), purpose == "similar"
            reasons = self._reasons.for_list(
                grounds, picks, ratings, chosen, screen, lang, similar=alike
            )
            found = zip(
                scored, ratings, because(shopper, picks, screen, lang), reasons, strict=True
            )
            items = tuple(Pick(*pair, rating, words, why) for pair, rating, words, why in found)
            return Ranking(items, model.version, personal=shopper.interests is not None)

    def _best_unowned(self, visit: Visit, scores: Array, k: int) -> Scored:
        """Ask the store about the best items only, so a long history costs no more."""
        found: Scored = []
        asked = 0
        while len(found) < k and asked < MAX_SEARCHED:
            depth = min(4 * max(asked, k), MAX_SEARCHED)
            further = _best(visit, scores, depth)[asked:]
            if not further:
                break
            owned = visit.owned([item for item, _ in further])
            found += [(item, score) for item, score in further if item not in owned]
            asked = depth
        return found[:k]


def _best(visit: Visit, scores: Array, k: int) -> Scored:
    rows = best(scores, visit.columns.fingerprints, k)
    named = zip([visit.index.ids[row] for row in rows], scores[rows].tolist(), strict=True)
    return [(item, score) for item, score in named if item]  # One deleted just now has no name.


def _check_length(field: str, ids: Sequence[str], limit: int) -> None:
    if len(ids) > limit:
        raise InvalidInputError(field, f"has {len(ids):,} ids; the limit is {limit:,}")
