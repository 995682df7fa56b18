"""The grounds on which a pick may be recommended, as serving and evaluation both choose them.

A signal's *lift* is how much more it adds to a pick's score than to that of an unknown item.
Each kind of ground stands for some signals, and is given only where they lifted the pick.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.bundle import Bundle
from rgnn.model.profile import Praise, Profile
from rgnn.ranking.approval import Standings, approval, is_liked
from rgnn.ranking.items import BRAND, CATEGORY, GENERAL, Described
from rgnn.ranking.scoring import Purpose
from rgnn.ranking.shopper import SEVERAL, Shopper
from rgnn.ranking.signals import SIGNALS, Ranker

SearchKind = Literal["mentioned", "catalogue", "title"]
Kind = Literal[
    "again",
    "aspect",
    "linked",
    "alike",
    "brand",
    "category",
    "bought_with",
    "praised",
    "well_rated",
    "popular",
    "bestseller",
    "rating",
    "unreviewed",
    SearchKind,
]

PERSONAL = "again", "aspect", "linked", "alike", "brand", "category"

POPULAR = "ranking.popular"
"""In a bundle: the buyers that make a bestseller, and the recent approval that makes it popular."""

_LEAST_LIFT = 0.1  # Scores are log-odds, so this raises the odds by a tenth.
_ASPECTS_A_KIND = 4
_PAGE = 10


class Candidate(NamedTuple):
    item: str
    profile: Profile
    product: int
    mean_rating: float
    buyers: int  # of its whole product
    described: Described  # of this one item


class Ground(NamedTuple):
    kind: Kind
    praise: Praise | None = None
    source: int | None = None  # the place among the shopper's items of the one that it cites


Weighed = list[tuple[float, Ground]]


class Grounds:
    """The grounds for one shopper's picks."""

    def __init__(self, shopper: Shopper, ranker: Ranker, purpose: Purpose = "recommend") -> None:
        self.shopper, self.purpose, self._ranker = shopper, purpose, ranker
        bundle, nothing = shopper.model.bundle, np.zeros(1)
        unknown = Standings.of(bundle.manifest).signals(*[nothing] * 5)[0]
        weights = ranker.personal[:GENERAL] if shopper.interests else ranker.general
        self._unknown = np.pad(unknown * weights, (0, len(SIGNALS) - GENERAL))
        self._bestseller, self._popular = _thresholds(bundle)

    def lifts(self, picks: Sequence[Candidate]) -> Array:
        """[picks, SIGNALS]"""
        columns = zip(*(pick.described for pick in picks), strict=True)
        items = Described(*map(np.concatenate, columns))
        products = np.array([pick.product for pick in picks], np.uint64)
        parts = self._ranker.parts(items, products, self.shopper.interests)
        return np.asarray(parts - self._unknown)

    def of(
        self, pick: Candidate, lifts: Array, praised: Sequence[Praise], predicted: float
    ) -> list[Ground]:
        """Every true one: the shopper's aspects, then their items, then the general ones.

        `praised` holds those of the pick's aspects that may be named.
        """
        shopper, reviews = self.shopper, pick.profile.reviews
        fact = [Ground("rating" if reviews else "unreviewed")]
        would_dislike = reviews and approval(predicted, shopper.model.scale) < 0
        if pick.described.disliked[0] or would_dislike or shopper.dislikes(pick.item):
            return fact

        lift = dict(zip(SIGNALS, lifts.tolist(), strict=True))
        # A burst is part of the item's counts and praise, so they must not speak for it.
        praised = [] if pick.profile.doubt else well_founded(praised, reviews)
        if self.purpose == "recommend":
            personal = self._personal(pick, lift, praised)
        elif self.purpose == "similar":
            personal = [*self._alike(pick, praised), *self._shelved(pick, CATEGORY)]
        elif pick.product in shopper.together:
            return [Ground("bought_with", source=0)]
        else:
            personal = self._linked(pick)
        return [*personal, *_by_lift(self._general(pick, lift, praised))] or fact

    def _personal(
        self, pick: Candidate, lift: dict[str, float], praised: Sequence[Praise]
    ) -> list[Ground]:
        if pick.product in self.shopper.again:
            return [Ground("again")]
        by_words = lift["topic"] + lift["taste"]
        cared_for = self.shopper.cared_for(praised) if by_words > _LEAST_LIFT else []
        by_aspect = [Ground("aspect", found) for found in cared_for[:_ASPECTS_A_KIND]]

        by_item: Weighed = []
        if min(by_words, lift["topic"]) > _LEAST_LIFT:
            by_item += ((by_words, ground) for ground in self._alike(pick, praised))
        # Links and audiences both come from what the same people chose.
        if lift["links"] > 0 and (by_people := lift["links"] + lift["audience"]) > _LEAST_LIFT:
            by_item += ((by_people, ground) for ground in self._linked(pick))
        for name, shelf in (("brand", BRAND), ("category", CATEGORY)):
            if lift[name] > _LEAST_LIFT:
                by_item += ((lift[name], ground) for ground in self._shelved(pick, shelf))
        return [*by_aspect, *_by_lift(by_item)]

    def _general(
        self, pick: Candidate, lift: dict[str, float], praised: Sequence[Praise]
    ) -> Weighed:
        approved, recent = pick.described.signals[0, :2].tolist()
        scale, reviews, found = self.shopper.model.scale, pick.profile.reviews, Weighed()
        is_ranked = self.purpose != "similar"  # Approval has no weight there.
        if approved > 0 and approval(pick.mean_rating, scale) > 0:
            found += ((lift["approval"], Ground("praised", p)) for p in praised[:_ASPECTS_A_KIND])
        if reviews >= SEVERAL and is_liked(pick.mean_rating, scale) and not pick.profile.doubt:
            # Where quality did not lift it, a good mean is still a fact that varies a list.
            kind: Kind = "well_rated" if is_ranked and lift["quality"] > 0 else "rating"
            found.append((lift["quality"], Ground(kind)))
        if is_ranked and reviews + pick.buyers >= SEVERAL:
            if lift["recent_approval"] > _LEAST_LIFT and recent >= math.log1p(self._popular):
                found.append((lift["recent_approval"], Ground("popular")))
            if lift["approval"] > _LEAST_LIFT and pick.buyers >= self._bestseller:
                found.append((lift["approval"], Ground("bestseller")))
        return found

    def _alike(self, pick: Candidate, praised: Sequence[Praise]) -> list[Ground]:
        source = self.shopper.nearest(pick.product, pick.described.topics[0])
        if source is None:
            return []
        theirs = self.shopper.praised_in(source)
        shared = [found for found in praised if found.aspect in theirs][:_ASPECTS_A_KIND]
        return [Ground("alike", found, source) for found in (*shared, None)]

    def _linked(self, pick: Candidate) -> list[Ground]:
        source = self.shopper.link_source(pick.product)
        # Its fans may have been deleted since the training.
        is_still_chosen = pick.profile.reviews + pick.buyers >= SEVERAL
        return [Ground("linked", source=source)] if source is not None and is_still_chosen else []

    def _shelved(self, pick: Candidate, shelf: int) -> list[Ground]:
        source = self.shopper.shelved_with(pick.product, shelf, pick.described.shelves[0, shelf])
        kind: Kind = "brand" if shelf == BRAND else "category"
        return [] if source is None else [Ground(kind, source=source)]


