"""Stop words, gathered at training time. The bundle carries them, so serving reads alike."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import bm25s.stopwords
import numpy as np
import stopwords
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array
from rgnn.model.review_table import ReviewSource
from rgnn.review import Review
from rgnn.text.clean import split_words
from rgnn.text.language import detect_language, primary_language
from rgnn.text.masking import masked, without_masks

_SAID_OF_PRODUCTS = {"bill", "empty", "fire", "full", "mill", "system", "thick", "thin"}
_SAMPLED_REVIEWS = 2_000
_SMALLEST_SHARE = 0.01
_LARGE_SHARE = 0.05


@cache
def stop_words() -> dict[str, list[str]]:
    """Each language's own list: merged lists would lose English *die* and *war*."""
    lists = {}
    for lang, name in stopwords.LANGUAGE_MAPPING.items():
        if lang != primary_language(lang):
            continue
        # The Snowball lists in bm25s hold function words only; the others have gaps, such as "que".
        words = getattr(bm25s.stopwords, f"STOPWORDS_{name.upper()}", None)
        words = words or stopwords.get_stopwords(name)
        if lang == "en":
            words = [*words, *(ENGLISH_STOP_WORDS - _SAID_OF_PRODUCTS)]
        lists[lang] = sorted({part for word in words for part in split_words(word)})
    return lists


def shop_languages(reviews: ReviewSource) -> list[str]:
    """The languages that the shop's reviews are written in, the commonest first."""
    step = len(reviews) // _SAMPLED_REVIEWS + 1
    # Drawn by a hash, so that the order in which a store gives its reviews does not count.
    sample = [r for r in reviews if xxh3_64_intdigest(f"{r.user} {r.item}".encode()) % step == 0]
    found = Counter(map(_language, sample))
    usual = [
        lang
        for lang, count in sorted(found.items(), key=lambda entry: (-entry[1], entry[0] or ""))
        if lang in stop_words() and count >= _SMALLEST_SHARE * len(sample)
    ]
    return usual or ["en"]


def _language(review: Review) -> str | None:
    if review.lang:
        return primary_language(review.lang)
    return detect_language(without_masks(f"{masked(review.title)} {masked(review.text)}"))


def number_languages(langs: Sequence[str]) -> Array:
    """A number for each large language. The small ones are counted with the largest, as 0."""
    counts = Counter(langs).most_common()
    number = {lang: k for k, (lang, n) in enumerate(counts) if n >= _LARGE_SHARE * len(langs)}
    return np.array([number.get(lang, 0) for lang in langs])
