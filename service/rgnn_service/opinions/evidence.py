"""Some reviews, with the opinions that the model reads in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rgnn.arrays import Array, rank_in_run
from rgnn.model.runtime import Model
from rgnn.opinions.aspects import Aspect
from rgnn.opinions.opinions import Opinions
from rgnn.review import Review
from rgnn.text.analysis import Analysis
from rgnn.text.tokens import TokenTable
from rgnn_service.opinions.quotes import Quote, quote_of
from rgnn_service.screening import Screen

ROWS_A_REVIEW = 3  # A review that repeats itself can neither stall a page nor fill it.
MAX_TRIED = 40  # This bounds the screen's work for one aspect.
ALMOST_AS_GOOD = 1.0  # Quotes whose merits differ by less count as about equal.


@dataclass(frozen=True)
class Evidence:
    model: Model
    reviews: Sequence[Review]
    analyses: Sequence[Analysis]
    tokens: TokenTable

    @classmethod
    def of(cls, model: Model, reviews: Sequence[Review]) -> Self:
        analyses = model.analyses.many(reviews)
        tokens = TokenTable.of([one.tokens for one in analyses], [one.opens for one in analyses])
        return cls(model, reviews, analyses, tokens)

    @property
    def aspects(self) -> Sequence[Aspect]:
        return self.model.opinion_reader.aspects

    @cached_property
    def ratings(self) -> Array:
        return np.array([review.rating for review in self.reviews], float)

    @cached_property
    def opinions(self) -> Opinions:
        return self.model.opinion_reader.read(self.tokens, self.ratings)

    @cached_property
    def votes(self) -> Opinions:
        return self.opinions.votes()

    def voters(self, aspect: int, tone: int) -> Array:
        """The reviews that count for this side of an aspect."""
        votes = self.votes
        return np.asarray(votes.review[(votes.aspect == aspect) & (votes.tone == tone)])

    def rows(self, aspect: int, tone: int) -> list[int]:
        """Those reviews' best opinions on that side, by merit."""
        opinions = self.opinions
        rows = np.flatnonzero((opinions.aspect == aspect) & (opinions.tone == tone))
        rows = rows[np.isin(opinions.review[rows], self.voters(aspect, tone))]
        rows = rows[np.lexsort((-opinions.merit[rows], opinions.review[rows]))]
        rows = rows[rank_in_run(opinions.review[rows]) < ROWS_A_REVIEW]
        return list(rows[np.argsort(-opinions.merit[rows], kind="stable")].tolist())

    def aspects_by_head(self) -> dict[int, int]:
        """For each head word's key, the aspect that these reviews name most with it."""
        return by_head(self.aspects, np.bincount(self.opinions.aspect))


def by_head(aspects: Sequence[Aspect], mentions: Array) -> dict[int, int]:
    """For each head word's key, its aspect with most `mentions`, which has a count an aspect."""
    rarest_first = np.argsort(mentions, kind="stable")
    return {aspects[n].key: n for n in rarest_first[mentions[rarest_first] > 0].tolist()}


class OpinionQuoter:
    """Quotes the opinions of one answer, and avoids repeating a sentence."""

    def __init__(self, evidence: Evidence, screen: Screen) -> None:
        self._evidence, self._screen = evidence, screen
        self._shown: set[str] = set()
        self._screened: dict[int, Quote | None] = {}

    def allowed(self, row: int) -> Quote | None:
        """The row's quote, if it passes the screen."""
        if row not in self._screened:
            evidence, opinions = self._evidence, self._evidence.opinions
            k = opinions.review[row]
            review = evidence.reviews[k]
            quote = quote_of(
                review, evidence.analyses[k], opinions.named[row], opinions.quoted[row]
            )
            is_allowed = self._screen.allows_quote(review, quote.text, quote.lang)
            self._screened[row] = quote if is_allowed else None
        return self._screened[row]

    def best(self, rows: Sequence[int], preferred: Sequence[int] = ()) -> tuple[int, Quote] | None:
        """Of rows that are given by merit, the first that the screen allows.

        One that is almost as good goes first if its sentence is new, or else if it is preferred.
        """
        merit = self._evidence.opinions.merit
        found: list[tuple[int, Quote]] = []
        for row in rows[:MAX_TRIED]:
            if found and merit[row] < merit[found[0][0]] - ALMOST_AS_GOOD:
                break
            if quote := self.allowed(row):
                found.append((row, quote))
                if quote.text not in self._shown and (row in preferred or not preferred):
                    break
        if not found:
            return None
        best = min(found, key=lambda one: (one[1].text in self._shown, one[0] not in preferred))
        self._shown.add(best[1].text)
        return best
