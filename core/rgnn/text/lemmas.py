"""How a word is spelled for people, and the lemma that it shares with its other forms."""

import re
from collections.abc import Sequence

from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

# Read from its compressed form, a language's dictionary takes a sixth of the memory.
_DICTIONARIES = StreamDictionaryFactory(cache_max_size=len(SUPPORTED_LANGUAGES))
_LOOKUP = DictionaryLookupStrategy(_DICTIONARIES)
_WITH_AFFIXES = DefaultStrategy(dictionary_factory=_DICTIONARIES)
_DICTIONARY_OF = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}

_CONTRACTED_NOT = re.compile(r".*n['’]t|(?:do|does|did|is|was|ca|wo)nt")
_ARABIC_MARKS = re.compile("[\u0640\u064b-\u0652\u0670]")  # These are tatweel and the vowel marks.
_ALEFS = str.maketrans("أإآٱ", "اااا")
_ENGLISH_PLURAL = ("s", "men", "children", "feet", "teeth")
_PLURAL_IN_S = {"ca", "en", "es", "fr", "pt"}
_STRESSED = dict(zip("aeiou", "áéíóú", strict=True))

# Korean particles: those that follow an open syllable, and those that follow a closed one.
_PARTICLES = ("는", "를", "에서", "에"), ("은", "을", "에서", "에", "으로")
_SUBJECT = ("가",), ()
# Nouns end in these syllables too, so they are cut from the lemma but still shown.
_LIKELY_PARTICLES = ("와", "로", "도", "의", "만"), ("이", "과", "로", "도", "의", "만")
_FINAL_CONSONANTS = 28  # Unicode orders syllables by their final, with none first.


def spelling_of(written: str, lang: str) -> str:
    """The word in lower case, without the marks and particles that are no part of it."""
    word = _lower(written, lang)
    if lang == "es" and word.isascii():
        return _with_stress(word)
    if lang == "en" and _CONTRACTED_NOT.fullmatch(word):
        return "not"
    if _is_korean(word):
        word = _without_particle(word, _SUBJECT, least=2)
        return _without_particle(_without_particle(word, _PARTICLES), _PARTICLES)
    return _ARABIC_MARKS.sub("", word)


def lemma_of(word: str, lang: str) -> str:
    """The dictionary form of a spelling. A word that no dictionary knows is its own."""
    if _is_korean(word):
        while (stem := _without_particle(word, _LIKELY_PARTICLES, least=2)) != word:
            word = stem
        return word
    if lang == "en" and not word.endswith(_ENGLISH_PLURAL):
        return word  # Other English forms are often words of their own: parking, dining, tired.
    if lang == "ar":  # Articles, prepositions and pronouns are all written onto the word.
        return (_WITH_AFFIXES.get_lemma(word, lang) or word).translate(_ALEFS)
    if (dictionary := _DICTIONARY_OF.get(lang, lang)) not in SUPPORTED_LANGUAGES:
        return word
    if lemma := _LOOKUP.get_lemma(word, dictionary):
        return _lower(lemma, lang).replace("ё", "е")
    is_plural = len(word) > 3 and word.endswith("s") and word[-2] not in "siu"
    return word[:-1] if is_plural and lang in _PLURAL_IN_S else word.replace("ё", "е")


def _lower(word: str, lang: str) -> str:
    word = word.replace("İ", "i")
    return (word.replace("I", "ı") if lang in ("tr", "az") else word).lower()


def _with_stress(word: str) -> str:
    """Gives a Spanish word back the accent that it was typed without, as in "pelicula"."""
    vowels = [k for k, letter in enumerate(word) if letter in _STRESSED][-3:]
    candidates = word, *(word[:k] + _STRESSED[word[k]] + word[k + 1 :] for k in vowels)
    return next((known for known in candidates if _LOOKUP.exact_lemma(known, "es")), word)


def _is_korean(word: str) -> bool:
    return "가" <= word[-1] <= "힣"


def _without_particle(word: str, particles: Sequence[Sequence[str]], least: int = 1) -> str:
    """The word without a particle that suits it, if `least` syllables remain."""
    for is_closed, suited in enumerate(particles):
        for stem in (word.removesuffix(particle) for particle in suited):
            if least <= len(stem) < len(word):
                ends_closed = (ord(stem[-1]) - ord("가")) % _FINAL_CONSONANTS > 0
                if ends_closed == is_closed or not _is_korean(stem):
                    return stem
    return word
