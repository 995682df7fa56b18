"""What each language says about a word: whether it is a stop word, a negator or a plural."""

import threading
from collections.abc import Iterable

import pycld2
import regex
import Stemmer
import xxhash

from rgnn.text.clean import CLAUSE_MARKS

SKIPPED, CLAUSE_END = 0, 4
"""Codes that no keyword has."""

NEGATOR, PLURAL = 1, 2
"""The two lowest bits of a keyword's code. Its key is its code without the plural bit."""

MAX_WORD_LENGTH = 40
_MAX_REMEMBERED_WORDS = 300_000
_DETECTED_CHARACTERS = 500
_SERIAL_NUMBER = regex.compile(r"\d{7}")  # as in "sn20481123"
_NOT_PROSE = regex.compile(r"\p{C}")

NEGATORS = {
    "ca": "no mai sense",
    "cs": "ne není nikdy bez",
    "da": "ikke aldrig ingen uden",
    "de": "nicht nie niemals kein keine keinen keiner ohne",
    "en": "not no never cannot without dont doesnt didnt isnt wasnt cant wont",
    "es": "no nunca jamás sin ni tampoco",
    "fi": "ei en eivät ilman",
    "fr": "pas jamais sans aucun aucune",
    "hu": "nem soha nincs",
    "id": "tidak bukan tanpa",
    "it": "non mai senza",
    "nl": "niet nooit geen zonder",
    "no": "ikke aldri ingen uten",
    "pl": "nie nigdy bez",
    "pt": "não nunca sem nem",
    "ro": "nu niciodată fără",
    "ru": "не нет никогда без",
    "sv": "inte aldrig ingen utan",
    "uk": "не ні ніколи без",
}
_PLURAL_IN_S = frozenset({"ca", "en", "es", "fr", "pt"})


def primary_language(tag: str) -> str:
    """`es` for `es-MX` or `ES_mx`."""
    return tag.strip().lower().replace("_", "-").partition("-")[0]


def detect_language(text: str) -> str | None:
    """The text's language, or None where it is too short to tell."""
    sample = text[:_DETECTED_CHARACTERS]
    if not sample.isprintable():
        sample = _NOT_PROSE.sub(" ", sample)  # the detector refuses control characters
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    return primary_language(guesses[0][1]) if reliable else None


class Lexicon(dict[str, int]):
    """Maps one language's words to 64-bit codes. A plural shares its singular's key."""

    def __init__(self, lang: str, stop_words: Iterable[str], keep_negators: bool) -> None:
        self.negators = frozenset(NEGATORS.get(lang, "").split() if keep_negators else ())
        self.stop_words = frozenset(stop_words) | frozenset(NEGATORS.get(lang, "").split())
        self._stemmer = Stemmer.Stemmer(lang, 0) if lang in _PLURAL_IN_S else None
        self._stemming = threading.Lock()  # a stemmer holds state

    def __missing__(self, word: str) -> int:
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        self[word] = code = self._code(word)
        return code

    def _code(self, word: str) -> int:
        if word in self.negators:
            return key_of(word) | NEGATOR
        if word in CLAUSE_MARKS:
            return CLAUSE_END
        if not 1 < len(word) <= MAX_WORD_LENGTH or word.isnumeric() or word in self.stop_words:
            return SKIPPED
        if _SERIAL_NUMBER.search(word):
            return SKIPPED
        singular = self._singular(word)
        if singular in self.stop_words:
            return SKIPPED
        return key_of(singular) | (PLURAL if singular != word else 0)

    def _singular(self, word: str) -> str:
        if self._stemmer is None or len(word) < 4 or not word.endswith("s"):
            return word
        with self._stemming:
            plural, singular = self._stemmer.stemWords([word, word[:-1]])
        return word[:-1] if plural == singular else word


def key_of(word: str) -> int:
    """The key of a word that is neither a plural nor a negator. It is alike in every language."""
    return xxhash.xxh3_64_intdigest(word.encode()) & ~(NEGATOR | PLURAL)
