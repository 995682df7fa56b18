"""Quotes for and against an item's aspects. A review is read only once an answer needs it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from rgnn.model.runtime import Model
from rgnn_service.explain.mentions import Mentions
from rgnn_service.models.windows import fetch
from rgnn_service.opinions.evidence import (
    ALMOST_AS_GOOD,
    MAX_TRIED,
    ROWS_A_REVIEW,
    Evidence,
    OpinionQuoter,
)
from rgnn_service.opinions.quotes import Quote
from rgnn_service.screening import Screen
from rgnn_service.stores import Store
from rgnn_service.stores.records import Pair

Stance = tuple[int, int]
"""A candidate's place among an item's, and a tone."""

Vote = tuple[Pair, int, int]
"""A review, an aspect and a tone."""

Reader = Callable[[Sequence[Vote]], list[Quote | None]]

# The best review mostly does, so each round reads more than the last.
_ROUNDS = 0, 1, 3, 10, MAX_TRIED


class AspectQuotes:
    """An answer does not depend on what earlier answers had it read."""

    def __init__(self, mentions: Mentions, numbers: Sequence[int], lang: str | None) -> None:
        """`numbers` has each candidate's aspect."""
        remarks, aspects = mentions.reviews.packed.remarks, mentions.model.opinion_reader.aspects
        said, review = (
            remarks.rows,
            np.repeat(np.arange(len(remarks.starts) - 1), np.diff(remarks.starts)),
        )
        wanted = [number for number in numbers if lang in (None, aspects[number].lang)]
        rows = np.flatnonzero(np.isin(said["aspect"], wanted) & (said["tone"] != 0))
        rows = rows[np.argsort(-said["merit"][rows], kind="stable")]
        self._numbers, self._pairs = numbers, mentions.reviews.pairs
        self._votes, self._review = said.take(rows), review[rows]
        self._voters: dict[Stance, list[tuple[Vote, float]]] = {}
        self._read: dict[Vote, Quote | None] = {}

    def __call__(self, wanted: list[Stance], read: Reader) -> list[Quote | None]:
        """The quote of most merit for each, or one almost as good if that sentence is shown."""
        quotes: dict[Stance, Quote] = {}
        least: dict[Stance, float] = {}
        waiting, shown = wanted, set()
        for first, last in pairwise(_ROUNDS):
            tried = {
                stance: own
                for stance in waiting
                if (
                    own := [
                        v
                        for v in self._best(stance)[first:last]
                        if v[1] >= least.get(stance, -np.inf)
                    ]
                )
            }
            if unread := [v for own in tried.values() for v, _ in own if v not in self._read]:
                self._read |= zip(unread, read(unread), strict=True)
            waiting = []
            for stance, own in tried.items():
                for vote, merit in own:
                    quote = self._read[vote]
                    if quote and merit >= least.setdefault(stance, merit - ALMOST_AS_GOOD):
                        if quote.text not in shown:
                            quotes[stance] = quote
                            shown.add(quote.text)
                            break
                        quotes.setdefault(stance, quote)
                else:
                    waiting.append(stance)
            if not waiting:
                break
        return [quotes.get(stance) for stance in wanted]

    def _best(self, stance: Stance) -> list[tuple[Vote, float]]:
        """The votes of one side with their merits, the best first."""
        if stance not in self._voters:
            aspect, tone, votes = self._numbers[stance[0]], stance[1], self._votes
            own = np.flatnonzero((votes["aspect"] == aspect) & (votes["tone"] == tone))[:MAX_TRIED]
            found = zip(self._review[own].tolist(), votes["merit"][own].tolist(), strict=True)
            self._voters[stance] = [((self._pairs[k], aspect, tone), m) for k, m in found]
        return self._voters[stance]


def read_quotes(
    store: Store, model: Model, screen: Screen, votes: Sequence[Vote]
) -> list[Quote | None]:
    """The best sentence for each vote that the screen allows, from the review as it now stands."""
    reviews = fetch(store, list(dict.fromkeys(pair for pair, _, _ in votes)))
    evidence = Evidence.of(model, list(reviews.values()))
    quoter, opinions = OpinionQuoter(evidence, screen), evidence.opinions
    pairs, rows = list(reviews), defaultdict(list)
    order = np.argsort(-opinions.merit, kind="stable")
    columns = (
        column[order].tolist() for column in (opinions.review, opinions.aspect, opinions.tone)
    )
    for row, review, aspect, tone in zip(order.tolist(), *columns, strict=True):
        rows[pairs[review], aspect, tone].append(row)
    allowed = (filter(None, map(quoter.allowed, rows[vote][:ROWS_A_REVIEW])) for vote in votes)
    return [next(own, None) for own in allowed]
