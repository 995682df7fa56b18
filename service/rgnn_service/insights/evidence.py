"""The reviews behind some mentions: their quotes, and the words that they have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn.model.runtime import Model
from rgnn.review import UNDATED, Review
from rgnn.text.analysis import Analysis
from rgnn.text.corpus import Corpus
from rgnn.text.tokens import TokenTable
from rgnn_service.insights.days import LAST_DAY
from rgnn_service.insights.mentions import (
    FIRST_WORD,
    ComplaintWords,
    Mentions,
    reviewer_hash,
    stamp,
    vote_term,
)
from rgnn_service.insights.results import Evidence
from rgnn_service.opinions.quotes import Quote, quote_of
from rgnn_service.screening import Screen
from rgnn_service.stores import Store
from rgnn_service.stores.records import DAY, FOREVER, date_of
from rgnn_service.stores.reviews import Position

QUOTES = 2

_REVIEWS_AT_ONCE, _REVIEWS_AT_MOST = 6, 18
_NEWEST = 1_000  # A term's reviewers are sought among so many of its mentions.
_DAY_PAGE = 8
_WORDS_A_TOPIC = 4


@dataclass(frozen=True, slots=True)
class Remark:
    """Where a review makes a mention. A span is its first and its last token."""

    review: Review
    analysis: Analysis
    named: Array
    quoted: Array
    merit: float

    @property
    def quote(self) -> Quote:
        return quote_of(self.review, self.analysis, self.named, self.quoted)

    def keywords(self) -> dict[int, int]:
        """The key of each keyword in the quote, by its place."""
        tokens, (first, last) = self.analysis.tokens, self.quoted
        return {at: tokens[at].key for at in range(first, last + 1) if tokens[at].is_keyword}


class EvidenceFinder:
    """It serves one answer."""

    def __init__(self, store: Store, model: Model, screen: Screen) -> None:
        self._store, self._model, self._screen = store, model, screen
        self._reviewers = cache(self._read_reviewers)

    def remarks(self, mentions: Mentions, term: int) -> Iterator[Remark]:
        """A term's newest mentions, one a reviewer. Of every few, the best to quote comes first."""
        find = self._votes if term < FIRST_WORD else self._words
        for reviews in batched(self._reviews(mentions), _REVIEWS_AT_ONCE):
            yield from sorted(find(reviews, term), key=lambda remark: -remark.merit)

    def quotes(self, remarks: Iterable[Remark]) -> list[Evidence]:
        found: dict[str, Evidence] = {}
        for remark in filter(self._is_quotable, remarks):
            review, quote = remark.review, remark.quote
            written = None if review.written == UNDATED else date_of(review.written).date()
            found.setdefault(quote.text, Evidence(review.item, written, quote))
            if len(found) == QUOTES:
                break
        return list(found.values())

    def screened_topic(self, remarks: Sequence[Remark]) -> str | None:
        """The topic of those remarks that are fit to show, if it is so too."""
        if not (fit := list(filter(self._is_quotable, remarks))):
            return None
        topic, lang = topic_of(fit), fit[0].analysis.lang
        return topic if self._screen.allows_quote(fit[0].review, topic, lang) else None

    def _is_quotable(self, remark: Remark) -> bool:
        return self._screen.allows_quote(remark.review, remark.quote.text, remark.analysis.lang)

    def _reviews(self, mentions: Mentions) -> Iterator[Review]:
        newest = np.argsort(mentions.days, kind="stable")[::-1][:_NEWEST]
        _, each_once = np.unique(mentions.reviewers[newest], return_index=True)
        for row in newest[np.sort(each_once)[:_REVIEWS_AT_MOST]].tolist():
            item = mentions.items[mentions.starts.searchsorted(row, "right") - 1]
            if review := self._review(item, int(mentions.days[row]), int(mentions.reviewers[row])):
                yield review

    def _review(self, item: str, day: int, reviewer: int) -> Review | None:
        def wanted(reviews: Iterable[Review]) -> Review | None:
            own = (r for r in reviews if stamp(r.user, r.written) == day << 16 | reviewer)
            return next(own, None)

        end = Position(FOREVER if day == LAST_DAY else day * DAY, "")
        if found := wanted(self._store.reviews.older(("item", item), end, _DAY_PAGE)):
            return found
        # One day may hold all of an item's reviews, as after an import without dates.
        users, hashes = self._reviewers(item)
        pairs = [(users[k], item) for k in np.flatnonzero(hashes == reviewer)]
        return wanted(own.review for own in self._store.reviews.records(pairs) if own.shown)

    def _read_reviewers(self, item: str) -> tuple[list[str], Array]:
        [(users, _)] = self._store.reviews.links([("item", item)])
        return users, np.fromiter(map(reviewer_hash, users), np.uint16)

    def _votes(self, reviews: Sequence[Review], term: int) -> Iterator[Remark]:
        analyses, tokens, ratings = self._analysed(reviews)
        votes = self._model.opinion_reader.read(tokens, ratings).votes()
        for row in np.flatnonzero(vote_term(votes.aspect, votes.tone) == term):
            own, spans = votes.review[row], (votes.named[row], votes.quoted[row])
            yield Remark(reviews[own], analyses[own], *spans, votes.merit[row])

    def _words(self, reviews: Sequence[Review], term: int) -> Iterator[Remark]:
        analyses, tokens, ratings = self._analysed(reviews)
        words = ComplaintWords(self._model, tokens.records["key"])
        rows, forms, terms = words.find(self._model.opinion_reader.parse(tokens), ratings)
        for own, form in dict(zip(rows[terms == term], forms[terms == term], strict=True)).items():
            analysis, used = analyses[own], tokens.forms[tokens.review == own]
            at = int(np.flatnonzero(used == form)[-1])  # The text says more than the title does.
            following = analysis.opens.find(True, at + 1)
            end = following if following > 0 else len(used)
            sentence = np.array([max(analysis.opens.rfind(True, 0, at + 1), 0), end - 1])
            yield Remark(
                reviews[own], analysis, np.array([at, at]), sentence, merit=-reviews[own].rating
            )

    def _analysed(self, reviews: Sequence[Review]) -> tuple[list[Analysis], TokenTable, Array]:
        analyses = self._model.analyses.many(reviews)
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
