"""The screen's word lists, and finding their phrases in a text however it is typed."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib import resources

import regex

_LISTS = tomllib.loads(resources.files(__package__).joinpath("lists.toml").read_text("utf-8"))

# These scripts put no space between words, or none before a particle.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(f"[{_UNSPACED}]")
_RUN = regex.compile(rf"(?V1)[{_UNSPACED}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+")
_ASCII_RUN = re.compile("[a-z0-9]+")
_SAME_LETTERS = str.maketrans("ёأإآ", "еااا", "\u0307\u0640")  # İ leaves its dot behind.

_HINT_OF_DISGUISE = re.compile(r"[\d@$]|!\w|(\w)\1\1|\b\w\W\w\W\w\b")
_STAND_INS = str.maketrans("013457@$!", "oieastasi")
# A model's name, such as A55, has too few letters to count.
_WITH_STAND_INS = re.compile(r"(?<![\w@$])(?=\S{0,20}?[a-z@$]\d{0,3}[a-z@$!])(?:[\w@$]|!(?=\w))+")
_SPELLED_OUT = re.compile(r"(?<![\w'’])\w(?:[ ._-]\w\b){2,}")
_STRETCHED = re.compile(r"(\w)\1{2,}")


def listed(name: str, lang: str) -> list[str]:
    """A language's entries, with those that hold in any language."""
    return [entry for each in ("any", lang) for entry in _LISTS.get(each, {}).get(name, "").split()]


def plain(text: str) -> str:
    """The words in lower case, with one space between them."""
    if text.isascii():
        return " ".join(_ASCII_RUN.findall(text.lower()))
    text = unicodedata.normalize("NFKC", text).lower().translate(_SAME_LETTERS)
    return " ".join(_RUN.findall(text))


def readings(text: str) -> set[str]:
    """The plain text, and what it says if "sh1t", "s h i t" or "shiiit" is a disguise."""
    found = {plain(text)}
    if _HINT_OF_DISGUISE.search(text := text.lower()):
        text = _WITH_STAND_INS.sub(lambda word: word[0].translate(_STAND_INS), text)
        text = _SPELLED_OUT.sub(lambda letters: letters[0][::2], text)
        found.update(map(plain, {_STRETCHED.sub(r"\1", text), _STRETCHED.sub(r"\1\1", text)}))
    return found


class Phrases:
    """Finds entries, written as in lists.toml, in a plain text."""

    def __init__(self, entries: Iterable[str]) -> None:
        patterns = [_pattern(entry) for entry in entries]
        # With the shared space in front, the alternatives are tried only where a word starts.
        at_starts = "|".join(pattern[1:] for pattern in patterns if pattern[0] == " ")
        groups = [f" (?:{at_starts})"] if at_starts else []
        groups += [pattern for pattern in patterns if pattern[0] != " "]
        self._pattern = "|".join(groups) or "(?!)"
        self._anywhere = re.compile(self._pattern)
        self._at_end = re.compile(f"(?:{self._pattern}) ?$")

    def are_in(self, text: str) -> bool:
        return bool(self._anywhere.search(f" {text} "))

    def start(self, text: str) -> bool:
        return bool(self._anywhere.match(f" {text} ") or self._anywhere.match(f"{text} "))

    def end(self, text: str) -> bool:
        return bool(self._at_end.search(f" {text} "))

    def removed_from(self, text: str) -> str:
        return self._anywhere.sub(" ", f" {text} ")


def _pattern(entry: str) -> str:
    signs = {"*": r"\S*", "#": r"\d{1,5}[^\W\d]?", "_": " ", "?": r"\S+"}
    parts = re.split("([*#_?])", entry.lstrip("*"))
    body = "".join(signs.get(part) or plain(part) for part in parts)
    opening = "" if entry[0] == "*" or UNSPACED.match(entry) else " "
    return opening + body + ("" if UNSPACED.match(entry[-1]) else "(?= )")
