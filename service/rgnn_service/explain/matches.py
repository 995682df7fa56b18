"""An item's screened keywords and aspects, ready to be matched with any user."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rgnn.model.profile import Profile
from rgnn.model.runtime import Model
from rgnn_service.explain.effects import Effects
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.results import Keyword, Match
from rgnn_service.explain.terms import Term, is_printable, screened_keywords
from rgnn_service.opinions.evidence import Evidence, OpinionQuoter
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import COMPLAINT, PRAISE
from rgnn_service.screening import Screen

_NOTICEABLE = 0.01  # This share of the scale is 0.04 stars on 1-5.


class _Candidate(NamedTuple):
    word: str
    praise: Quote | None
    complaint: Quote | None


@dataclass(frozen=True, slots=True)
class ItemWords:
    keywords: tuple[Keyword, ...]
    candidates: list[_Candidate]
    effects: Effects  # It has a row for each candidate.

    @classmethod
    def of(cls, mentions: Mentions, screen: Screen, lang: str | None) -> Self:
        screened = list(screened_keywords(mentions, screen, lang))
        found = [term for term, _ in screened]
        if mentions.model.opinion_reader.aspects:
            evidence = Evidence.of_window(mentions.model, mentions.window)
            candidates = _aspects(found, evidence, screen, lang)
        else:
            candidates = {
                term.node: _plain(word)
                for term, word in screened
                if is_printable(term, word, mentions, screen)
            }
        effects = Effects.of(mentions, [term for term in found if term.node in candidates])
        return cls(tuple(word for _, word in screened), list(candidates.values()), effects)

    def match(
        self, model: Model, user: Profile, item: Profile, unclipped: float, k: int
    ) -> tuple[tuple[Match, ...], float, bool]:
        """The k strongest matches, the whole text's effect, and whether any is noticeable."""
        scale, shifts = model.scale, self.effects.on(user, item)
        best = np.argsort(-np.abs(shifts[:-1]), kind="stable")[:k].tolist()
        rating, shift = scale.clip(unclipped), shifts.tolist()
        *effects, whole = (rating - scale.clip(unclipped - shift[n]) for n in (*best, -1))
        matches = []
        for n, effect in zip(best, effects, strict=True):
            word, praise, complaint = self.candidates[n]
            matches.append(Match(word, effect, praise if shift[n] >= 0 else complaint))
        matches.sort(key=lambda match: -abs(match.effect))  # The scale's end may have cut some.
        strongest = max(map(abs, (whole, *effects)))
        return tuple(matches), whole, strongest >= _NOTICEABLE * (scale.high - scale.low)


def _aspects(
    found: list[Term], evidence: Evidence, screen: Screen, lang: str | None
) -> dict[int, _Candidate]:
    """By node, in the terms' order."""
    heads, quoter, candidates = evidence.aspects_by_head(), OpinionQuoter(evidence, screen), {}

    def quote(number: int, tone: int) -> Quote | None:
        is_wanted = lang in (None, evidence.aspects[number].lang)
        best = quoter.best(evidence.rows(number, tone)) if is_wanted else None
        return best[1] if best else None

    for term in found:
        if (number := heads.get(term.key)) is not None:
            aspect = evidence.aspects[number]
            if screen.allows_word(aspect.name, aspect.lang):
                quotes = quote(number, PRAISE), quote(number, COMPLAINT)
                candidates[term.node] = _Candidate(aspect.name, *quotes)
    return candidates


def _plain(found: Keyword) -> _Candidate:
    """A model that knows no aspects matches keywords, whose tone is that of their ratings."""
    quotes = (found.quote if found.tone == tone else None for tone in ("praise", "complaint"))
    return _Candidate(found.word, *quotes)
