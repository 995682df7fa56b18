"""Choosing the reviewer's sentence that shows a word best."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.results import Tone
from rgnn_service.opinions.excerpts import MAX_MARKED, Excerpt, excerpt
from rgnn_service.opinions.quotes import Quote
from rgnn_service.screening import Screen

_CANDIDATES, _MAX_TRIED = 5, 20
_MIN_INFORMATIVE = 25  # A quote with fewer characters says too little.
_SIGNS = {"praise": 1, "complaint": -1, "neutral": 0}


class Wanted(NamedTuple):
    """A word to quote."""

    mentions: list[int]  # the best first
    with_previous: bool  # The span starts at the keyword before, which is its negator.


class Quoter:
    """Quotes one window, in one language if asked to, and avoids repeating a sentence."""

    def __init__(self, mentions: Mentions, screen: Screen, lang: str | None) -> None:
        self._mentions, self._screen = mentions, screen
        self._quotable = np.array([lang in (None, own) for own in mentions.reviews.langs], bool)
        self._shown: set[str] = set()
        self._of_tone = {
            "praise": mentions.ratings >= mentions.liked_from,
            "complaint": mentions.ratings <= mentions.disliked_up_to,
            "neutral": np.ones(len(mentions.ratings), bool),
        }
        self._shares = mentions.model.scale.share(mentions.ratings[mentions.review])

    def wanted(
        self, among: Array, word: str, tone: Tone, rating: float, *, with_previous: bool
    ) -> Wanted:
        among = among[self._quotable[self._mentions.review[among]]]
        if len(among) > 1:
            alike = self._of_tone[tone][self._mentions.review[among]]
            among = among[alike] if alike.any() else among
            among = among[np.argsort(-self._fit(among, tone, rating, with_previous), kind="stable")]
        spelled = among[self._mentions.written[among] == word]
        return Wanted((spelled if len(spelled) else among)[:_MAX_TRIED].tolist(), with_previous)

    def best(self, words: Sequence[Wanted]) -> list[Quote | None]:
        """One read of the store nearly always fetches all the reviews that these need."""
        self._fetch([mention for word in words for mention in word.mentions[:_CANDIDATES]])
        return list(map(self._best, words))

    def _best(self, word: Wanted) -> Quote | None:
        reviews = self._mentions.reviews
        for candidates in batched(word.mentions, _CANDIDATES):
            self._fetch(candidates)
            for mention, (text, start, end, _) in self._by_flaws(candidates, word.with_previous):
                k = int(self._mentions.review[mention])
                [review], lang = reviews.get([k]), reviews.langs[k]
                if self._screen.allows_quote(review, text, lang):
                    self._shown.add(text)
                    return Quote(text, start, end, float(review.rating), lang, review.id)
        return None

    def _fetch(self, mentions: Sequence[int]) -> None:
        self._mentions.reviews.get(self._mentions.review[mentions].tolist())

    def _by_flaws(
        self, candidates: Sequence[int], with_previous: bool
    ) -> Iterator[tuple[int, Excerpt]]:
        """The fewest first. A flawless one comes before the later ones' reviews are searched."""
        flawed = []
        for mention in candidates:
            found = mention, self._excerpt(mention, with_previous)
            if self._flaws(*found):
                flawed.append(found)
            else:
                yield found
        yield from sorted(flawed, key=lambda found: self._flaws(*found))

    def _fit(self, among: Array, tone: Tone, rating: float, with_previous: bool) -> Array:
        mentions, shares = self._mentions, self._shares[among]
        if sign := _SIGNS[tone]:
            fit = sign * 2 * shares
        else:
            fit = -2 * np.abs(shares - mentions.model.scale.share(rating))
        fit -= 2 * mentions.doubted[among]
        return np.asarray(fit - mentions.gap[among] if with_previous else fit)

    def _excerpt(self, mention: int, with_previous: bool) -> Excerpt:
        passage, start, end = self._mentions.place(mention)
        if with_previous:
            _, previous, _ = self._mentions.place(mention - 1)
            start = previous if end - previous <= MAX_MARKED else start
        return excerpt(passage, start, end)

    def _flaws(self, mention: int, found: Excerpt) -> int:
        text = found.text
        return (
            2 * (text in self._shown)
            + 2 * bool(self._mentions.doubted[mention])
            + (not found.whole)
            + (len(text) < _MIN_INFORMATIVE)
            + (not text[0].isalnum() or text[0].islower())
        )
