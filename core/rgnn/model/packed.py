"""What a model reads in some reviews, as arrays that are quick to store, load and join."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from rgnn.arrays import Array, is_first, rows_of, starts_of
from rgnn.model.remarks import REMARK, Remarks
from rgnn.text.corpus import Corpus

_BY_REVIEW = "ratings", "written", "langs"
_FLAGS = "negated", "in_title", "first_use"
_BY_KEYWORD = "positions", *_FLAGS
_AS_THEY_ARE = *_BY_REVIEW, "form_keys", "positions"


@dataclass(frozen=True)
class PackedReviews:
    """All that a profile needs of their text. It has a `Corpus`'s keywords, and no tokens."""

    ratings: Array  # [reviews], and likewise below
    written: Array
    langs: Array  # in UTF-8
    remarks: Remarks
    form_keys: Array  # [forms], and likewise below
    spellings: Array
    starts: Array  # [reviews + 1]
    forms: Array  # [keywords], and likewise below
    positions: Array
    negated: Array
    in_title: Array
    first_use: Array

    @classmethod
    def of(
        cls, corpus: Corpus, ratings: Array, written: Array, langs: Sequence[str], remarks: Remarks
    ) -> Self:
        return cls(
            *(ratings, written, np.array([lang.encode() for lang in langs], bytes), remarks),
            corpus.form_keys,
            *(corpus.spellings, corpus.starts, corpus.forms, corpus.positions),
            *(corpus.negated, corpus.in_title, corpus.first_use),
        )

    def __len__(self) -> int:
        return len(self.ratings)

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def lengths_of(self, reviews: Array) -> Array:
        return np.asarray(self.lengths[reviews])

    @property
    def keys(self) -> Array:
        """[words], sorted"""
        return self._numbering[0]

    @cached_property
    def words(self) -> Array:
        """[keywords]"""
        return self._numbering[1].astype(np.int32).take(self.forms)

    @cached_property
    def holds(self) -> sp.csr_array:
        """[reviews, words]: 1 where a review holds a word."""
        firsts = np.flatnonzero(self.first_use)
        entries = np.ones(len(firsts), np.float32), self.words[firsts]
        return sp.csr_array(
            (*entries, firsts.searchsorted(self.starts)), (len(self), len(self.keys))
        )

    @cached_property
    def _numbering(self) -> tuple[Array, Array]:
        return np.unique(self.form_keys, return_inverse=True)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The reviews of one or more parts, in turn."""
        if len(parts) == 1:
            return parts[0]

        def column(name: str) -> Array:
            return np.concatenate([getattr(part, name) for part in parts])

        keys, spellings = column("form_keys"), column("spellings")
        # A form is a spelling with a key. Python's hash will do, since it never leaves this call.
        names = keys ^ np.fromiter(map(hash, spellings), np.int64, len(keys)).view(np.uint64)
        distinct, numbers = np.unique(names, return_inverse=True)
        source = np.empty(len(distinct), np.int64)
        source[numbers] = np.arange(len(numbers))
        own = np.split(numbers.astype(np.int32), np.cumsum([len(p.form_keys) for p in parts[:-1]]))
        return cls(
            **{name: column(name) for name in _BY_REVIEW + _BY_KEYWORD},
            remarks=Remarks.joined([part.remarks for part in parts]),
            form_keys=keys[source],
            spellings=spellings[source],
            starts=starts_of(column("lengths")),
            forms=np.concatenate([new.take(p.forms) for new, p in zip(own, parts, strict=True)]),
        )

    def take(self, reviews: Array) -> Self:
        """These reviews alone. No word of another stays behind."""
        keywords, _ = rows_of(self.starts, reviews)
        forms = self.forms.take(keywords)
        used = np.sort(forms)
        used = used[is_first(used)]
        numbers = np.empty(len(self.form_keys), np.int32)
        numbers[used] = np.arange(len(used))
        return type(self)(
            **{name: getattr(self, name)[reviews] for name in _BY_REVIEW},
            **{name: getattr(self, name).take(keywords) for name in _BY_KEYWORD},
            remarks=self.remarks.take(reviews),
            form_keys=self.form_keys[used],
            spellings=self.spellings[used],
            starts=starts_of(self.lengths_of(reviews)),
            forms=numbers.take(forms),
        )

    def to_arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _AS_THEY_ARE} | {
            "remarks": self.remarks.rows.view(np.uint8),
            "remark_counts": _narrowed(np.diff(self.remarks.starts)),
            "spellings": pack_texts(self.spellings),
            "lengths": _narrowed(self.lengths),
            "forms": _narrowed(self.forms),
            "flags": np.packbits([getattr(self, name) for name in _FLAGS], axis=1),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        flags = np.unpackbits(arrays["flags"], axis=1, count=len(arrays["forms"]))
        return cls(
            **{name: arrays[name] for name in _AS_THEY_ARE},
            **dict(zip(_FLAGS, flags.view(bool), strict=True)),
            remarks=Remarks(starts_of(arrays["remark_counts"]), arrays["remarks"].view(REMARK)),
            spellings=np.array(unpack_texts(arrays["spellings"]), object),
            starts=starts_of(arrays["lengths"]),
            forms=arrays["forms"].astype(np.int32),
        )


Keywords = Corpus | PackedReviews
"""Graphs are built from either."""


def pack_texts(texts: Iterable[str]) -> Array:
    """No id or word holds a NUL, or is empty."""
    return np.frombuffer("\0".join(texts).encode(), np.uint8)


def unpack_texts(packed: Array) -> list[str]:
    return packed.tobytes().decode().split("\0") if len(packed) else []


def _narrowed(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))
