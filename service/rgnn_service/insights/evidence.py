"""The reviews behind some mentions: their quotes, and the words that they have in common."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rgnn.arrays import Array
from rgnn.model.runtime import Model
from rgnn.review import UNDATED, Review
from rgnn.text.analysis import Analysis
from rgnn.text.corpus import Corpus
from rgnn.text.tokens import TokenTable
from rgnn_service.insights.days import LAST_DAY, day_number
from rgnn_service.insights.mentions import FIRST_WORD, ComplaintWords, Mentions, stamp, vote_term
from rgnn_service.insights.results import Evidence
from rgnn_service.opinions.quotes import quote_of
from rgnn_service.screening import Screen
from rgnn_service.stores import Store
from rgnn_service.stores.records import DAY, FOREVER, date_of
from rgnn_service.stores.reviews import Position

QUOTES = 2

_REVIEWS_READ = 6
_FIRST_PAGE, _LARGEST_PAGE = 4, 1_024
_WORDS_A_TOPIC = 4


@dataclass(frozen=True, slots=True)
class Remark:
    """Where a review makes a mention. A span is its first and its last token."""

    review: Review
    analysis: Analysis
    named: Array
    quoted: Array
    merit: float

    def keywords(self) -> dict[int, int]:
        """The key of each keyword in the quote, by its place."""
        tokens, (first, last) = self.analysis.tokens, self.quoted
        return {at: tokens[at].key for at in range(first, last + 1) if tokens[at].is_keyword}


class EvidenceFinder:
    def __init__(self, store: Store, model: Model, screen: Screen) -> None:
        self._store, self._model, self._screen = store, model, screen

    def remarks(self, mentions: Mentions, term: int) -> list[Remark]:
        """A term's newest few mentions, in the words of their reviews, the best to quote first."""
        reviews = list(islice(self._reviews(mentions), _REVIEWS_READ))
        find = self._votes if term < FIRST_WORD else self._words
        return sorted(find(reviews, term), key=lambda remark: -remark.merit) if reviews else []

    def quotes(self, remarks: Sequence[Remark]) -> list[Evidence]:
        found: dict[str, Evidence] = {}
        for remark in remarks:
            review = remark.review
            quote = quote_of(review, remark.analysis, remark.named, remark.quoted)
            if len(found) < QUOTES and self._screen.allows_quote(review, quote.text, quote.lang):
                written = None if review.written == UNDATED else date_of(review.written).date()
                found.setdefault(quote.text, Evidence(review.item, written, quote))
        return list(found.values())

    def _reviews(self, mentions: Mentions) -> Iterator[Review]:
        newest = np.argsort(mentions.days, kind="stable")[::-1][:_REVIEWS_READ]
        places = mentions.starts.searchsorted(newest, "right") - 1
        for item, day in dict.fromkeys(zip(places, mentions.days[newest].tolist(), strict=True)):
            own = mentions.of_item(item).between(day, day)
            stamps = set(own.stamps().tolist())
            of_day = self._reviews_of_day(mentions.items[item], day)
            yield from islice((r for r in of_day if stamp(r.user, r.written) in stamps), len(own))

    def _reviews_of_day(self, item: str, day: int) -> Iterator[Review]:
        position, size = Position(FOREVER if day == LAST_DAY else day * DAY, ""), _FIRST_PAGE
        while page := self._store.reviews.older(("item", item), position, size):
            for review in page:
                if day_number(review.written) < day:
                    return
                yield review
            position, size = Position(page[-1].written, page[-1].user), min(4 * size, _LARGEST_PAGE)

    def _votes(self, reviews: Sequence[Review], term: int) -> Iterator[Remark]:
        analyses, tokens, ratings = self._analysed(reviews)
        votes = self._model.opinion_reader.read(tokens, ratings).votes()
        for row in np.flatnonzero(vote_term(votes.aspect, votes.tone) == term):
            own, spans = votes.review[row], (votes.named[row], votes.quoted[row])
            yield Remark(reviews[own], analyses[own], *spans, votes.merit[row])

    def _words(self, reviews: Sequence[Review], term: int) -> Iterator[Remark]:
        analyses, tokens, ratings = self._analysed(reviews)
        rows, forms, terms = ComplaintWords(self._model, tokens.records["key"]).find(
            tokens, ratings
        )
        for own, form in dict(zip(rows[terms == term], forms[terms == term], strict=True)).items():
            analysis, used = (
                analyses[own],
                tokens.forms[tokens.starts[own] : tokens.starts[own + 1]],
            )
            at = int(np.flatnonzero(used == form)[-1])  # The text says more than the title does.
            following = analysis.opens.find(True, at + 1)
            end = following if following > 0 else len(used)
            sentence = np.array([max(analysis.opens.rfind(True, 0, at + 1), 0), end - 1])
            yield Remark(
                reviews[own], analysis, np.array([at, at]), sentence, merit=-reviews[own].rating
            )

    def _analysed(self, reviews: Sequence[Review]) -> tuple[list[Analysis], TokenTable, Array]:
        analyses = list(map(self._model.analyses, reviews))
        return analyses, Corpus.of(analyses).tokens, np.array([r.rating for r in reviews], float)


def topic_of(remarks: Sequence[Remark]) -> str:
    """What the first remark names, with the nearest words that most of the others have too."""
    used = Counter(key for remark in remarks for key in set(remark.keywords().values()))
    best, (first, last) = remarks[0], remarks[0].named
    shared = [at for at, key in best.keywords().items() if 2 * used[key] > max(len(remarks), 2)]
    nearest = sorted(shared, key=lambda at: max(first - at, at - last))[:_WORDS_A_TOPIC]
    places = {*nearest, *range(first, last + 1)}
    words = ((" " if at - 1 in places else ", ", best.analysis.tokens[at]) for at in sorted(places))
    return "".join(gap + token.spelling for gap, token in words).lstrip(", ")
