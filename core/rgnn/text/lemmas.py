"""How a word is spelled for people, and the lemma that it shares with its other forms."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache

from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy, LemmatizationStrategy
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

_DICTIONARY_OF = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}
_LOADING = threading.Lock()  # Without it, each waiting thread would load a copy of a dictionary.

_CONTRACTED_NOT = re.compile(
    r".*n['’]t|(?:do|does|did|is|are|was|were|ha(?:s|d|ve)|ca|wo|(?:c|w|sh)ould)nt"
)
_WIDE_FORMS = re.compile("[\uff00-\uffef]+")
_NEGATIVE_PREFIX = re.compile("(?:nie|ne|не|نمی)(?=.{4})")
_TURKISH_NEGATIVE = re.compile("m[ae](?![kl])|m[ıiuü]yor|s[ıiuü]z")
_DICTIONARY_ERRORS = {"lense": "lens", "wive": "wife"}
_ARABIC_MARKS = re.compile("[\u0640\u064b-\u0652\u0670]")  # These are tatweel and the vowel marks.
_SAME_LETTERS = str.maketrans("ёأإآٱ", "еاااا")
_ENGLISH_PLURAL = ("s", "men", "children", "feet", "teeth")
_PLURAL_IN_S = {"ca", "en", "es", "fr", "pt"}
_STRESSED = dict(zip("aeiou", "áéíóú", strict=True))

# Korean particles: those that follow an open syllable, and those that follow a closed one.
_PARTICLES = ("가", "는", "를", "에서", "에"), ("은", "을", "에서", "에", "으로")
# Words end in these syllables too, so they are cut from the lemma but still shown.
_LIKELY_PARTICLES = ("와", "로", "도", "의", "만"), ("과", "로", "도", "의", "만")
_SHORT_WORDS_PARTICLES = ("는", "를", "에"), ("이", "은", "을", "에")
_FINAL_CONSONANTS = 28  # Unicode orders syllables by their final, with none first.


def spelling_of(written: str, lang: str) -> str:
    """The word in lower case, without the marks and particles that are no part of it."""
    word = _WIDE_FORMS.sub(_narrowed, written).replace("İ", "i")
    if lang == "tr" and "I" in word:  # In a foreign word, such as "WIFI", it has a dot.
        dotless = word.replace("I", "ı").lower()
        return dotless if not word.isascii() or look_up(dotless, lang) else word.lower()
    word = word.lower()
    if lang == "es" and written.islower():  # A name, such as "Paul", must not get an accent.
        return _with_stress(word)
    if lang == "en" and _CONTRACTED_NOT.fullmatch(word):
        return "not"
    if _is_korean(word):
        return _without_particle(_without_particle(word, _PARTICLES), _PARTICLES)
    return _ARABIC_MARKS.sub("", word)


def lemma_of(word: str, lang: str, capitalised: bool = False) -> str:
    """The dictionary form of a spelling. A word that no dictionary knows is its own."""
    if _is_korean(word):
        word = _without_particle(word, _LIKELY_PARTICLES)
        return _without_particle(word, _SHORT_WORDS_PARTICLES, least=1)
    if lang == "en" and not word.endswith(_ENGLISH_PLURAL):
        return word  # Other English forms are often words of their own: parking, dining, tired.
    if lang == "es" and capitalised:
        word = _with_stress(word)
    # A capital tells a German noun from a verb: Buch, buchen.
    lemma = look_up(word.capitalize() if capitalised and lang == "de" else word, lang)
    if lemma is None:
        is_plural = len(word) > 3 and word.endswith("s") and word[-2] not in "siu"
        lemma = word[:-1] if is_plural and lang in _PLURAL_IN_S else word
    lemma = lemma.replace("İ", "i").lower()
    if _loses_a_negation(word, lemma, lang):
        return word
    return _DICTIONARY_ERRORS.get(lemma, lemma).translate(_SAME_LETTERS)


def look_up(word: str, lang: str) -> str | None:
    """The lemma that the language's dictionary gives, if it has the word."""
    if (dictionary := _DICTIONARY_OF.get(lang, lang)) not in SUPPORTED_LANGUAGES:
        return None
    with _LOADING:
        return load_dictionary(dictionary).get_lemma(word, dictionary)


@cache
def load_dictionary(name: str) -> LemmatizationStrategy:
    """Its first look-up reads it, which takes up to two seconds and 50 MB."""
    # Read from its compressed form, a language's dictionary takes a sixth of the memory.
    streams = StreamDictionaryFactory()
    if name == "ar":  # Arabic writes articles, prepositions and pronouns onto the word.
        return DefaultStrategy(dictionary_factory=streams)
    return DictionaryLookupStrategy(streams)


def _narrowed(wide: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", wide[0])


def _loses_a_negation(word: str, lemma: str, lang: str) -> bool:
    """Dictionaries give "doesn't work" the lemma of "works" where it is one word."""
    if lang == "tr":
        stem = lemma.removesuffix("mak").removesuffix("mek")
        return bool(_TURKISH_NEGATIVE.search(word, len(stem)))
    prefix = _NEGATIVE_PREFIX.match(word)
    return prefix is not None and not lemma.startswith(prefix[0])


def _with_stress(word: str) -> str:
    """Gives a Spanish word back the accent that it was typed without, as in "pelicula"."""
    vowels = [k for k, letter in enumerate(word) if letter in _STRESSED and word.isascii()][-3:]
    candidates = word, *(word[:k] + _STRESSED[word[k]] + word[k + 1 :] for k in vowels)
    return next((known for known in candidates if look_up(known, "es")), word)


def _is_korean(word: str) -> bool:
    return "가" <= word[-1] <= "힣"


def _without_particle(word: str, particles: Sequence[Sequence[str]], least: int = 2) -> str:
    """The word without a particle that suits it, if `least` syllables remain."""
    for is_closed, suited in enumerate(particles):
        for stem in (word.removesuffix(particle) for particle in suited):
            if least <= len(stem) < len(word):
                ends_closed = (ord(stem[-1]) - ord("가")) % _FINAL_CONSONANTS > 0
                if ends_closed == is_closed or not _is_korean(stem):
                    return stem
    return word
