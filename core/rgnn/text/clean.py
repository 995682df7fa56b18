"""From a review as it was written to its words."""

import re
import unicodedata

import regex

from rgnn.text.markup import without_markup

_SPACES = re.compile("  +")
# Text from Windows that was read as Latin-1 has these controls for its apostrophes and dashes.
_MISREAD = re.compile("[\x80-\x9f]")
# Emoji and many scripts need their joiners. Anywhere else these only break a word or an address.
_UNSEEN = r"[\p{Cc}\p{Default_Ignorable_Code_Point}]"
_JOINED = r"[[\p{L}\p{M}\p{S}]--[\p{ASCII}\p{Latin}\p{Greek}\p{Cyrillic}\p{Inherited}\p{DI}]]"
_JOINER = rf"{_JOINED}(?:[\u200b-\u200d\ufe0f]|\ufe0f\u200d)|🏴[\U000e0020-\U000e007f]{{1,8}}"
_INVISIBLE = regex.compile(rf"(?V1){_UNSEEN}(?<!{_JOINER}){_UNSEEN}*+")
# Normalising sorts accents in quadratic time.
_PILED_ACCENTS = regex.compile(r"\p{M}(?<!\p{M}{2})\p{M}{29}\K\p{M}+")
_CONTRACTED_NOT = re.compile(r"n['’]t\b")

CLAUSE_MARKS = ".,;:!?()。、，！？"
# Chinese and Japanese put no space between words, so each two neighbouring ideographs count as one.
_TOKEN = regex.compile(
    rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[\p{{Han}}\p{{Hiragana}}]]+|\p{{Han}}+|[{CLAUSE_MARKS}]"
)
_ASCII_MARKS = [(mark, f" {mark} ") for mark in CLAUSE_MARKS if mark.isascii()]
_ASCII_GAPS = {code: " " for code in range(128) if not _TOKEN.match(chr(code))}
_ASCII_BETWEEN_WORDS = {code: " " for code in range(128) if not chr(code).isalnum()}
_BETWEEN_WORDS = regex.compile(r"[^ \p{L}\p{M}\p{N}]|[\p{Han}\p{Hiragana}]")
IDEOGRAPH = regex.compile(r"\p{Han}")
_IDEOGRAPHS = regex.compile(r"\p{Han}{3}")


def plain(text: str) -> str:
    """The text as a reader sees it: on one line, without HTML, and with accents in one form."""
    text = without_markup(text)
    if not (printable := text.isprintable()):
        for control in set(_MISREAD.findall(text)):
            text = text.replace(control, control.encode("latin-1").decode("cp1252", "ignore"))
        text = " ".join(text.split())
    if not (printable and _is_latin_1(text)):
        text = unicodedata.normalize("NFC", _PILED_ACCENTS.sub("", _INVISIBLE.sub("", text)))
    return _SPACES.sub(" ", text).strip()


def split_words(text: str) -> list[str]:
    """The lower-case words and clause marks of a plain text."""
    text = text.lower()
    if "'" in text or "’" in text:
        text = _CONTRACTED_NOT.sub(" not", text)
    if text.isascii():
        # The same words as the pattern gives, in a fraction of the time.
        text = text.translate(_ASCII_GAPS)
        for mark, spaced in _ASCII_MARKS:
            if mark in text:
                text = text.replace(mark, spaced)
        return text.split()
    runs: list[str] = _TOKEN.findall(text)
    if not _IDEOGRAPHS.search(text):
        return runs
    return [word for run in runs for word in _pairs_of_ideographs(run)]


def blank_between_words(text: str) -> str:
    """A space in the place of each character that is no part of a word, or is an ideograph."""
    return text.translate(_ASCII_BETWEEN_WORDS) if text.isascii() else _BETWEEN_WORDS.sub(" ", text)


def _is_latin_1(text: str) -> bool:
    return text.isascii() or len(text.encode("latin-1", "ignore")) == len(text)


def _pairs_of_ideographs(run: str) -> list[str]:
    if run[0] >= "\u2e80" and _IDEOGRAPHS.match(run):
        return [run[k : k + 2] for k in range(len(run) - 1)]
    return [run]