def _thresholds(bundle: Bundle) -> tuple[float, float]:
    """A model of format 1 has none, and calls nothing popular."""
    bestseller, popular = bundle.arrays.get(POPULAR, (math.inf, math.inf))
    return float(bestseller), float(popular)


def well_founded(praised: Iterable[Praise], reviews: int) -> list[Praise]:
    """Those that a tenth of an item's reviewers praise; two are needed, and five are enough."""
    least = min(max(reviews / 10, 2), 5)
    return [found for found in praised if found.praise >= least]


def varied(choices: Iterable[Sequence[Ground]]) -> Iterator[Ground]:
    """One ground for each pick of a list: its first that the picks just before have not worn out.

    A pick's ground depends only on the picks above it, so a longer list starts as a shorter does.
    """
    recent: deque[object] = deque()
    uses: Counter[object] = Counter()

    def wear(ground: Ground) -> int:
        theme = _theme(ground)
        is_previous = bool(recent) and recent[-1] == theme
        return uses[theme] if ground.praise else (uses[theme] + is_previous) // 2

    for grounds in choices:
        ground = min(grounds, key=wear)
        recent.append(_theme(ground))
        uses[recent[-1]] += 1
        if len(recent) == _PAGE:
            uses[recent.popleft()] -= 1
        yield ground


def _theme(ground: Ground) -> object:
    return ground.praise.aspect if ground.praise else ground.kind


def _by_lift(found: Weighed) -> list[Ground]:
    return [ground for _, ground in sorted(found, key=itemgetter(0), reverse=True)]
