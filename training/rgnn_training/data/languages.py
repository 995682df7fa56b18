"""Stop words, gathered at training time. The bundle carries them, so serving reads alike."""

from collections import Counter
from functools import cache

import bm25s.stopwords
import stopwords
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from rgnn.text.language import primary_language

_SAID_OF_PRODUCTS = {"bill", "empty", "fire", "full", "mill", "system", "thick", "thin"}
# These lists are garbled or ancient, or drop words such as "good". `words.toml` has most of them.
_UNFIT = {"ar", "el", "ja", "ko", "th", "uk", "ur", "zh"}
_LARGE_SHARE = 0.05


@cache
def stop_words() -> dict[str, list[str]]:
    """Each language's own list: merged lists would lose English *die* and *war*."""
    lists = {}
    for lang, name in stopwords.LANGUAGE_MAPPING.items():
        if lang != primary_language(lang) or lang in _UNFIT:
            continue
        # The Snowball lists in bm25s hold function words only; the others have gaps, such as "que".
        words = getattr(bm25s.stopwords, f"STOPWORDS_{name.upper()}", None)
        words = words or stopwords.get_stopwords(name)
        if lang == "en":
            words = [*words, *(ENGLISH_STOP_WORDS - _SAID_OF_PRODUCTS)]
        parts = (word.lower().replace("'", " ").split() for word in words if "n't" not in word)
        lists[lang] = sorted({part for word in parts for part in word})
    return lists


def number_languages(counts: Counter[str]) -> dict[str, int]:
    """A number for each language. The small ones are counted with the largest, as 0."""
    commonest, least = sorted(counts, key=lambda x: (-counts[x], x)), _LARGE_SHARE * counts.total()
    return {lang: k if counts[lang] >= least else 0 for k, lang in enumerate(commonest)}
