"""The rows that pass a filter, found without looking at the others.

Each value that an item has is one posting: a term and the item's row. A term is a complex number,
since NumPy sorts those by one part and then the other. Its real part is a hash of the key, and its
imaginary part the value. For a text, the hash covers the value too. So a text, a number and a range
are each one slice of sorted postings.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from rgnn.arrays import Array
from rgnn.filters import Condition, ItemFilter, Value

_EXACT_BITS = 53  # A float holds whole numbers of this size.


class _Run(NamedTuple):
    """Sorted postings that never change, so that readers need no lock."""

    terms: Array
    rows: Array
    replaced: Array
    """The rows whose postings in earlier runs no longer count."""

    @classmethod
    def of(cls, terms: Array, rows: Array, replaced: Array) -> Self:
        order = np.argsort(terms, kind="stable")  # It merges two sorted halves in one pass.
        return cls(terms[order], rows[order], replaced)

    @property
    def size(self) -> int:
        return len(self.rows) + len(self.replaced)


class Values(NamedTuple):
    """The terms of some items, in turn."""

    terms: Array
    counts: Array

    @classmethod
    def of(cls, values: Iterable[Iterable[tuple[str, Value]]]) -> Self:
        """From each item's `values_of`."""
        terms = [list(starmap(_term, own)) for own in values]
        flat = np.array([term for own in terms for term in own], np.complex128)
        return cls(flat, np.fromiter(map(len, terms), np.int64))


class Facets:
    """One thread at a time may write, while any number read."""

    def __init__(self) -> None:
        self._runs: tuple[_Run, ...] = ()
        self._rows = 0

    def put(self, rows: Array, values: Values) -> None:
        """Give each of these distinct rows its values, in place of those that it had."""
        rows = rows.astype(np.int32)
        run = _Run.of(values.terms, np.repeat(rows, values.counts), rows[rows < self._rows])
        self._rows = max(self._rows, int(rows.max(initial=0)) + 1)
        # Each run is under half of the one before, so there are few and a write is cheap overall.
        runs = list(self._runs)
        while runs and runs[-1].size <= 2 * run.size:
            run = _merged(runs.pop(), run)
        self._runs = (*runs, run if runs else run._replace(replaced=rows[:0]))

    def passing(self, wanted: ItemFilter, size: int) -> Array:
        """Whether each of the first `size` rows passes."""
        runs = self._runs  # It is read before the count of rows, which then covers it.
        room, passing = max(size, self._rows), np.ones(size, bool)
        for condition in wanted.conditions:
            holds, (lows, highs) = np.zeros(room, bool), _bounds(condition)
            for terms, rows, replaced in runs:
                holds[replaced] = False
                done = 0  # Ranges may overlap, and no posting is read twice.
                slices = terms.searchsorted(lows), terms.searchsorted(highs, "right")
                for start, stop in np.column_stack(slices)[slices[0] < slices[1]].tolist():
                    holds[rows[max(start, done) : stop]] = True
                    done = max(done, stop)
            passing &= holds[:size]
        return passing


@lru_cache(16_384)
def _term(key: str, value: Value) -> complex:
    name, number = (f"{key}\0{value}", 0.0) if isinstance(value, str) else (key, value)
    return complex(xxh3_64_intdigest(name.encode()) >> (64 - _EXACT_BITS), number)


def _bounds(condition: Condition) -> tuple[Array, Array]:
    """The first and the last term of each slice, in the order of the first."""
    ends: list[tuple[Value, Value]] = [
        *((text, text) for text in condition.texts),
        *condition.ranges,
    ]
    terms = np.array([[_term(condition.key, end) for end in pair] for pair in ends])
    lows, highs = terms[np.argsort(terms[:, 0])].T
    return lows, highs


def _merged(earlier: _Run, later: _Run) -> _Run:
    kept = ~np.isin(earlier.rows, later.replaced)
    return _Run.of(
        np.concatenate([earlier.terms[kept], later.terms]),
        np.concatenate([earlier.rows[kept], later.rows]),
        np.union1d(earlier.replaced, later.replaced),
    )
