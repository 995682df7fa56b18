"""What one reviewer could plant in a quote: a person, a street address, or a rival's name."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from rgnn.text.lemmas import look_up
from rgnn.text.words import MAX_WORD_LENGTH, segments
from rgnn_service.screening.phrases import Phrases, listed, plain

_CACHED_WORDS = 100_000
_CUE_REACH = 30  # This many characters on each side of a word can hold a cue.
_SHORTEST_UNKNOWN = 4  # Shorter ones are mostly units and abbreviations.
_SHORTEST_PART = 4

_CAPITALISES_NOUNS = {"de", "lb"}
_JOINS_NOUNS = {"da", "de", "et", "fi", "hu", "is", "lb", "nl", "no", "sv"}
_WITHOUT_DICTIONARY = {"ja", "ko", "th", "vi", "zh"}
_OPENERS = frozenset('.!?…:"“«„¿¡(-–—*')

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_HYPHENATED = re.compile(r"\b\w{1,20}(?:-\w{1,20}){1,3}\b")
_SPELLED_OUT = re.compile(r"(?<![\w'’])[^\W\d](?:[ ._-][^\W\d]\b){3}")
# The word cutter leaves a Chinese or Thai word that it does not know in small pieces.
_PIECE = regex.compile(r"\p{Han}|\p{Thai}{1,4}")


class _Cues(NamedTuple):
    """A language's lists, which lists.toml describes."""

    given_names: frozenset[str]
    also_words: frozenset[str]
    not_names: frozenset[str]
    word_endings: tuple[str, ...]
    name_shape: regex.Pattern[str]
    before: Phrases
    after: Phrases
    not_people: Phrases
    harmful: Phrases


class _Traits(NamedTuple):
    is_given_name: bool = False
    is_capitalised: bool = False
    is_rare: bool = False
    is_name: bool = False  # It is rare, and is taken for a name wherever it stands.
    is_piece: bool = False


class NameFinder:
    def __init__(self, is_rare: Callable[[str, str], bool]) -> None:
        """`is_rare` says of a word and its language whether few of the shop's reviewers use it."""
        self._is_rare = is_rare
        self._traits = lru_cache(_CACHED_WORDS)(self._traits_of)

    def finds(self, text: str, lang: str) -> bool:
        cues = _cues(lang)
        if cues.harmful.are_in(plain(text)) or _SPELLED_OUT.search(text):
            return True
        if "-" in text:  # "Wi-Fi" may be common where "Wi" is not.
            for whole in _HYPHENATED.findall(text):
                text = text if self._traits(whole, lang).is_rare else text.replace(whole, "0")
        end, follows_piece, opens = 0, False, True
        for segment in segments(text):
            start, end = end, end + len(segment)
            if segment == " ":
                continue
            if len(segment) > MAX_WORD_LENGTH:
                return True
            word = self._traits(segment, lang)
            has_capital = word.is_capitalised and not opens
            if word.is_name or (word.is_rare and has_capital) or (word.is_piece and follows_piece):
                return True
            if word.is_given_name or word.is_rare or has_capital:
                before = plain(text[max(start - _CUE_REACH, 0) : start])
                if (
                    (word.is_given_name and not cues.not_people.end(before))
                    or cues.before.end(before)
                    or (word.is_rare and cues.after.start(plain(text[end : end + _CUE_REACH])))
                ):
                    return True
            follows_piece, opens = word.is_piece, segment in _OPENERS
        return False

    def _traits_of(self, written: str, lang: str) -> _Traits:
        cues, letters = _cues(lang), max(_LETTERS.findall(written), key=len, default="")
        word, is_title = plain(letters), letters.istitle() and len(letters) > 1
        if not word or word in cues.not_names:
            return _Traits()
        is_given_name = word in cues.given_names and (is_title or word not in cues.also_words)
        is_capitalised = is_title and lang not in _CAPITALISES_NOUNS
        if not self._is_rare(written, lang):
            return _Traits(is_given_name, is_capitalised)
        is_name = bool(cues.name_shape.match(written)) or (
            not word.endswith(cues.word_endings) and _is_no_ordinary_word(word, lang)
        )
        return _Traits(is_given_name, is_capitalised, True, is_name, bool(_PIECE.fullmatch(word)))


@cache
def _cues(lang: str) -> _Cues:
    return _Cues(
        frozenset(map(plain, listed("given_names", lang))),
        frozenset(listed("also_words", lang)),
        frozenset(listed("not_names", lang)),
        tuple(listed("word_endings", lang)),
        regex.compile("|".join(listed("name_shapes", lang)) or "(?!)"),
        Phrases(listed("before", lang)),
        Phrases(listed("after", lang)),
        Phrases(listed("not_people", lang)),
        Phrases(listed("addresses", lang) + listed("accusations", lang)),
    )


def _is_no_ordinary_word(word: str, lang: str) -> bool:
    """Whether the dictionaries lack the word, or know it only as a name."""
    if len(word) < _SHORTEST_UNKNOWN or (lang in _WITHOUT_DICTIONARY and not word.isascii()):
        return False
    if lemma := look_up(word, lang) or (word.isascii() and look_up(word, "en")):
        return str(lemma).istitle() and lang not in _CAPITALISES_NOUNS
    return not (lang in _JOINS_NOUNS and _is_compound(word, lang))


def _is_compound(word: str, lang: str) -> bool:
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return any(look_up(word[:cut], lang) and look_up(word[cut:], lang) for cut in cuts)
