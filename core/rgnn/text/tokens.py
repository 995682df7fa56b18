"""A review's keywords, in order, with their places in its text."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from sys import getsizeof, intern

import numpy as np
import xxhash
from cachetools import FIFOCache

from rgnn.arrays import Array
from rgnn.model.config import GraphConfig
from rgnn.review import Review
from rgnn.text.clean import split_words
from rgnn.text.language import (
    CLAUSE_END,
    NEGATOR,
    PLURAL,
    Lexicon,
    detect_language,
    primary_language,
)
from rgnn.text.masking import masked, without_masks

MAX_KEYWORDS = 1_000
"""How many of one review's keywords are read, which bounds the work of a write."""

_NEGATION_REACH = 3  # "not at all durable"
_REMEMBERED_BYTES = 80_000_000
_BYTES_A_KEYWORD, _BYTES_A_REVIEW = 24, 500
_WITHOUT_PLURAL = ~np.uint64(PLURAL)
_TITLE_GAP = 100  # no edge joins the title to the text


KEYWORD = np.dtype(
    [
        ("key", np.uint64),
        ("position", np.int32),  # in the original text, where stop words count
        ("negated", bool),  # a negator stands just before it, in the same clause
        ("plural", bool),
        ("in_title", bool),
    ],
    align=True,
)


@dataclass(frozen=True, slots=True)
class Tokens:
    """A review's keywords, the title's and then the text's, and what they were read from."""

    packed: bytes  # of KEYWORD; bytes are smaller to keep than arrays, and far quicker to join
    words: list[str]  # as written, in lower case
    lang: str
    title: str  # masked, as is the text; whatever reads or shows a review takes them from here
    text: str

    @property
    def keywords(self) -> Array:
        return np.frombuffer(self.packed, KEYWORD)


class Tokenizer:
    def __init__(
        self,
        stop_words: Mapping[str, Sequence[str]],
        languages: Sequence[str],
        config: GraphConfig,
    ) -> None:
        """`languages` are the shop's own, the commonest first."""
        self.languages = languages
        self._titles, negators = config.titles, config.negators
        self._lexicons = {lang: Lexicon(lang, stop, negators) for lang, stop in stop_words.items()}
        self._no_language = Lexicon("", (), negators)

    def __call__(self, review: Review) -> Tokens:
        title, text = masked(review.title), masked(review.text)
        heading, body = without_masks(title) if self._titles else "", without_masks(text)
        title_words = split_words(heading)
        words = [*title_words, ".", *split_words(body)]
        lang = self._language(review.lang, f"{heading} {body}", words)
        codes = np.fromiter(map(self.lexicon(lang).__getitem__, words), np.uint64, len(words))

        positions = np.cumsum(codes != CLAUSE_END, dtype=np.int32)
        positions[len(title_words) :] += _TITLE_GAP
        kept = np.flatnonzero(codes > CLAUSE_END)[:MAX_KEYWORDS]
        codes, positions = codes[kept], positions[kept]
        gaps = positions[1:] - positions[:-1]
        same_clause = gaps == kept[1:] - kept[:-1]  # a mark takes an index but no position
        found = np.zeros(len(kept), KEYWORD)
        found["negated"][1:] = (codes[:-1] & NEGATOR > 0) & same_clause & (gaps <= _NEGATION_REACH)
        found["key"], found["plural"] = codes & _WITHOUT_PLURAL, codes & PLURAL
        found["position"], found["in_title"] = positions, kept < len(title_words)
        return Tokens(found.tobytes(), [words[k] for k in kept.tolist()], lang, title, text)

    def lexicon(self, lang: str) -> Lexicon:
        return self._lexicons.get(lang, self._no_language)

    def _language(self, stated: str | None, text: str, words: Sequence[str]) -> str:
        if stated and (lang := primary_language(stated)) in self._lexicons:
            return lang
        if (detected := detect_language(text)) in self._lexicons:
            return detected
        # Too short to detect: it is in the shop's language whose stop words it uses most.
        return max(
            self.languages, key=lambda x: len(self.lexicon(x).stop_words.intersection(words))
        )


class RememberingTokenizer:
    """Keeps recent results by a hash of the text, since each write rereads a whole window."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._recent: FIFOCache[int, Tokens] = FIFOCache(_REMEMBERED_BYTES, _size)
        self._lock = threading.Lock()

    def __call__(self, review: Review) -> Tokens:
        key = xxhash.xxh3_128_intdigest(f"{review.lang}\0{review.title}\0{review.text}".encode())
        with self._lock:
            tokens = self._recent.get(key)
        if tokens is None:
            read = self._tokenizer(review)
            tokens = replace(read, words=list(map(intern, read.words)))
            with self._lock:
                self._recent[key] = tokens
        return tokens


def _size(tokens: Tokens) -> int:
    texts = getsizeof(tokens.title) + getsizeof(tokens.text)
    return _BYTES_A_REVIEW + _BYTES_A_KEYWORD * len(tokens.words) + texts
