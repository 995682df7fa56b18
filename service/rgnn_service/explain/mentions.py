"""Every use of a word in one window of reviews."""

from collections import Counter

import numpy as np

from rgnn.arrays import Array, sort_pairs, starts_of
from rgnn.model.encoding import EncodedWindow
from rgnn.model.runtime import Model
from rgnn.text.sentences import Passage
from rgnn.text.words import NEGATOR
from rgnn_service.explain.results import Tone

_DOUBT_REACH = 6
_LIKED, _DISLIKED = 0.7, 0.5  # These are shares of the scale.
_CLEARLY_LOWER = 0.05


class Mentions:
    """Arrays with one entry a mention, in the order of the reviews: the newest first."""

    def __init__(self, model: Model, window: EncodedWindow) -> None:
        self.model, self.window = model, window
        self.corpus = corpus = window.texts.corpus
        self.ratings = window.texts.ratings  # [reviews]
        self.rows = window.texts.rows  # [words]
        self.reviews = window.reviews
        self.written = corpus.spellings.take(corpus.forms)
        self.review = np.repeat(np.arange(len(corpus)), corpus.lengths)
        self.gap = np.diff(corpus.positions, prepend=0)  # words since the keyword before
        self.negated = corpus.negated
        self.doubted = self._doubts()
        self._by_word, _ = sort_pairs(np.zeros_like(corpus.words), corpus.words)
        self._starts = starts_of(np.bincount(corpus.words, minlength=len(corpus.keys)))

    def of(self, word: int) -> Array:
        """The mentions of one word of the corpus."""
        return self._by_word[self._starts[word] : self._starts[word + 1]]

    def place(self, mention: int) -> tuple[Passage, int, int]:
        return self.reviews.place(int(self.review[mention]), mention)

    def holders(self, mentions: Array) -> tuple[int, float]:
        """How many reviews these mentions are in, and their mean rating."""
        reviews = list(set(self.review[mentions].tolist()))
        return len(reviews), float(self.ratings[reviews].sum()) / len(reviews)

    def after_previous(self, mentions: Array, word: str) -> str:
        """The word, after the keyword that mostly stands before these mentions of it."""
        previous = Counter(self.written[mentions - 1].tolist())
        first = int(mentions[0])
        touches = self.place(first - 1)[2] == self.place(first)[1]  # Chinese has no spaces.
        return f"{previous.most_common(1)[0][0]}{'' if touches else ' '}{word}"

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

    def _doubts(self) -> Array:
        """Plain words soon after a negator, as in "did not seem to be a good value"."""
        corpus = self.corpus
        place = (self.review << 32) + corpus.positions
        negators = np.where(corpus.keys[corpus.words] & NEGATOR, place, -_DOUBT_REACH - 1)
        is_near = place - np.maximum.accumulate(negators) <= _DOUBT_REACH
        return np.asarray(is_near & ~self.negated)
