"""Every use of a word in one window of reviews, with the mood of the words around it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.model.encoding import EncodedWindow
from rgnn.model.runtime import Model
from rgnn.text.corpus import Corpus
from rgnn.text.language import NEGATOR
from rgnn_service.explain.fillers import VERDICTS
from rgnn_service.explain.passages import Passage
from rgnn_service.explain.plurals import unaccented
from rgnn_service.explain.results import Tone

_MOOD_REACH = 5  # words on either side, about a clause
_MOOD_SCALE = 1.5
_DOUBT_REACH = 6
_OWN_WEIGHT, _OWN_DAMPING = 0.6, 3
_LIKED, _DISLIKED = 0.7, 0.5  # shares of the scale
_CLEARLY_LOWER = 0.05
_NOT_ONLY = re.compile(
    r"(?:not only|not just|no s[oó]lo|nicht nur|pas seulement|non solo|não só) (\w+)(?: (\w+))?"
)
_PLAIN_NEGATORS = dict.fromkeys(("dont", "doesnt", "didnt", "isnt", "wasnt", "wont"), "not") | {
    "cant": "cannot"
}


class Mentions:
    """Arrays with one entry a mention, in the order of the reviews: the newest first."""

    def __init__(self, model: Model, reading: EncodedWindow) -> None:
        self.model, self.reading = model, reading
        self.corpus = corpus = Corpus.of(reading.tokens)
        self.written = list(chain.from_iterable(tokens.words for tokens in reading.tokens))
        self.review = np.repeat(np.arange(len(corpus)), corpus.lengths)
        self.ratings = np.array([review.rating for review in reading.reviews], np.float64)
        self.rows = model.vocabulary.rows(corpus.keys)  # [words]
        self.negator = corpus.keys & NEGATOR > 0  # [words]
        self.gap = np.diff(corpus.positions, prepend=0)  # words since the keyword before
        self._langs = np.array([tokens.lang for tokens in reading.tokens], str)  # [reviews]
        self._passages: dict[tuple[int, bool], Passage] = {}
        self.negated = self._negations()
        self._place = (self.review << 32) + corpus.positions
        self.doubted = self._doubts()
        self.sentiment = self._sentiments()
        self.mood = self._moods()
        self._by_word = np.argsort(corpus.words, kind="stable")
        self._starts = starts_of(np.bincount(corpus.words, minlength=len(corpus.keys))).tolist()

    def of(self, words: list[int]) -> Array:
        """The mentions of any of these words of the corpus."""
        found = [self._by_word[self._starts[word] : self._starts[word + 1]] for word in words]
        return found[0] if len(found) == 1 else np.sort(np.concatenate(found))

    def listed(self, lists: Mapping[str, Collection[str]]) -> Array:
        """Whether each mention is on the list of its own review's language."""
        found = np.zeros(len(self.written), bool)
        for start, tokens in zip(self.corpus.starts.tolist(), self.reading.tokens, strict=False):
            if words := lists.get(tokens.lang):
                found[start : start + len(tokens.words)] = [
                    unaccented(word) in words for word in tokens.words
                ]
        return found

    def language(self, mentions: Array) -> str:
        """That of the reviews that hold most of these mentions."""
        return str(Counter(self._langs[self.review[mentions]].tolist()).most_common(1)[0][0])

    def passage(self, review: int, in_title: bool) -> Passage:
        if (review, in_title) not in self._passages:
            tokens = self.reading.tokens[review]
            self._passages[review, in_title] = Passage(tokens.title if in_title else tokens.text)
        return self._passages[review, in_title]

    def holders(self, mentions: Array) -> tuple[int, float]:
        """How many reviews these mentions are in, and their mean rating."""
        reviews = list(set(self.review[mentions].tolist()))
        return len(reviews), float(self.ratings[reviews].sum()) / len(reviews)

    def usual_negator(self, negated: Array) -> str:
        negators = (self.written[mention - 1] for mention in negated.tolist())
        return Counter(_PLAIN_NEGATORS.get(word, word) for word in negators).most_common(1)[0][0]

    @property
    def liked_from(self) -> float:
        scale = self.model.scale
        return scale.low + _LIKED * (scale.high - scale.low)

    @property
    def disliked_up_to(self) -> float:
        """The middle of the scale, or less in a shop where that is an ordinary rating."""
        low, width = self.model.scale.low, self.model.scale.high - self.model.scale.low
        usual = self.model.average
        return max(min(low + _DISLIKED * width, usual - _CLEARLY_LOWER * width), low)

    def tone(self, rating: float) -> Tone:
        if rating >= max(self.liked_from, self.model.average):
            return "praise"
        return "complaint" if rating <= self.disliked_up_to else "neutral"

    def _negations(self) -> Array:
        """The graph's negations, but for those that deny nothing, as in "not only quiet"."""
        negated = self.corpus.negated.copy()
        spared: dict[int, set[str]] = {}
        for mention in np.flatnonzero(negated & (self.gap > 1)).tolist():
            if (k := int(self.review[mention])) not in spared:
                tokens = self.reading.tokens[k]
                found = _NOT_ONLY.findall(f"{tokens.title}. {tokens.text}".lower())
                spared[k] = set(chain.from_iterable(found))
            negated[mention] = self.written[mention] not in spared[k]
        return negated

    def _doubts(self) -> Array:
        """Plain words soon after a negator, as in "did not seem to be a good value"."""
        negators = np.where(self.negator[self.corpus.words], self._place, -_DOUBT_REACH - 1)
        return np.asarray(
            (self._place - np.maximum.accumulate(negators) <= _DOUBT_REACH) & ~self.negated
        )

    def _sentiments(self) -> Array:
        """From -1 to 1, as the shop's ratings taught it. Plain verdicts need no teaching."""
        learned = np.where(self.negator, 0, np.tanh(self.model.vocabulary.sentiment[self.rows]))
        words, spellings = self.corpus.words, list(map(unaccented, self.corpus.singulars))
        polarity = learned[words]
        for lang in VERDICTS.keys() & self._langs.tolist():  # "Bad" is German for a bathroom
            by_word = np.array(list(map(VERDICTS[lang].get, spellings, learned.tolist())))
            polarity = np.where((self._langs == lang)[self.review], by_word[words], polarity)
        taught = polarity * np.where(self.negated, -1, 1)
        return np.asarray((taught + self._leanings()).clip(-1, 1))

    def _leanings(self) -> Array:
        """How much happier this window's reviews are with the word, if several of them hold it."""
        senses, first = self.corpus.words * 2 + self.negated, self.corpus.first_use
        size, usual = 2 * len(self.corpus.keys), self.ratings.sum() / max(len(self.ratings), 1)
        excess = (self.ratings[self.review] - usual) / self.model.config.norms.spread
        holders = np.bincount(senses, first, size).clip(min=1)
        trust = _OWN_WEIGHT * (holders - 1) / (holders + _OWN_DAMPING)
        return np.asarray((trust * np.bincount(senses, excess * first, size) / holders)[senses])

    def _moods(self) -> Array:
        place = self._place
        running = np.concatenate([[0], np.cumsum(self.sentiment)])
        first = place.searchsorted(place - _MOOD_REACH)
        last = place.searchsorted(place + _MOOD_REACH, side="right")
        return np.asarray(np.tanh((running[last] - running[first]) / _MOOD_SCALE))
