"""Whoever a list is for: their items, and the aspects that they write about."""

import math
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Learned, Praise, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.approval import approval, is_liked
from rgnn.ranking.signals import FANS, LINKED, STRENGTHS, Interests, attention

SEVERAL = 3
"""Fewer people than this are not "people": a link through them would show what they bought."""

_LEAST_LIKENESS = 0.5  # About one pair of items in twenty has topics with this cosine.
# Counts alone name what everybody mentions. PGP was taught what sets a user apart.
_PGP_WEIGHT, _PGP_RANGE = 0.05, 6.0
_OFTEN = 0.3  # It is a share of a user's reviews.


class OwnItems(NamedTuple):
    """The items that a shopper viewed, then those of their newest reviews."""

    ids: Sequence[str]
    topics: Array  # [items, topics]
    learned: Sequence[Learned | None]
    ratings: Array  # [reviewed items]
    viewed: Sequence[Profile] = ()  # [viewed items]
    reviewed_earlier: Container[str] = ()  # the viewed items whose reviews are too old to be here


class Shopper:
    """It keeps little of their items, so that many shoppers can be cached."""

    def __init__(self, model: Model, profile: Profile, own: OwnItems) -> None:
        self.model, self.profile = model, profile
        self.items, self.viewed = own.ids, len(own.viewed)
        self._concerns = {concern.aspect: concern for concern in profile.concerns}
        scores = [score for *_, score in self._concerns.values() if not math.isnan(score)]
        self._least_score = max(scores, default=0.0) - _PGP_RANGE
        self._praised = [{found.aspect for found in item.praised} for item in own.viewed]

        rated = dict(zip(own.ids[self.viewed :], own.ratings.tolist(), strict=True))
        self._disliked = {item for item, stars in rated.items() if approval(stars, model.scale) < 0}
        citable = [
            is_liked(rated[item], model.scale)
            if item in rated
            else item not in own.reviewed_earlier
            for item in own.ids
        ]
        self._citable = np.flatnonzero(citable)
        self._topics = own.topics[self._citable]

        self.interests = None
        self._link_sources = np.empty(0, np.int16)
        if own.ids:
            weights = attention(own.ratings, model.scale, self.viewed)
            self.interests = Interests.of(weights, own.topics, own.learned, profile.topic)
            self._link_sources = _sources(
                self.interests.linked, self._citable, weights, own.learned
            )

    def dislikes(self, item: str) -> bool:
        return item in self._disliked

    def mentions(self, aspect: int) -> int:
        """How many of their reviews mention an aspect that they care for."""
        return self._concerns[aspect].reviews

    def writes_often_of(self, aspect: int) -> bool:
        read = min(self.profile.reviews, self.model.window)
        return self.mentions(aspect) >= max(SEVERAL, _OFTEN * read)

    def cared_for(self, praised: Sequence[Praise], pgp_weight: float = _PGP_WEIGHT) -> list[Praise]:
        """Those that they have written about, the one that matters most to them first."""

        def appeal(found: Praise) -> float:
            _, reviews, score = self._concerns[found.aspect]
            counts = math.log(reviews * math.sqrt(found.praise + found.complaints))
            # NaN is never the greater, so a word that the graph left out gets the least.
            return counts + pgp_weight * max(self._least_score, score)

        return sorted((p for p in praised if p.aspect in self._concerns), key=appeal, reverse=True)

    def praised_in(self, place: int) -> Collection[int]:
        """The praised aspects of one of their items. Only those of a viewed item are known."""
        return self._praised[place] if place < self.viewed else ()

    def nearest(self, item: str, topic: Array) -> int | None:
        """The place of the liked or viewed item that is most like this other one, if any is."""
        if not len(self._citable):
            return None
        likeness = self._topics @ topic
        place = int(self._citable[best := likeness.argmax()])
        return place if likeness[best] >= _LEAST_LIKENESS and self.items[place] != item else None

    def link_strength(self, fingerprint: int) -> float:
        link = self._link(fingerprint)
        return float(self.interests.strengths[link]) if self.interests and link >= 0 else 0.0

    def link_source(self, fingerprint: int) -> int | None:
        """The place of the liked or viewed item whose fans most chose this one, if several did."""
        link = self._link(fingerprint)
        return (
            int(self._link_sources[link]) if link >= 0 and self._link_sources[link] >= 0 else None
        )

    def _link(self, fingerprint: int) -> int:
        if not self.interests:
            return -1
        linked = self.interests.linked
        link = int(linked.searchsorted(np.uint64(fingerprint)))
        return link if link < len(linked) and linked[link] == fingerprint else -1


def _sources(
    linked: Array, citable: Array, weights: Array, learned: Sequence[Learned | None]
) -> Array:
    """[linked]: the citable item with the strongest link that several people made, or -1."""
    sources = np.full(len(linked), -1, np.int16)
    theirs = [(k, own) for k in citable.tolist() if (own := learned[k]) and FANS in own]
    if theirs:
        targets, strengths, fans = (
            np.concatenate([own[name] for _, own in theirs]) for name in (LINKED, STRENGTHS, FANS)
        )
        source = np.repeat([k for k, _ in theirs], [len(own[FANS]) for _, own in theirs])
        rows = np.flatnonzero(fans >= SEVERAL)
        link = linked.searchsorted(targets[rows]).clip(max=len(linked) - 1)
        counts = linked[link] == targets[rows]
        rows, link = rows[counts], link[counts]
        pulls, strongest = strengths[rows] * weights[source[rows]], np.zeros(len(linked))
        np.maximum.at(strongest, link, pulls)
        wins = pulls == strongest[link]
        sources[link[wins]] = source[rows[wins]]
    return sources
