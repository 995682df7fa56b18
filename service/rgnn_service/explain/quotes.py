"""Choosing the reviewer's sentence that shows a word best."""

from itertools import islice

import numpy as np

from rgnn.arrays import Array
from rgnn.text.masking import MASKS
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.results import Tone
from rgnn_service.opinions.excerpts import MAX_MARKED, Excerpt, excerpt
from rgnn_service.opinions.quotes import Quote

_CANDIDATES = 5
_MIN_INFORMATIVE = 25  # A quote with fewer characters says too little.
_SIGNS = {"praise": 1, "complaint": -1, "neutral": 0}


class Quoter:
    """Quotes one window, in one language if asked to, and avoids repeating a sentence."""

    def __init__(self, mentions: Mentions, lang: str | None) -> None:
        self._mentions = mentions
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
        """`with_previous` extends the span to the keyword before: a negator, or half a phrase."""
        among = among[self._quotable[self._mentions.review[among]]]
        if len(among) > 1:
            alike = self._of_tone[tone][self._mentions.review[among]]
            among = among[alike] if alike.any() else among
            among = among[np.argsort(-self._fit(among, tone, rating, with_previous), kind="stable")]
        written, order = self._mentions.written, among.tolist()
        spelled = list(islice((m for m in order if written[m] == word), _CANDIDATES))
        candidates = spelled or order[:_CANDIDATES]
        if not candidates:
            return None
        excerpts = ((mention, self._excerpt(mention, with_previous)) for mention in candidates)
        mention, (text, start, end, _) = min(excerpts, key=lambda found: self._flaws(found[1]))
        self._shown.add(text)
        k = self._mentions.review[mention]
        review = self._mentions.window.reviews[k]
        return Quote(text, start, end, float(review.rating), self._langs[k], review.id)

    def _fit(self, among: Array, tone: Tone, rating: float, with_previous: bool) -> Array:
        mentions, shares = self._mentions, self._shares[among]
        if sign := _SIGNS[tone]:
            fit = sign * 2 * (shares + mentions.mood[among])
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

    def _flaws(self, found: Excerpt) -> int:
        text = found.text
        return (
            2 * (text in self._shown)
            + 2 * ("[" in text and any(mask in text for mask in MASKS))
            + (not found.whole)
            + (len(text) < _MIN_INFORMATIVE)
            + (not text[0].isalnum() or text[0].islower())
        )
