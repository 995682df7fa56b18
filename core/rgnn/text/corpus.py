"""Many reviews' keywords, packed into flat arrays."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import SORTED_GROUPS, Array, rows_of, sort_pairs, starts_of
from rgnn.text.analysis import Analysis
from rgnn.text.tokens import TokenPacker, TokenTable
from rgnn.text.words import Word

_REVIEWS_A_BLOCK = SORTED_GROUPS
_BY_TOKEN = "words", "forms", "positions", "negated", "in_title", "first_use"


@dataclass(frozen=True)
class Corpus:
    """Review r owns the keywords from `starts[r]` to `starts[r + 1]`.

    A word's number is its place among the sorted keys, so two words are in the same order in
    every corpus, and a tie between them breaks the same way in training and in serving.
    """

    keys: Array  # [words]
    distinct: list[Word]  # [forms]
    starts: Array  # [reviews + 1]
    words: Array  # [keywords], and likewise below
    forms: Array
    positions: Array
    negated: Array
    in_title: Array
    first_use: Array  # The review has not used this word before.
    tokens: TokenTable  # These are all the words and marks, which opinions are read from.

    @classmethod
    def of(cls, analyses: Iterable[Analysis]) -> Self:
        numbers: defaultdict[Word, int] = defaultdict(count().__next__)
        forms, positions, lengths = array("i"), array("h"), []
        negated, in_title = bytearray(), bytearray()
        packer = TokenPacker()
        for analysis in analyses:
            packer.add(analysis.tokens, analysis.opens)
            forms.extend(map(numbers.__getitem__, analysis.words))
            positions += analysis.positions
            negated += analysis.negated
            in_title += analysis.in_title
            lengths.append(len(analysis.words))
        keys, words = _words(list(numbers), np.asarray(forms))
        starts = starts_of(np.array(lengths, np.int64))
        columns = np.asarray(forms), np.asarray(positions)
        flags = np.frombuffer(negated, bool), np.frombuffer(in_title, bool)
        first_use = _first_uses(words, starts)
        return cls(keys, list(numbers), starts, words, *columns, *flags, first_use, packer.table())

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def lengths_of(self, reviews: Array) -> Array:
        return np.asarray(self.starts[reviews + 1] - self.starts[reviews])

    @cached_property
    def spellings(self) -> Array:
        """[forms]"""
        return np.array([word.spelling for word in self.distinct], object)

    @cached_property
    def holds(self) -> sp.csr_array:
        """[reviews, words]: 1 where a review holds a word."""
        words = self.words[self.first_use]
        # Indices of 32 bits, while they fit: SciPy would widen the words to match the starts.
        index = sp.get_index_dtype(maxval=len(words))
        counted = np.zeros(len(self.words) + 1, index)
        counted[1:] = self.first_use
        starts = counted.cumsum(out=counted)[self.starts]
        shape = len(self), len(self.keys)
        return sp.csr_array((np.ones(len(words), np.float32), words, starts), shape)

    @classmethod
    def joined(cls, parts: Sequence["Corpus"]) -> Self:
        """The parts' reviews, one part after another."""
        numbers: defaultdict[Word, int] = defaultdict(count().__next__)
        forms = [
            np.fromiter(map(numbers.__getitem__, p.distinct), np.int32)[p.forms] for p in parts
        ]
        columns = {name: np.concatenate([getattr(p, name) for p in parts]) for name in _BY_TOKEN}
        columns["forms"] = np.concatenate(forms)
        keys, columns["words"] = _words(list(numbers), columns["forms"])
        starts = starts_of(np.concatenate([part.lengths for part in parts]))
        tokens = TokenTable.joined([part.tokens for part in parts])
        return cls(keys, list(numbers), starts, **columns, tokens=tokens)

    def take(self, reviews: Array) -> Self:
        starts, columns = self._columns(reviews)
        taken = self.tokens.take(reviews)
        return type(self)(self.keys, self.distinct, starts, **columns, tokens=taken)

    def keywords_of(self, reviews: Array) -> Self:
        """As `take`, but small enough to send: it has no tokens, and only the words it uses."""
        starts, columns = self._columns(reviews)
        used = np.bincount(columns["forms"], minlength=len(self.distinct)) > 0
        distinct = list(compress(self.distinct, used.tolist()))
        columns["forms"] = (used.cumsum(dtype=np.int32) - 1)[columns["forms"]]
        keys, columns["words"] = _words(distinct, columns["forms"])
        return type(self)(keys, distinct, starts, **columns, tokens=TokenTable.blank(len(reviews)))

    def _columns(self, reviews: Array) -> tuple[Array, dict[str, Array]]:
        starts = starts_of(self.lengths_of(reviews))
        columns = {name: np.empty(starts[-1], getattr(self, name).dtype) for name in _BY_TOKEN}
        for first in range(0, len(reviews), _REVIEWS_A_BLOCK):
            tokens, _ = rows_of(self.starts, reviews[first : first + _REVIEWS_A_BLOCK])
            for name, column in columns.items():
                column[starts[first] : starts[first] + len(tokens)] = getattr(self, name)[tokens]
        return starts, columns


def _words(distinct: list[Word], forms: Array) -> tuple[Array, Array]:
    """The sorted keys, and each token's number among them."""
    keys = np.array([word.key for word in distinct], np.uint64)
    keys, word_of_form = np.unique(keys, return_inverse=True)
    return keys, word_of_form.astype(np.int32)[forms]


def _first_uses(words: Array, starts: Array) -> Array:
    first_use = np.empty(len(words), bool)
    for first in range(0, len(starts) - 1, _REVIEWS_A_BLOCK):
        block = starts[first : first + _REVIEWS_A_BLOCK + 1]
        review = np.repeat(np.arange(len(block) - 1), np.diff(block))
        order, is_new = sort_pairs(review, words[block[0] : block[-1]])
        first_use[block[0] + order] = is_new
    return first_use
