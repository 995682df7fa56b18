"""Recent analyses, kept because writes and answers read the same reviews again and again."""

import threading
import time
from collections.abc import Sequence
from sys import getsizeof

import xxhash
from cachetools import FIFOCache

from rgnn.review import Review
from rgnn.text.analysis import Analyser, Analysis

_MAX_BYTES = 100_000_000
_MAX_SECONDS = 3_600
_BYTES_A_WORD, _BYTES_A_TOKEN, _BYTES_A_REVIEW = 24, 13, 1_600


class AnalysisCache:
    """It belongs to one model, and finds a review by a hash of its text, so nothing goes stale."""

    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._recent = FIFOCache[int, Analysis](_MAX_BYTES, _size)
        self._cleared = time.monotonic()
        self._lock = threading.Lock()

    def __call__(self, review: Review) -> Analysis:
        [analysis] = self.many([review])
        return analysis

    def many(self, reviews: Sequence[Review]) -> list[Analysis]:
        keys = list(map(_key, reviews))
        with self._lock:
            found = {key: self._recent[key] for key in keys if key in self._recent}
        if unread := {k: review for k, review in zip(keys, reviews, strict=True) if k not in found}:
            fresh = dict(zip(unread, self._analyser.many(unread.values()), strict=True))
            with self._lock:
                self._recent.update(fresh)
            found |= fresh
        return [found[key] for key in keys]

    def __contains__(self, review: Review) -> bool:
        return _key(review) in self._recent

    def expire(self) -> None:
        """Start afresh now and then, since another process may have erased some of the reviews."""
        if time.monotonic() - self._cleared >= _MAX_SECONDS:
            self.clear()

    def clear(self) -> None:
        with self._lock:
            self._recent.clear()
            self._analyser.forget_words()
            self._cleared = time.monotonic()


def _key(review: Review) -> int:
    return xxhash.xxh3_128_intdigest(f"{review.lang}\0{review.title}\0{review.text}".encode())


def _size(analysis: Analysis) -> int:
    texts = getsizeof(analysis.title.text) + getsizeof(analysis.text.text)
    words = _BYTES_A_WORD * len(analysis.words) + _BYTES_A_TOKEN * len(analysis.tokens)
    return _BYTES_A_REVIEW + words + texts
