"""The grammar that sentences for shoppers share, in each language that they are written in."""

import re
from collections.abc import Iterable, Sequence

from rgnn.opinions.aspects import Aspect

LANGUAGES = "en", "es", "fr", "de", "pt"

_AND = {"en": "and", "es": "y", "fr": "et", "de": "und", "pt": "e"}
_SPANISH_I = re.compile("h?[ií](?![aeou])", re.IGNORECASE)
_THOUSANDS = {"en": ",", "es": ".", "fr": "\u202f", "de": ".", "pt": "."}
_ACCUSATIVE = {"der": "den"}
_CONTRACTIONS = {
    "es": {"de el": "del", "a el": "al"},
    "fr": {"de le": "du", "de les": "des", "à le": "au", "à les": "aux"},
    "pt": {"de o": "do", "de a": "da", "de os": "dos", "de as": "das"},
}


def language_for(asked: str | None, usual: Iterable[str]) -> str:
    """The one asked for, or else the first usual one, that sentences exist in. Or else English."""
    return next((lang for lang in (asked, *usual) if lang and lang in LANGUAGES), "en")


def listed(parts: Sequence[str], lang: str) -> str:
    """As in "a, b and c"."""
    *first, last = parts
    conjunction = "e" if lang == "es" and _SPANISH_I.match(last) else _AND[lang]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def with_article(aspect: Aspect, preposition: str = "") -> str:
    """The aspect as the object of a verb or a preposition: *the staff*, *del guion*, *den Klang*.

    German gets the accusative, so its sentences need a verb or a preposition that takes it.
    """
    article = aspect.article
    if aspect.lang == "de":
        article = _ACCUSATIVE.get(article, article)
    before = f"{preposition} {article}".strip()
    before = _CONTRACTIONS.get(aspect.lang, {}).get(before, before)
    is_elided = before.endswith(("'", "’"))
    return f"{before}{'' if is_elided else ' '}{aspect.name}".lstrip()


def number(value: float, lang: str) -> str:
    """With at most one decimal, as in 1,204 or 4.5."""
    whole, _, tenth = f"{value:z,.1f}".removesuffix(".0").partition(".")
    point = "." if lang == "en" else ","
    return whole.replace(",", _THOUSANDS[lang]) + (point + tenth if tenth else "")
