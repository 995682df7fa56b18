"""A text in a small alphabet, so that simple patterns find a detail however it is typed."""

import unicodedata
from functools import cache

import numpy as np
import regex

from rgnn.arrays import Array

Span = tuple[int, int]

# Each character becomes that of the last class that holds it. Any other becomes "¦".
_CLASSES = {
    "é": r"[\p{L}\p{M}\u200b-\u200d]",
    # These scripts put no space around an address, so their letters must not run into it.
    "þ": r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]",
    "-": r"[\p{Pd}−ー]",
    "'": "[‘’]",
    "¦": "[—―]",  # a long dash stands between words, not within a number
    "$": r"\p{Sc}",
}
_SHAPES = bytes.maketrans(b"123456789bcdefghijklmnopqrstuvwxyz", b"0" * 9 + b"a" * 25)
_CODE_POINTS = 0x20000  # Beyond these lie only rare ideographs and private characters.


def fold(text: str) -> str:
    """Lower-case ASCII in the same places: "Ｚ" is z, "٧" is 7, and any other letter is é or þ."""
    if text.isascii():
        return text.lower()
    points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    return _table().take(points, mode="clip").tobytes().decode("latin-1")


def shape_of(folded: str, without: bytes = b"") -> bytes:
    """Each digit as 0 and each letter as "a". It shows quickly that a pattern cannot match."""
    return folded.encode("latin-1").translate(_SHAPES, without)


@cache
def _table() -> Array:
    characters = np.arange(_CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "replace")
    table = np.full(_CODE_POINTS, ord("¦"), np.uint8)
    for folded, members in _CLASSES.items():
        for run in regex.finditer(f"{members}+", characters):
            table[run.start() : run.end()] = ord(folded)
    for found in regex.finditer(
        r"[\p{ASCII}\p{dt=wide}\p{dt=font}\p{dt=small}\p{dt=circle}]", characters
    ):
        usual = unicodedata.normalize("NFKC", found[0]).lower()
        if len(usual) == 1 and usual.isascii():
            table[found.start()] = ord(usual)
    for found in regex.finditer(r"\p{Nd}", characters):
        table[found.start()] = ord("0") + unicodedata.decimal(found[0], 0)
    return table
