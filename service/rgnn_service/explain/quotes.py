"""Choosing the reviewer's sentence that shows a word best."""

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


class Quoter:
    """Quotes one window, in one language if asked to, and avoids repeating a sentence."""

    def __init__(self, mentions: Mentions, screen: Screen, lang: str | None) -> None:
        self._mentions, self._screen = mentions, screen
        self._langs = [analysis.lang for analysis in mentions.window.analyses]
        self._quotable = np.array([lang in (None, found) for found in self._langs], bool)
        self._shown: set[str] = set()
        self._of_tone = {
            "praise": mentions.ratings >= mentions.liked_from,
            "complaint": mentions.ratings <= mentions.disliked_up_to,
            "neutral": np.ones(len(mentions.ratings), bool),
        }
        self._shares = mentions.model.scale.share(mentions.ratings[mentions.review])

    def best(
        self, among: Array, word: str, tone: Tone, rating: float, *, with_previous: bool = False
    ) -> Quote | None:
        """`with_previous` extends the span to the keyword before, which is its negator."""
        among = among[self._quotable[self._mentions.review[among]]]
        if len(among) > 1:
            alike = self._of_tone[tone][self._mentions.review[among]]
            among = among[alike] if alike.any() else among
            among = among[np.argsort(-self._fit(among, tone, rating, with_previous), kind="stable")]
        written, order = self._mentions.written, among.tolist()
        order = [m for m in order if written[m] == word] or order
        for candidates in batched(order[:_MAX_TRIED], _CANDIDATES):
            excerpts = {mention: self._excerpt(mention, with_previous) for mention in candidates}
            for mention in sorted(excerpts, key=lambda m: self._flaws(m, excerpts[m])):
                (text, start, end, _), k = excerpts[mention], self._mentions.review[mention]
                review, lang = self._mentions.window.reviews[k], self._langs[k]
                if self._screen.allows_quote(review, text, lang):
                    self._shown.add(text)
                    return Quote(text, start, end, float(review.rating), lang, review.id)
        return None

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
