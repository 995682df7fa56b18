"""All of an item's keywords, ready to be matched with any user."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rgnn.arrays import Array
from rgnn.model.profile import Profile
from rgnn.model.runtime import Model
from rgnn_service.explain.effects import Effects
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.quotes import Quoter
from rgnn_service.explain.results import Keyword, Match
from rgnn_service.explain.terms import keyword, terms

_NOTICEABLE = 0.01  # This share of the scale is 0.04 stars on 1-5.


@dataclass(frozen=True, slots=True)
class ItemWords:
    keywords: tuple[Keyword, ...]
    effects: Effects
    telling: Array  # the places of the keywords that are no filler

    @classmethod
    def of(cls, mentions: Mentions, lang: str | None) -> Self:
        found, quoter = terms(mentions), Quoter(mentions, lang)
        keywords = tuple(keyword(term, mentions, quoter) for term in found)
        telling = np.flatnonzero([not term.is_mostly(mentions.filler) for term in found])
        return cls(keywords, Effects.of(mentions, found), telling)

    def match(
        self, model: Model, user: Profile, item: Profile, unclipped: float, k: int
    ) -> tuple[tuple[Match, ...], float, bool]:
        """The k strongest matches, the whole text's effect, and whether any is noticeable."""
        scale, shifts = model.scale, self.effects.on(user, item)
        best = self.telling[np.argsort(-np.abs(shifts[self.telling]), kind="stable")[:k]].tolist()
        rating, shift = scale.clip(unclipped), shifts.tolist()
        *effects, whole = (rating - scale.clip(unclipped - shift[n]) for n in (*best, -1))
        matches = [
            Match(self.keywords[n].word, effect, self.keywords[n].quote)
            for n, effect in zip(best, effects, strict=True)
        ]
        matches.sort(key=lambda match: -abs(match.effect))  # The scale's end may have cut some.
        strongest = max(map(abs, (whole, *effects)))
        return tuple(matches), whole, strongest >= _NOTICEABLE * (scale.high - scale.low)
