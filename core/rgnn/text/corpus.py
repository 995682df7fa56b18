"""Many reviews' keywords, packed into flat arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import SORTED_GROUPS, Array, rows_of, sort_pairs, starts_of
from rgnn.text.tokens import KEYWORD, Tokens

_REVIEWS_A_BLOCK = SORTED_GROUPS
_BY_TOKEN = "words", "positions", "negated", "plural", "in_title", "first_use"


@dataclass(frozen=True)
class Corpus:
    """Review r owns the tokens from `starts[r]` to `starts[r + 1]`.

    A word's number is its place among the sorted keys, so two words are in the same order in
    every corpus, and a tie between them breaks the same way in training and in serving.
    """

    keys: Array  # [words]
    singulars: Array  # [words], as text
    starts: Array  # [reviews + 1]
    words: Array  # [tokens], and likewise below
    positions: Array
    negated: Array
    plural: Array
    in_title: Array
    first_use: Array  # the review has not used this word before

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def lengths_of(self, reviews: Array) -> Array:
        return np.asarray(self.starts[reviews + 1] - self.starts[reviews])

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

    def take(self, reviews: Array) -> Self:
        starts = starts_of(self.lengths_of(reviews))
        columns = {name: np.empty(starts[-1], getattr(self, name).dtype) for name in _BY_TOKEN}
        for first in range(0, len(reviews), _REVIEWS_A_BLOCK):
            tokens, _ = rows_of(self.starts, reviews[first : first + _REVIEWS_A_BLOCK])
            for name, column in columns.items():
                column[starts[first] : starts[first] + len(tokens)] = getattr(self, name)[tokens]
        return type(self)(self.keys, self.singulars, starts, **columns)

    @classmethod
    def of(cls, reviews: Iterable[Tokens]) -> Self:
        remaining = iter(reviews)
        blocks = [cls._block(list(islice(remaining, _REVIEWS_A_BLOCK)))]
        spellings: dict[str, str] = {}
        while more := list(islice(remaining, _REVIEWS_A_BLOCK)):
            own = blocks[-1].singulars
            own[:] = [spellings.setdefault(word, word) for word in own]  # one copy for all blocks
            blocks.append(cls._block(more))
        if len(blocks) == 1:
            return blocks[0]
        keys, first = np.unique(np.concatenate([b.keys for b in blocks]), return_index=True)
        for block in blocks:
            block.words[:] = keys.searchsorted(block.keys)[block.words]
        return cls(
            keys,
            np.concatenate([b.singulars for b in blocks])[first],
            starts_of(np.concatenate([b.lengths for b in blocks])),
            *(np.concatenate([getattr(b, name) for b in blocks]) for name in _BY_TOKEN),
        )

    @classmethod
    def _block(cls, reviews: list[Tokens]) -> Self:
        found = np.frombuffer(b"".join([tokens.packed for tokens in reviews]), KEYWORD)
        lengths = np.array([len(tokens.words) for tokens in reviews], np.int64)
        starts, review = starts_of(lengths), np.repeat(np.arange(len(reviews)), lengths)
        keys, words = np.unique(found["key"], return_inverse=True)
        order, is_new = sort_pairs(review, words)
        first_use = np.empty(len(words), bool)
        first_use[order] = is_new

        example = np.empty(len(keys), np.int64)
        example[words] = np.arange(len(words))
        places = review[example].tolist(), (example - starts[review[example]]).tolist()
        written = np.array([reviews[r].words[k] for r, k in zip(*places, strict=True)], object)
        plural = found["plural"][example]
        written[plural] = [word[:-1] for word in written[plural]]
        flags = {name: found[name].copy() for name in ("negated", "plural", "in_title")}
        words, positions = words.astype(np.int32), found["position"].copy()
        return cls(keys, written, starts, words, positions, **flags, first_use=first_use)
