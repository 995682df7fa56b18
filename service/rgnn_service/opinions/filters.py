"""Which reviews a page lists, and where each of them says what was asked for."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

import numpy as np

from rgnn.errors import InvalidInputError
from rgnn.opinions.opinions import Opinions
from rgnn.review import MAX_ID_LENGTH, Review, check_day, check_text
from rgnn.text.analysis import Analysis
from rgnn.text.masking import without_masks
from rgnn.text.sentences import Passage
from rgnn.text.words import NEGATOR, Lexicon, Role, Word, segments
from rgnn_service.insights.days import NO_DAY, day_number, number_of
from rgnn_service.opinions.evidence import Evidence
from rgnn_service.opinions.results import TONES, OpinionTone
from rgnn_service.screening import Screen

MAX_SOUGHT_LENGTH = 200

Place = tuple[Passage, int, int]

_PLACES_A_WORD = 10  # This bounds the screen's work for a review that repeats itself.


class Filter(NamedTuple):
    aspect: str | None = None
    tone: OpinionTone | None = None
    lang: str | None = None
    word: str | None = None
    quote: str | None = None
    since: date | None = None
    until: date | None = None

    def check(self) -> None:
        check_text("aspect", self.aspect or "", MAX_ID_LENGTH)
        check_text("word", self.word or "", MAX_SOUGHT_LENGTH)
        check_text("quote", self.quote or "", MAX_SOUGHT_LENGTH)
        check_day("since", self.since)
        if self.tone and self.tone not in TONES.values():
            raise InvalidInputError("tone", "must be praise or complaint")
        if self.word and self.quote:
            raise InvalidInputError("word", "cannot go with quote; give one of them")

    def is_too_old(self, review: Review) -> bool:
        """A review without a date comes before any day, as it does in insights."""
        day = day_number(review.written)
        return bool(self.since and (day == NO_DAY or day < number_of(self.since)))

    def is_too_new(self, review: Review) -> bool:
        return bool(self.until and day_number(review.written) > number_of(self.until))

    def votes(self, evidence: Evidence) -> Opinions:
        votes, name = evidence.votes, (self.aspect or "").casefold()
        kept = [
            (not name or evidence.aspects[aspect].name.casefold() == name)
            and (not self.tone or TONES[tone] == self.tone)
            for aspect, tone in zip(votes.aspect.tolist(), votes.tone.tolist(), strict=True)
        ]
        return votes.take(np.flatnonzero(kept))

    def passing(self, evidence: Evidence, screen: Screen | None) -> list[int]:
        found: Sequence[int] = range(len(evidence.reviews))
        if self.aspect or self.tone:
            found = np.unique(self.votes(evidence).review).tolist()
        found = [n for n in found if self.lang in (None, evidence.analyses[n].lang)]
        found = [n for n in found if not self.is_too_old(evidence.reviews[n])]
        found = [n for n in found if not self.is_too_new(evidence.reviews[n])]
        if self.word or self.quote:
            return [n for n in found if self.places(evidence, n, screen)]
        return found

    def places(self, evidence: Evidence, n: int, screen: Screen | None) -> list[Place]:
        """Where review n holds the quote or the words. It has none unless it holds every word.

        Withheld sentences are not searched, or a shopper could guess what they say.
        """
        review, analysis = evidence.reviews[n], evidence.analyses[n]

        def is_shown(place: Place) -> bool:
            passage, start, end = place
            sentence = without_masks(passage.text[slice(*passage.sentence(start, end))])
            return not screen or screen.allows_quote(review, sentence, analysis.lang)

        if self.quote:
            return list(filter(is_shown, _quoted(analysis, self.quote)))
        sought = _keywords(self.word or "", evidence.model.analyser.lexicon(analysis.lang))
        uses = [list(filter(is_shown, _uses(analysis, *word))) for word in sought]
        return [place for own in uses for place in own] if all(uses) else []


def _quoted(analysis: Analysis, quote: str) -> Iterator[Place]:
    words = quote.strip("… ")
    for passage in (analysis.title, analysis.text) if words else ():
        if (start := passage.text.find(words)) >= 0:
            yield passage, start, start + len(words)


def _keywords(text: str, lexicon: Lexicon) -> Iterator[tuple[set[int], bool]]:
    """Each keyword's keys, and whether a negator stands before it."""
    negated = False
    for segment in segments(text):
        word = lexicon[segment]
        if isinstance(word, Word) and not word.key & NEGATOR:
            # A German noun has another lemma once it has lost its capital.
            forms = word, lexicon[segment.capitalize()]
            yield {form.key for form in forms if isinstance(form, Word)}, negated
        if word not in (Role.SPACE, Role.STOP_WORD):
            negated = isinstance(word, Word) and bool(word.key & NEGATOR)


def _uses(analysis: Analysis, keys: set[int], negated: bool) -> Iterator[Place]:
    found = (k for k, word in enumerate(analysis.words) if word.key in keys)
    found = (k for k in found if analysis.negated[k] or not negated)
    return map(analysis.place, islice(found, _PLACES_A_WORD))
