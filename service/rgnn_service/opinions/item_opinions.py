"""An item's aspects, praise, complaints and summary, all from one tally."""

from dataclasses import dataclass
from itertools import islice
from typing import Self

from rgnn.opinions.tally import Tally, verdict
from rgnn_service.opinions.descriptions import descriptions
from rgnn_service.opinions.evidence import Evidence, OpinionQuoter
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import (
    COMPLAINT,
    PRAISE,
    AspectSummary,
    Description,
    Opinion,
    Stance,
)
from rgnn_service.opinions.summary import summarise
from rgnn_service.screening import Screen

_WORDS_A_STANCE = 3
_MAX_LABEL_WORDS = 3


@dataclass(frozen=True, slots=True)
class ItemOpinions:
    summary: str
    summary_lang: str
    aspects: tuple[AspectSummary, ...]
    praise: tuple[Opinion, ...]
    complaints: tuple[Opinion, ...]

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        screen: Screen,
        reviews: int,
        rating: float | None,
        k: int,
        lang: str | None,
    ) -> Self:
        """`reviews` and `rating` are of all the item's reviews, and not only of the evidence."""
        tally, stances = Tally.of(evidence.votes), _Stances(evidence, screen)
        judged = {n: evidence.aspects[n] for n in tally.aspect.tolist()}
        showable = {
            number
            for number, aspect in judged.items()
            if lang in (None, aspect.lang) and screen.allows_word(aspect.name, aspect.lang)
        }

        def places(tone: int) -> dict[int, Opinion]:
            ranked = (n for n in tally.aspect[tally.ranked(tone)].tolist() if n in showable)
            found = ((n, opinion) for n in ranked if (opinion := stances.opinion(n, tone)))
            return dict(islice(found, k))

        praise, complaints = places(PRAISE), places(COMPLAINT)
        summary = summarise(evidence, tally, showable, stances.quoter, reviews, rating, lang)
        named = dict.fromkeys([*summary.aspects, *praise, *complaints])
        aspects = [stances.summary(n) for n in named]
        aspects.sort(key=lambda aspect: -aspect.praise.reviews - aspect.complaints.reviews)
        lists = tuple(aspects), tuple(praise.values()), tuple(complaints.values())
        return cls(summary.text, summary.lang, *lists)


@dataclass(frozen=True, slots=True)
class _Side:
    """What is said for an aspect, or against it."""

    rows: list[int]
    words: dict[str, list[int]]
    label: str | None
    best: tuple[int, Quote] | None


class _Stances:
    def __init__(self, evidence: Evidence, screen: Screen) -> None:
        self.quoter = OpinionQuoter(evidence, screen)
        self._evidence, self._screen = evidence, screen
        self._sides: dict[tuple[int, int], _Side] = {}

    def opinion(self, number: int, tone: int) -> Opinion | None:
        aspect, side = self._evidence.aspects[number], self._side(number, tone)
        # A bare "noise" would read as a complaint in a list of praise.
        if not side.best or (aspect.is_fault and tone == PRAISE and not side.label):
            return None
        ratings = self._evidence.ratings[self._evidence.voters(number, tone)]
        word = side.label or aspect.name
        return Opinion(word, len(ratings), float(ratings.mean()), side.best[1], aspect.name)

    def summary(self, number: int) -> AspectSummary:
        aspect = self._evidence.aspects[number]
        praise, complaints = self._stance(number, PRAISE), self._stance(number, COMPLAINT)
        found = verdict(praise.reviews, complaints.reviews)
        return AspectSummary(aspect.name, aspect.lang, found, aspect.is_fault, praise, complaints)

    def _stance(self, number: int, tone: int) -> Stance:
        side, review = self._side(number, tone), self._evidence.opinions.review
        quotes = []
        if side.best:
            row, first = side.best
            second = self.quoter.best([r for r in side.rows if review[r] != review[row]])
            quotes = [first, second[1]] if second and second[1].text != first.text else [first]
        words = (Description(text, len(rows)) for text, rows in side.words.items())
        reviews = len(self._evidence.voters(number, tone))
        return Stance(reviews, tuple(islice(words, _WORDS_A_STANCE)), tuple(quotes))

    def _side(self, number: int, tone: int) -> _Side:
        if (number, tone) not in self._sides:
            self._sides[number, tone] = self._read(number, tone)
        return self._sides[number, tone]

    def _read(self, number: int, tone: int) -> _Side:
        evidence, aspect = self._evidence, self._evidence.aspects[number]
        rows, review = evidence.rows(number, tone), evidence.opinions.review
        unblocked = [r for r in rows if self._screen.allows_review(evidence.reviews[review[r]])]
        words = {
            text: theirs
            for text, theirs in descriptions(evidence, unblocked).items()
            if self._screen.allows_word(text, aspect.lang)
        }
        labels = [t for t in words if aspect.name in t and len(t.split()) <= _MAX_LABEL_WORDS]
        shared = [text for text in labels if len(words[text]) > 1]
        best = self.quoter.best(unblocked, words[shared[0]] if shared else ())
        # The label stands over the quote, so it is the quote's own, or else the commonest.
        own = [text for text in shared or labels if best and best[0] in words[text]]
        return _Side(rows, words, next(iter(own + shared), None), best)
