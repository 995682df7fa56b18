"""Whoever a list is for: their items, and the aspects that they write about."""

import math
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Learned, Praise, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.approval import approval, is_liked
from rgnn.ranking.history import History, Relation
from rgnn.ranking.items import Described
from rgnn.ranking.learned import FANS, LINKED, STRENGTHS, TOGETHER, pasts
from rgnn.ranking.signals import Interests

SEVERAL = 3
"""Fewer people than this are not "people": a link through them would show what they bought."""

_LEAST_LIKENESS = 0.5  # About one pair of items in twenty has topics with this cosine.
# Counts alone name what everybody mentions. PGP was taught what sets a user apart.
_PGP_WEIGHT, _PGP_RANGE = 0.05, 6.0
_OFTEN = 0.3  # A user often writes of an aspect that this share of their reviews mention.


class OwnItems(NamedTuple):
    """The items of a shopper's history. Each field has one entry for each."""

    ids: Sequence[str]
    history: History
    products: Array
    described: Described
    learned: Sequence[Learned | None]


class Shopper:
    """It keeps little of their items, so that many shoppers can be cached."""

    def __init__(
        self,
        model: Model,
        profile: Profile,
        own: OwnItems,
        given: Sequence[Profile] = (),
        reviewed_earlier: Container[str] = (),
    ) -> None:
        """`given` has the profiles of the first items, which the request names as viewed.

        `reviewed_earlier` holds the items whose reviews are too old to be in the history.
        """
        self.model, self.profile = model, profile
        self.items, self.history, self.products, self.described, learned = own
        self._concerns = {concern.aspect: concern for concern in profile.concerns}
        scores = [score for *_, score in self._concerns.values() if not math.isnan(score)]
        self._least_score = max(scores, default=0.0) - _PGP_RANGE
        self._praised = [{found.aspect for found in item.praised} for item in given]

        reviewed = own.history.relations == Relation.REVIEW
        stars = zip(own.ids, own.history.ratings.tolist(), reviewed, strict=True)
        rated = {item: rating for item, rating, is_rated in stars if is_rated}
        self._disliked = {item for item, stars in rated.items() if approval(stars, model.scale) < 0}
        citable = np.array(
            [
                is_liked(rated[i], model.scale) if i in rated else i not in reviewed_earlier
                for i in own.ids
            ],
            bool,
        )
        # People often buy a variant and review its parent.
        citable &= reviewed | ~np.isin(own.products, own.products[~citable])
        self._citable = np.flatnonzero(citable)

        rates = pasts(learned)["again"] * own.history.owned * citable
        self.again = {int(own.products[k]): float(rates[k]) for k in np.flatnonzero(rates)}
        """Their products that people buy again, each with the share of buyers who do."""
        self.together = _together(learned[: len(given)])
        """The products that several people ordered with a given one, each with how many did."""

        self.interests = None
        self._link_sources = np.empty(0, np.int16)
        if own.ids:
            weights = own.history.attention(model.scale)
            self.interests = Interests.of(weights, own.described, learned, profile.topic)
            self._link_sources = _sources(self.interests.linked, self._citable, weights, learned)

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
        """The praised aspects of one of their items. Only those of a given item are known."""
        return self._praised[place] if place < len(self._praised) else ()

    def nearest(self, product: int, topic: Array) -> int | None:
        """The place of the citable item that is most like this other product, if any is."""
        others = self._citable[self.products[self._citable] != product]
        likeness = self.described.topics[others] @ topic
        is_near = likeness.max(initial=0) >= _LEAST_LIKENESS
        return int(others[likeness.argmax()]) if is_near else None

    def shelved_with(self, product: int, shelf: int, code: int) -> int | None:
        """The place of the newest citable item of this other product's brand or category."""
        others = self._citable[self.products[self._citable] != product]
        found = others[self.described.shelves[others, shelf] == code]
        return int(found[0]) if code and len(found) else None

    def shows_link(self, products: Array) -> Array:
        """Whether each is linked in a way that may show. Reviews are public, and events are not."""
        assert self.interests is not None
        places = self.interests.places(products)
        if self.model.bundle.manifest.events:
            places = np.append(self._link_sources, -1)[places]
        return np.asarray(places >= 0)

    def link_source(self, product: int) -> int | None:
        """The place of the citable item whose fans most chose this product, if several did."""
        link = self.interests.places(np.array([product], np.uint64))[0] if self.interests else -1
        return None if link < 0 or self._link_sources[link] < 0 else int(self._link_sources[link])


def _together(learned: Sequence[Learned | None]) -> dict[int, int]:
    return {
        product: people
        for own in learned
        if own and TOGETHER in own
        for product, people in zip(own[LINKED].tolist(), own[TOGETHER].tolist(), strict=True)
        if people >= SEVERAL
    }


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
