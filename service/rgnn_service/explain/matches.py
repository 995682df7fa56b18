"""An item's screened keywords and aspects, ready to be matched with any user."""

from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from rgnn.model.profile import Profile
from rgnn.model.runtime import Model
from rgnn_service.explain.aspect_quotes import AspectQuotes, Reader, Stance
from rgnn_service.explain.effects import Effects
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.quotes import Quoter
from rgnn_service.explain.results import Keyword, Match
from rgnn_service.explain.terms import (
    Term,
    is_harmless,
    is_printable,
    keywords,
    screened_keywords,
    terms,
)
from rgnn_service.opinions.evidence import by_head
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import COMPLAINT, PRAISE, TONES
from rgnn_service.screening import Screen

_NOTICEABLE = 0.01  # This share of the scale is 0.04 stars on 1-5.


@dataclass(frozen=True, slots=True)
class _PlainQuotes:
    """A model that knows no aspects matches keywords, whose tone is that of their ratings."""

    words: list[Keyword]

    def __call__(self, wanted: list[Stance], _: Reader) -> list[Quote | None]:
        found = ((self.words[n], TONES[tone]) for n, tone in wanted)
        return [word.quote if word.tone == tone else None for word, tone in found]


@dataclass(frozen=True, slots=True)
class ItemWords:
    keywords: tuple[Keyword, ...]
    candidates: list[str]
    effects: Effects  # It has a row for each candidate.
    quotes: AspectQuotes | _PlainQuotes

    @classmethod
    def of(cls, mentions: Mentions, screen: Screen, k: int, lang: str | None) -> Self:
        screened, aspects = (
            screened_keywords(mentions, screen, lang, k),
            mentions.model.opinion_reader.aspects,
        )
        if aspects:
            first = tuple(word for _, word in islice(screened, k))
            found = _aspects(mentions, screen, lang)
            numbers = [number for _, number in found]
            effects = Effects.of(mentions, [term for term, _ in found])
            quotes = AspectQuotes(mentions, numbers, lang)
            return cls(first, [aspects[number].name for number in numbers], effects, quotes)
        every = list(screened)
        plain = [(term, word) for term, word in every if is_printable(term, word, mentions, screen)]
        effects, words = Effects.of(mentions, [term for term, _ in plain]), [w for _, w in plain]
        first = tuple(word for _, word in every[:k])
        return cls(first, [word.word for word in words], effects, _PlainQuotes(words))

    def match(
        self, model: Model, user: Profile, item: Profile, unclipped: float, k: int, read: Reader
    ) -> tuple[tuple[Match, ...], float, bool]:
        """The k strongest matches, the whole text's effect, and whether any is noticeable."""
        scale, shifts = model.scale, self.effects.on(user, item)
        best = np.argsort(-np.abs(shifts[:-1]), kind="stable")[:k].tolist()
        rating, shift = scale.clip(unclipped), shifts.tolist()
        *effects, whole = (rating - scale.clip(unclipped - shift[n]) for n in (*best, -1))
        quotes = self.quotes([(n, PRAISE if shift[n] >= 0 else COMPLAINT) for n in best], read)
        matches = list(map(Match, [self.candidates[n] for n in best], effects, quotes))
        matches.sort(key=lambda match: -abs(match.effect))  # The scale's end may have cut some.
        strongest = max(map(abs, (whole, *effects)))
        return tuple(matches), whole, strongest >= _NOTICEABLE * (scale.high - scale.low)


def _aspects(mentions: Mentions, screen: Screen, lang: str | None) -> list[tuple[Term, int]]:
    """The terms that head an aspect, and that `screened_keywords` would keep, each with it."""
    aspects, said = mentions.model.opinion_reader.aspects, mentions.reviews.packed.remarks.rows
    heads = by_head(aspects, np.bincount(said["aspect"], said["mentions"]))

    def is_kept(term: Term, name: str, own_lang: str) -> bool:
        if not screen.allows_word(name, own_lang):
            return False
        if is_harmless(term, mentions.window.encoding.words[term.node], mentions, screen):
            return True
        return bool(keywords([term], mentions, Quoter(mentions, screen, lang))[0].quote)

    found = ((term, heads[term.key]) for term in terms(mentions) if term.key in heads)
    return [(term, n) for term, n in found if is_kept(term, aspects[n].name, aspects[n].lang)]
