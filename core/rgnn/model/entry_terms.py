"""A catalogue entry as terms: its words, categories, brand and attributes, each as a hash."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.item import Attribute, Item
from rgnn.text.analysis import Analyser
from rgnn.text.clean import plain
from rgnn.text.words import NEGATOR, Lexicon, Word, key_of, segments

_CHARACTERS_READ = 4_000
_LABELS_READ = 100
# A number such as a price falls into narrow bands and wide ones, so that near numbers share
# terms. A band of width 1 would span a doubling.
_BAND_WIDTHS = 0.5, 2.0


class Kind(IntEnum):
    """Each kind of term has the same say in an entry, however many of them the entry has."""

    WORD = 0
    CATEGORY = 1
    CATEGORY_WORD = 2
    BRAND = 3
    ATTRIBUTE = 4


class EntryTerms(NamedTuple):
    """The terms of some entries. Each array has a row for each term of each entry."""

    entries: int
    entry: Array
    kinds: Array
    keys: Array  # A word has its key in the vocabulary.
    weights: Array

    @classmethod
    def of(cls, entries: Iterable[Item | None], analyser: Analyser) -> Self:
        """A catalogue is read in the shop's main language, since a name shows none."""
        lang = analyser.languages[0] if analyser.languages else "en"
        counts, kinds, keys, weights = [], bytearray(), array("Q"), array("f")
        for entry in entries:
            before = len(keys)
            for kind, key, weight in _terms(entry, analyser.lexicon(lang)) if entry else ():
                kinds.append(kind)
                keys.append(key)
                weights.append(weight)
            counts.append(len(keys) - before)
        rows = np.repeat(np.arange(len(counts)), counts)
        columns = np.frombuffer(kinds, np.uint8), np.array(keys, np.uint64), np.asarray(weights)
        return cls(len(counts), rows, *columns)


def _terms(entry: Item, lexicon: Lexicon) -> Iterator[tuple[Kind, int, float]]:
    filed = " / ".join(entry.categories)
    for key, uses in Counter(_words(lexicon, entry.title, filed, entry.description)).items():
        yield Kind.WORD, key, 1 + math.log(uses)
    for key in dict.fromkeys(_words(lexicon, filed)):
        yield Kind.CATEGORY_WORD, _label("category word", key), 1
    paths = [[level.strip() for level in path.split(">")] for path in entry.categories]
    above = [(*path[:n],) for path in paths for n in range(1, min(len(path), _LABELS_READ) + 1)]
    for levels in dict.fromkeys(above[:_LABELS_READ]):
        yield Kind.CATEGORY, _label("category", *levels), 1
    if entry.brand:
        yield Kind.BRAND, _label("brand", entry.brand), 1
    for name, value in entry.attributes.items():
        for label, weight in _labels(value):
            yield Kind.ATTRIBUTE, _label("attribute", name, label), weight


def _words(lexicon: Lexicon, *texts: str | None) -> list[int]:
    # Markup may take most of a description, so more of it is cleaned than is read.
    text = " / ".join(plain(text[: 5 * _CHARACTERS_READ]) for text in texts if text)
    words = (lexicon[segment] for segment in segments(text[:_CHARACTERS_READ]) if segment != " ")
    return [word.key for word in words if isinstance(word, Word) and not word.key & NEGATOR]


def _labels(value: Attribute) -> Iterator[tuple[object, float]]:
    """A number is shared between its two nearest bands, so that close numbers are alike."""
    if isinstance(value, tuple):
        yield from ((text, 1) for text in dict.fromkeys(value))
    elif isinstance(value, float) and value:
        for width in _BAND_WIDTHS:
            band, past = divmod(math.log2(abs(value)) / width, 1)
            for near, share in ((band, 1 - past), (band + 1, past)):
                yield (value > 0, width, int(near)), share / math.sqrt(len(_BAND_WIDTHS))
    else:
        yield value, 1


def _label(*parts: object) -> int:
    return key_of("\0".join(str(part).strip() for part in parts).casefold())
