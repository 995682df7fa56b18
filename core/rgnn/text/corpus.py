"""Many reviews' keywords, packed into flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import SORTED_GROUPS, Array, rows_of, sort_pairs, starts_of
from rgnn.text.analysis import Analysis
from rgnn.text.batch import Batch, Forms, Keywords, Tokens
from rgnn.text.lines import Lines, in_use, numbered
from rgnn.text.tokens import DistinctTokens, TokenTable
from rgnn.text.words import Word

_REVIEWS_A_BLOCK = SORTED_GROUPS
_BY_KEYWORD = "forms", "positions", "negated", "in_title", "first_use"


@dataclass(frozen=True)
class Corpus:
    """Review r owns the keywords from `starts[r]` to `starts[r + 1]`.

    A word's number is its place among the sorted keys, so two words are in the same order in
    every corpus, and a tie between them breaks the same way in training and in serving.
    A form is one spelling of a word.
    """

    keys: Array  # [words]
    word_of_form: Array  # [forms], and likewise below
    spelled: Lines
    starts: Array  # [reviews + 1]
    forms: Array  # [keywords], and likewise below
    positions: Array
    negated: Array
    in_title: Array
    first_use: Array  # The review has not used this word before.
    tokens: TokenTable  # These are all the words and marks, which opinions are read from.

    @classmethod
    def of(cls, analyses: Iterable[Analysis]) -> Self:
        every = list(analyses)

        def column(name: str, dtype: type) -> Array:
            return np.frombuffer(bytearray().join([getattr(a, name) for a in every]), dtype)

        words, [forms] = numbered([chain.from_iterable(a.words for a in every)])
        lengths = np.array([len(a.words) for a in every], np.int64)
        flags = column("in_title", bool), column("negated", bool)
        keywords = Keywords(lengths, forms, *flags, column("positions", np.int16))
        tokens = TokenTable.of([a.tokens for a in every], [a.opens for a in every])
        return cls._of_keywords(words, keywords, tokens)

    @classmethod
    def of_batches(cls, forms: Forms, batches: Iterable[Batch]) -> Self:
        """As `of`, without making an object for each review. The batches number the `forms`."""
        batches = chain([Batch(forms, [])], batches)  # An empty one gives the columns' types.
        found = [(batch.keywords(), batch.tokens()) for batch in batches]
        keywords = Keywords(*map(np.concatenate, zip(*(own for own, _ in found), strict=True)))
        tokens = Tokens(*map(np.concatenate, zip(*(own for _, own in found), strict=True)))
        del found

        used, places = in_use(tokens.forms, len(forms.tokens))
        distinct = DistinctTokens.of([forms.tokens[form] for form in used.tolist()])
        table = TokenTable(distinct, starts_of(tokens.lengths), places, tokens.opens)
        used, places = in_use(keywords.forms, len(forms.tokens))
        words, [numbers] = numbered([map(forms.words.__getitem__, used.tolist())])
        return cls._of_keywords(words, keywords._replace(forms=numbers.take(places)), table)

    @classmethod
    def _of_keywords(cls, words: list[Word], keywords: Keywords, tokens: TokenTable) -> Self:
        keys, word_of_form = _words(np.array([word.key for word in words], np.uint64))
        spelled, starts = Lines([word.spelling for word in words]), starts_of(keywords.lengths)
        first_use = _first_uses(word_of_form.take(keywords.forms), starts)
        columns = keywords.forms, keywords.positions, keywords.negated, keywords.in_title
        return cls(keys, word_of_form, spelled, starts, *columns, first_use, tokens)

    def __getstate__(self) -> dict[str, object]:
        """What is cached stays behind."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def lengths_of(self, reviews: Array) -> Array:
        return np.asarray(self.starts[reviews + 1] - self.starts[reviews])

    @property
    def form_keys(self) -> Array:
        """[forms]"""
        return self.keys.take(self.word_of_form)

    @cached_property
    def words(self) -> Array:
        """[keywords]"""
        return self.word_of_form.take(self.forms)

    @cached_property
    def spellings(self) -> Array:
        """[forms]"""
        return np.array(self.spelled.texts, object)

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
        named = (zip(p.spelled.texts, p.form_keys.tolist(), strict=True) for p in parts)
        distinct, numbers = numbered(named)
        columns = {n: np.concatenate([getattr(p, n) for p in parts]) for n in _BY_KEYWORD[1:]}
        return cls(
            *_words(np.array([key for _, key in distinct], np.uint64)),
            Lines([spelling for spelling, _ in distinct]),
            starts_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([own.take(p.forms) for own, p in zip(numbers, parts, strict=True)]),
            **columns,
            tokens=TokenTable.joined([part.tokens for part in parts]),
        )

    def take(self, reviews: Array) -> Self:
        starts, columns = self._columns(reviews)
        keys, words, tokens = self.keys, self.word_of_form, self.tokens.take(reviews)
        return type(self)(keys, words, self.spelled, starts, **columns, tokens=tokens)

    def keywords_of(self, reviews: Array) -> Self:
        """As `take`, but small enough to send: it has no tokens, and only the words it uses."""
        starts, columns = self._columns(reviews)
        used, columns["forms"] = in_use(columns["forms"], len(self.word_of_form))
        words, word_of_form = in_use(self.word_of_form[used], len(self.keys))
        spelled, tokens = self.spelled.take(used), TokenTable.blank(len(reviews))
        return type(self)(self.keys[words], word_of_form, spelled, starts, **columns, tokens=tokens)

    def _columns(self, reviews: Array) -> tuple[Array, dict[str, Array]]:
        starts = starts_of(self.lengths_of(reviews))
        columns = {name: np.empty(starts[-1], getattr(self, name).dtype) for name in _BY_KEYWORD}
        for first in range(0, len(reviews), _REVIEWS_A_BLOCK):
            rows, _ = rows_of(self.starts, reviews[first : first + _REVIEWS_A_BLOCK])
            for name, column in columns.items():
                column[starts[first] : starts[first] + len(rows)] = getattr(self, name).take(rows)
        return starts, columns


def _words(form_keys: Array) -> tuple[Array, Array]:
    """The sorted keys, and each form's number among them."""
    keys, word_of_form = np.unique(form_keys, return_inverse=True)
    return keys, word_of_form.astype(np.int32)


def _first_uses(words: Array, starts: Array) -> Array:
    first_use = np.empty(len(words), bool)
    for first in range(0, len(starts) - 1, _REVIEWS_A_BLOCK):
        block = starts[first : first + _REVIEWS_A_BLOCK + 1]
        review = np.repeat(np.arange(len(block) - 1), np.diff(block))
        order, is_new = sort_pairs(review, words[block[0] : block[-1]])
        first_use[block[0] + order] = is_new
    return first_use
