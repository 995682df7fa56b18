"""What one reviewer could plant in a quote: a person, a street address, or a rival's name."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from rgnn.text.lemmas import _look_up
from rgnn.text.words import segments
from rgnn_service.screening.phrases import Phrases, listed, plain

_CACHED_WORDS = 100_000
_CUE_REACH = 30  # This many characters on each side of a word can hold a cue.
_SHORTEST_UNKNOWN = 3
_SHORTEST_PART = 3

_CAPITALISES_NOUNS = {"de", "lb"}
_JOINS_NOUNS = {"da", "de", "et", "fi", "hu", "is", "lb", "nl", "no", "sv"}
_WITHOUT_DICTIONARY = {"ja", "ko", "th", "vi", "zh"}
_OPENERS = frozenset('.!?…:"“«„¿¡(-–—*')

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_SPELLED_OUT = re.compile(r"(?<![\w'’])[^\W\d](?:[ ._-][^\W\d]\b){3}")
# The word cutter leaves a Chinese or Thai word that it does not know in small pieces.
_PIECE = regex.compile(r"\p{Han}|\p{Thai}{1,4}")


class _Cues(NamedTuple):
    given_names: frozenset[str]
    name_shape: regex.Pattern[str]
    before: Phrases
    after: Phrases
    not_people: Phrases
    harmful: Phrases


class _Traits(NamedTuple):
    is_rare: bool = False
    is_name: bool = False  # It is taken for one wherever it stands.
    is_given_name: bool = False
    is_capitalised: bool = False
    is_piece: bool = False


_ORDINARY = _Traits()


class NameFinder:
    def __init__(self, is_rare: Callable[[str, str], bool]) -> None:
        """`is_rare` says of a word and its language whether few of the shop's reviewers use it."""
        self._is_rare = is_rare
        self._traits = lru_cache(_CACHED_WORDS)(self._traits_of)

    def finds(self, text: str, lang: str) -> bool:
        cues = _cues(lang)
        if cues.harmful.are_in(plain(text)) or _SPELLED_OUT.search(text):
            return True
        end, previous, opens = 0, _ORDINARY, True
        for segment in segments(text):
            end += len(segment)
            if segment == " ":
                continue
            word = self._traits(segment, lang)
            if word is not _ORDINARY:
                start = end - len(segment)
                before = plain(text[max(start - _CUE_REACH, 0) : start])
                if word.is_name or (word.is_given_name and not cues.not_people.end(before)):
                    return True
                if word.is_rare and (
                    (word.is_capitalised and not opens)
                    or (word.is_piece and previous.is_piece)
                    or cues.before.end(before)
                    or cues.after.start(plain(text[end : end + _CUE_REACH]))
                ):
                    return True
            previous, opens = word, segment in _OPENERS
        return False

    def _traits_of(self, written: str, lang: str) -> _Traits:
        if not (runs := _LETTERS.findall(written)):
            return _ORDINARY
        cues, letters = _cues(lang), max(runs, key=len)
        word = plain(letters)
        is_given_name = word in cues.given_names
        if not self._is_rare(written, lang):
            return _Traits(is_given_name=True) if is_given_name else _ORDINARY
        return _Traits(
            True,
            bool(cues.name_shape.match(written)) or _is_no_ordinary_word(word, lang),
            is_given_name,
            letters.istitle() and len(letters) > 1 and lang not in _CAPITALISES_NOUNS,
            bool(_PIECE.fullmatch(written)),
        )


@cache
def _cues(lang: str) -> _Cues:
    return _Cues(
        frozenset(map(plain, listed("given_names", lang))) - set(listed("not_names", lang)),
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
    if lemma := _look_up(word, lang) or (word.isascii() and _look_up(word, "en")):
        return str(lemma).istitle() and lang not in _CAPITALISES_NOUNS
    return not (lang in _JOINS_NOUNS and _is_compound(word, lang))


def _is_compound(word: str, lang: str) -> bool:
    cuts = range(_SHORTEST_PART + 1, len(word) - _SHORTEST_PART)
    return any(_look_up(word[:cut], lang) and _look_up(word[cut:], lang) for cut in cuts)
