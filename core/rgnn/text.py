"""From a review as it was written to its words."""

import html
import unicodedata

import regex

# Repeats that could backtrack are bounded, so that no text takes more than linear time.
_TAG = regex.compile(r"</?[a-zA-Z][a-zA-Z0-9]{0,15}(?:\s[^<>]{0,500})?/?>")
_ADDRESS = regex.compile(
    r"(?:https?://|www\.)\S{1,2000}|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
)
_OVERLONG_ENTITY = regex.compile(r"&#[0-9]{20,}")  # thousands of digits make `unescape` raise
_PILED_ACCENTS = regex.compile(r"(?<=\p{M}{30})\p{M}+")  # normalising sorts them in quadratic time
_SOFT_HYPHEN = "\u00ad"
_CONTRACTED_NOT = regex.compile(r"n['’]t\b")

CLAUSE_MARKS = ".,;:!?()。、，！？"
# Chinese and Japanese put no space between words, so each two neighbouring ideographs count as one.
_TOKEN = regex.compile(
    rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[\p{{Han}}\p{{Hiragana}}]]+|\p{{Han}}+|[{CLAUSE_MARKS}]"
)
_ASCII_MARKS = [(mark, f" {mark} ") for mark in CLAUSE_MARKS if mark.isascii()]
_ASCII_GAPS = {code: " " for code in range(128) if not _TOKEN.match(chr(code))}
_IDEOGRAPHS = regex.compile(r"\p{Han}{3}")


def plain(text: str) -> str:
    """The text as a reader sees it: no HTML tags or entities, and accents in one form."""
    if "&" in text:
        for _ in range(2):  # exports often escape twice
            text = html.unescape(_OVERLONG_ENTITY.sub(" ", text))
    if "<" in text:
        text = _TAG.sub(" ", text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _PILED_ACCENTS.sub("", text.replace(_SOFT_HYPHEN, "")))


def split_words(text: str) -> list[str]:
    """The lower-case words and clause marks of a plain text, without links or e-mail addresses."""
    text = text.lower()
    if "@" in text or "://" in text or "www." in text:
        text = _ADDRESS.sub(" . ", text)
    if "n't" in text or "n’t" in text:
        text = _CONTRACTED_NOT.sub(" not", text)
    if text.isascii():
        # The same words as the pattern gives, in a fraction of the time.
        text = text.translate(_ASCII_GAPS)
        for mark, spaced in _ASCII_MARKS:
            text = text.replace(mark, spaced)
        return text.split()
    return [word for run in _TOKEN.findall(text) for word in _pairs_of_ideographs(run)]


def _pairs_of_ideographs(run: str) -> list[str]:
    if run[0] >= "\u2e80" and _IDEOGRAPHS.match(run):
        return [run[k : k + 2] for k in range(len(run) - 1)]
    return [run]
