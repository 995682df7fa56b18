"""Cutting a text into words, and what a language makes of each."""

import tomllib
from collections.abc import Iterable
from enum import IntEnum
from importlib import resources
from typing import NamedTuple

import regex
import xxhash
from icu4py.breakers import WordBreaker

from rgnn.text.lemmas import lemma_of, spelling_of

CLAUSE_MARKS = ".,;:!?()。、，！？،؛؟।"
NEGATOR = 1
"""This bit of a key marks a negator."""

MAX_WORD_LENGTH = 40
_LISTS = tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))

_APOSTROPHE = regex.compile(r"['’](?=\p{Latin})(?!(?<=[nN].)[tT]\b)")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")
# These are numbers, serial numbers, and the short endings of Japanese words.
_NO_KEYWORD = regex.compile(r"^\P{L}*$|\d{7}|^(?!いい)\p{Hiragana}{2}$")
_ONE_CHARACTER_WORD = {"zh": r"\p{Han}", "ja": r"\p{Han}", "ko": r"\p{Hangul}"}


class Role(IntEnum):
    """What a segment of a text is to a graph. From STOP_WORD on they are words."""

    SPACE = 0
    GAP = 1
    CLAUSE_END = 2
    STOP_WORD = 3  # Numbers and lone letters count as stop words too.
    LIMITER = 4  # It lifts a negation, as in "not only quiet".
    KEYWORD = 5
    NEGATOR = 6  # It is a keyword too.


class Word(NamedTuple):
    """A word that can be a node of a graph."""

    spelling: str
    lemma: str
    key: int  # A hash of the lemma, which is the same in every language.


def segments(text: str) -> Iterable[str]:
    """Words, spaces and marks, each as long as its part of the text."""
    # ICU would keep "good.Bad", "a_b" and "l'hôtel" in one piece.
    text = text.replace(".", "!").replace(":", "!").replace("_", " ").replace("´", "'")
    if "'" in text or "’" in text:
        text = _APOSTROPHE.sub(" ", text)
    return WordBreaker(text, "und")


def key_of(lemma: str) -> int:
    # Stored vocabularies have their keys' two lowest bits clear, but for a negator's.
    return xxhash.xxh3_64_intdigest(lemma.encode()) & ~0b11


class Lexicon(dict[str, Word | Role]):
    """Maps one language's segments to keywords, or else to roles, working each out once."""

    def __init__(self, lang: str, stop_words: Iterable[str], keep_negators: bool) -> None:
        def listed(name: str) -> frozenset[str]:
            return frozenset(_LISTS.get(lang, {}).get(name, "").split())

        self._lang = lang
        self._one_character_word = regex.compile(_ONE_CHARACTER_WORD.get(lang, "(?!)"))
        self._negators = listed("negators") if keep_negators else frozenset()
        self._limiters = listed("limiters")
        self._content = listed("content")
        self._function_words = listed("function").union(stop_words, listed("negators"))

    def __missing__(self, segment: str) -> Word | Role:
        if len(segment) > MAX_WORD_LENGTH:
            return Role.STOP_WORD
        self[segment] = word = self._word(segment)
        return word

    def _word(self, segment: str) -> Word | Role:
        if segment == " ":
            return Role.SPACE
        if not _ALPHANUMERIC.search(segment):
            return Role.CLAUSE_END if segment in CLAUSE_MARKS else Role.GAP
        spelling = spelling_of(segment, self._lang)
        if spelling in self._negators:
            return Word(spelling, spelling, key_of(spelling) | NEGATOR)
        if spelling in self._limiters:
            return Role.LIMITER
        is_letter = len(spelling) == 1 and not self._one_character_word.match(spelling)
        if is_letter or _NO_KEYWORD.search(spelling):
            return Role.STOP_WORD
        lemma = lemma_of(spelling, self._lang, capitalised=not segment.islower())
        forms = {spelling, lemma}
        if forms & self._function_words and not forms & self._content:
            return Role.STOP_WORD
        return Word(spelling, lemma, key_of(lemma))
