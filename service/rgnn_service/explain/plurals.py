"""Plurals that are more than an added "s", which the graph keeps apart from their singulars."""

import re
import unicodedata
from collections.abc import Iterator

# For each language: the plural's ending, and the singular's in its place. Accents are ignored.
_ENDINGS = {
    "ca": {"es": "a", "ns": "", "os": ""},
    "de": {"(?<=e)n": "", "e[nr]?": "", "s": ""},
    "en": {
        "(?<=[sxzo])es|(?<=[cs]h)es|s": "",
        "ies": "y",
        "(?<=[ael])ves": "f",
        "(?<=[nw]i)ves": "fe",
        "men": "man",
    },
    "es": {"(?<=[dijlnrsuxy])es|s": "", "ces": "z"},
    "fr": {"aux": "al", "(?<=u)x|s": ""},
    "it": {"i": "o", "(?<=[lnrt])i": "e", "(?<=[cg])he|e": "a"},
    "nl": {"en|s": ""},
    "pt": {"[oa]es": "ao", "(?<=[aeou])is": "l", "ns": "m", "(?<=[rsz])es|s": ""},
    "sv": {"[ae]r": "", "or": "a"},
}
_RULES = {
    lang: [(re.compile(f"(?:{plural})$"), singular) for plural, singular in endings.items()]
    for lang, endings in _ENDINGS.items()
}
_MIN_SINGULAR = 3
_MIN_BEFORE_S = 4  # "news" and "lens" are no plurals, and the graph has merged those that are
_ACCENTS = re.compile("[\u0300\u0301\u0302\u0303\u0308]")


def unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))


def singulars(word: str, lang: str) -> Iterator[str]:
    """What the word's singular could be, without accents, were it a plural."""
    word = unaccented(word)
    for ending, replacement in _RULES.get(lang, ()):
        if found := ending.search(word):
            singular = word[: found.start()] + replacement
            if len(singular) >= (_MIN_BEFORE_S if found[0] == "s" else _MIN_SINGULAR):
                yield singular
