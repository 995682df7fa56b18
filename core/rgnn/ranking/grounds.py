"""The grounds on which a pick may be recommended, as serving and evaluation both choose them.

A signal's *lift* is how much more it adds to a pick's score than to that of an unreviewed item.
Each kind of ground stands for some signals, and is given only where they lifted the pick.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Praise, Profile
from rgnn.ranking.approval import RECENT_SHARE, Standings, approval, is_liked
from rgnn.ranking.shopper import SEVERAL, Shopper
from rgnn.ranking.signals import GENERAL, SIGNALS, Ranker, fingerprint

Kind = Literal[
    "aspect", "linked", "alike", "praised", "well_rated", "popular", "rating", "unreviewed"
]

PERSONAL = "aspect", "linked", "alike"

_LEAST_LIFT = 0.1  # Scores are log-odds, so this raises the odds by a tenth.
_ASPECTS_A_KIND = 4
_POPULAR = 2.0  # times the recent approval of the average item
_PAGE = 10


class Candidate(NamedTuple):
    item: str
    profile: Profile
    mean_rating: float
    described: Array  # its row of `describe_items`


class Ground(NamedTuple):
    kind: Kind
    praise: Praise | None = None
    source: int | None = None  # the place among the shopper's items of the one that it cites


class Grounds:
    """The grounds for one shopper's picks."""

    def __init__(self, shopper: Shopper, ranker: Ranker) -> None:
        self.shopper, manifest = shopper, shopper.model.bundle.manifest
        topics = len(shopper.profile.topic)
        if shopper.interests:
            self._weights = shopper.interests.basis() * ranker.personal[:-1]
        else:
            self._weights = np.eye(GENERAL + topics, len(SIGNALS) - 1)
            self._weights *= np.pad(ranker.general, (0, len(SIGNALS) - 1 - GENERAL))
        self._link_weight = float(ranker.personal[-1])
        nothing = np.zeros(1)
        unreviewed = Standings.of(manifest).signals(nothing, nothing, nothing)
        self._unreviewed = unreviewed[0] @ self._weights[:GENERAL]

        usual = RECENT_SHARE * manifest.reviews / max(manifest.items, 1)
        usual *= approval(manifest.mean_rating, manifest.scale)
        is_dated = manifest.by_time
        self._popular = math.log1p(max(_POPULAR * usual, SEVERAL)) if is_dated else math.inf

    def lifts(self, pick: Candidate) -> list[float]:
        """In the order of SIGNALS, for a pick that is not disliked."""
        links = self._link_weight * self.shopper.link_strength(fingerprint(pick.item))
        return [*(pick.described @ self._weights - self._unreviewed).tolist(), links]

    def of(self, pick: Candidate, praised: Sequence[Praise], predicted: float) -> list[Ground]:
        """Every true one: the shopper's aspects, then their items, then the general ones.

        `praised` holds those of the pick's aspects that may be named.
        """
        shopper, scale, reviews = self.shopper, self.shopper.model.scale, pick.profile.reviews
        if not reviews:
            return [Ground("unreviewed")]
        approved, recent = pick.described[:2].tolist()
        if approved < 0 or approval(predicted, scale) < 0 or shopper.dislikes(pick.item):
            return [Ground("rating")]

        by_approval, by_trend, by_quality, by_topic, by_taste, by_links = self.lifts(pick)
        by_words = by_topic + by_taste
        praised = well_founded(praised, reviews)

        cared_for = shopper.cared_for(praised) if by_words > _LEAST_LIFT else []
        by_aspect = [Ground("aspect", found) for found in cared_for[:_ASPECTS_A_KIND]]

        by_item: list[tuple[float, Ground]] = []
        if min(by_words, by_topic) > _LEAST_LIFT:
            by_item += ((by_words, ground) for ground in self._alike(pick, praised))
        if by_links > _LEAST_LIFT and reviews >= SEVERAL:  # Its fans may have been deleted since.
            source = shopper.link_source(fingerprint(pick.item))
            by_item += [] if source is None else [(by_links, Ground("linked", source=source))]

        general: list[tuple[float, Ground]] = []
        if approved > 0:
            general += ((by_approval, Ground("praised", p)) for p in praised[:_ASPECTS_A_KIND])
        if reviews >= SEVERAL and is_liked(pick.mean_rating, scale):
            # Where quality did not lift it, a good mean is still a fact that varies a list.
            general.append((by_quality, Ground("well_rated" if by_quality > 0 else "rating")))
        if by_trend > _LEAST_LIFT and recent >= self._popular:
            general.append((by_trend, Ground("popular")))
        return [*by_aspect, *_by_lift(by_item), *_by_lift(general)] or [Ground("rating")]

    def _alike(self, pick: Candidate, praised: Sequence[Praise]) -> Iterator[Ground]:
        source = self.shopper.nearest(pick.item, pick.described[GENERAL:])
        if source is not None:
            theirs = self.shopper.praised_in(source)
            shared = [found for found in praised if found.aspect in theirs][:_ASPECTS_A_KIND]
            yield from (Ground("alike", found, source) for found in (*shared, None))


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


def _by_lift(found: list[tuple[float, Ground]]) -> list[Ground]:
    return [ground for _, ground in sorted(found, key=itemgetter(0), reverse=True)]
