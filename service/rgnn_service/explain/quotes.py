"""Choosing the reviewer's sentence that shows a word best."""

from itertools import islice

import numpy as np

from rgnn.arrays import Array
from rgnn.review import Review
from rgnn.text.language import primary_language
from rgnn.text.masking import MASKS
from rgnn.text.tokens import Tokens
from rgnn_service.explain.mentions import Mentions
from rgnn_service.explain.passages import Excerpt
from rgnn_service.explain.results import Quote, Tone

_CANDIDATES = 5
_MIN_INFORMATIVE = 25  # characters
_SIGNS = {"praise": 1, "complaint": -1, "neutral": 0}


def language_of(review: Review, tokens: Tokens) -> str:
    """The stated code. Exports also state "Spanish" or "spa", which `?lang=es` would not find."""
    stated = primary_language(review.lang or "")
    return stated if len(stated) == 2 else tokens.lang


class Quoter:
    """Quotes one window, in one language if asked to, and avoids repeating a sentence."""

    def __init__(self, mentions: Mentions, lang: str | None) -> None:
        self._mentions = mentions
        reading = mentions.reading
        self._langs = list(map(language_of, reading.reviews, reading.tokens))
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
        found: tuple[int, int, Excerpt] | None = None
        for mention in spelled or order[:_CANDIDATES]:
            if excerpt := self._excerpt(mention, with_previous):
                flaws = self._flaws(excerpt)
                if found is None or flaws < found[0]:
                    found = flaws, mention, excerpt
                if not flaws:
                    break
        if found is None:
            return None
        _, mention, (text, start, end, _) = found
        self._shown.add(text)
        k = self._mentions.review[mention]
        review = self._mentions.reading.reviews[k]
        return Quote(text, start, end, float(review.rating), self._langs[k], review.id)

    def _fit(self, among: Array, tone: Tone, rating: float, with_previous: bool) -> Array:
        mentions, shares = self._mentions, self._shares[among]
        if sign := _SIGNS[tone]:
            fit = sign * 2 * (shares + mentions.mood[among])
        else:
            fit = -2 * np.abs(shares - mentions.model.scale.share(rating))
        fit -= 2 * mentions.doubted[among]
        return np.asarray(fit - mentions.gap[among] if with_previous else fit)

    def _excerpt(self, mention: int, with_previous: bool) -> Excerpt | None:
        mentions, corpus = self._mentions, self._mentions.corpus
        k, in_title = int(mentions.review[mention]), bool(corpus.in_title[mention])
        passage, word = mentions.passage(k, in_title), mentions.written[mention]
        first = int(corpus.starts[k])
        if not in_title:
            first += int(corpus.in_title[first:mention].sum())
        earlier = mentions.written[first:mention].count(word)
        for start, end in islice(passage.find(word), earlier, earlier + 1):
            words_back = int(mentions.gap[mention]) if with_previous else 0
            return passage.excerpt(passage.phrase_start(start, end, words_back), end)
        return None

    def _flaws(self, excerpt: Excerpt) -> int:
        text = excerpt.text
        return (
            2 * (text in self._shown)
            + 2 * ("[" in text and any(mask in text for mask in MASKS))
            + (not excerpt.whole)
            + (len(text) < _MIN_INFORMATIVE)
            + (not text[0].isalnum() or text[0].islower())
        )
