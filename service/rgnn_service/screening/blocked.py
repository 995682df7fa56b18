"""Finding the shop's blocked words and phrases in a text, in any of their forms."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rgnn.text.lemmas import lemma_of, look_up
from rgnn_service.screening.phrases import UNSPACED, readings

MAX_BLOCK_LENGTH = 100

_LONGEST_ENDING = 3
_SHORTEST_STEM = 4
_MOST_PIECES = 3  # "Rivalmart" is also found in "rival mart" and "ri-val-mart".
_CACHED_WORDS = 50_000
_ACCENTS = dict.fromkeys(range(0x300, 0x370))

Forms = frozenset[str]
Index = dict[str, list[list[Forms]]]
"""The phrases, under each form of their first word."""


class BlockedWords:
    def __init__(self, phrases: Iterable[str]) -> None:
        """The phrases are `plain`."""
        phrases = list(phrases)
        self._unspaced = [phrase.replace(" ", "") for phrase in phrases if UNSPACED.search(phrase)]
        self._phrases = [phrase.split() for phrase in phrases if not UNSPACED.search(phrase)]
        self._phrases += [["".join(words)] for words in self._phrases if len(words) > 1]
        self._whole = {_unaccented(words[0]) for words in self._phrases if len(words) == 1}
        self._indexes: dict[str, Index] = {}
        self._forms = lru_cache(_CACHED_WORDS)(_forms_in_text)

    def are_in(self, text: str, lang: str) -> bool:
        if not (self._phrases or self._unspaced):
            return False
        return any(self._are_in(reading.split(), lang) for reading in readings(text))

    def _are_in(self, words: list[str], lang: str) -> bool:
        joined = "".join(words)
        if not joined.isascii() and any(phrase in joined for phrase in self._unspaced):
            return True
        index = self._index(lang)
        forms = [self._forms(word[:MAX_BLOCK_LENGTH], lang) for word in words]
        for k, own in enumerate(forms):
            for phrase in (phrase for form in own for phrase in index.get(form, ())):
                found = forms[k : k + len(phrase)]
                if len(found) == len(phrase) and all(map(frozenset.intersection, phrase, found)):
                    return True
        pieces = list(map(_unaccented, words))
        return any(
            "".join(pieces[k : k + count]) in self._whole
            for count in range(2, _MOST_PIECES + 1)
            for k in range(len(pieces) - 1)
        )

    def _index(self, lang: str) -> Index:
        if lang not in self._indexes:
            index: Index = defaultdict(list)
            for words in self._phrases:
                phrase = [_forms(word, lang) | _stems(word, 1) for word in words]
                for form in phrase[0]:
                    index[form].append(phrase)
            self._indexes[lang] = index
        return self._indexes[lang]


def _forms(word: str, lang: str) -> Forms:
    lemmas = lemma_of(word, lang), lemma_of(word, lang, capitalised=True), look_up(word, lang)
    return frozenset(_unaccented(form.lower()) for form in (word, *lemmas) if form)


def _forms_in_text(word: str, lang: str) -> Forms:
    """No dictionary declines a name, so an unknown word may be a blocked one with an ending."""
    forms = _forms(word, lang)
    return forms if look_up(word, lang) else forms | _stems(word, _LONGEST_ENDING)


def _stems(word: str, longest_ending: int) -> Forms:
    """They end in a hyphen, so that a stem never equals a whole word."""
    word = _unaccented(word)
    shortest = max(len(word) - longest_ending, _SHORTEST_STEM)
    return frozenset(f"{word[:length]}-" for length in range(shortest, len(word) + 1))


def _unaccented(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFD", word).translate(_ACCENTS)
