"""The rows that have each term, in blocks that are never changed, so that readers need no lock."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array, is_first

BLOCK = 1 << 16
"""The rows of one block, whose numbers then take two bytes."""

_MAX_RECENT = 200_000  # Merging a change into this many postings takes a few milliseconds.


def packed_postings(row: int, entries: Array) -> Array:
    """One number for each of a document's entries, which sorts by term and then by row."""
    return np.asarray(
        entries["term"].astype(np.uint64) << 24 | row % BLOCK << 8 | entries["strength"]
    )


class Postings(NamedTuple):
    """Term t has the rows and strengths from `starts[t]` to `starts[t + 1]`."""

    terms: Array
    starts: Array
    rows: Array
    strengths: Array

    @classmethod
    def of(cls, packed: Array) -> Self:
        """From sorted `packed_postings`."""
        terms = (packed >> 24).astype(np.uint32)
        firsts = np.flatnonzero(is_first(terms))
        starts = np.append(firsts, len(terms)).astype(np.uint32)
        return cls(terms[firsts], starts, (packed >> 8).astype(np.uint16), packed.astype(np.uint8))

    def replacing(self, rows: Array, packed: Array) -> Self:
        """With these sorted postings in the place of all that the rows had."""
        is_kept = np.ones(BLOCK, bool)
        is_kept[rows] = False
        # A stable sort merges two sorted runs in one pass.
        return self.of(np.sort(np.append(self.packed()[is_kept[self.rows]], packed), kind="stable"))

    def packed(self) -> Array:
        terms = np.repeat(self.terms.astype(np.uint64) << 24, np.diff(self.starts))
        return np.asarray(terms | self.rows.astype(np.uint32) << 8 | self.strengths)

    def find(self, terms: Array) -> Iterator[tuple[int, Array, Array]]:
        """Each of the terms that some rows have, with those rows and their strengths."""
        if len(self.terms):
            places = self.terms[:-1].searchsorted(terms)
            for place in places[self.terms[places] == terms].tolist():
                own = slice(self.starts[place], self.starts[place + 1])
                yield int(self.terms[place]), self.rows[own], self.strengths[own]


_NO_POSTINGS, _NO_ROWS = Postings.of(np.empty(0, np.uint64)), np.empty(0, np.int64)


class Block(NamedTuple):
    """Changes gather in `recent` and override `settled`, which is merged with them only rarely."""

    settled: Postings = _NO_POSTINGS
    recent: Postings = _NO_POSTINGS
    changed: Array = _NO_ROWS

    def replacing(self, rows: Array, packed: Array) -> Self:
        """With these `packed_postings` in the place of all that the rows had."""
        recent = self.recent.replacing(rows % BLOCK, np.sort(packed))
        changed = np.union1d(self.changed, rows % BLOCK)
        if not len(self.settled.rows):
            return type(self)(recent)
        if len(recent.rows) > _MAX_RECENT:
            return type(self)(self.settled.replacing(changed, recent.packed()))
        return type(self)(self.settled, recent, changed)


def columns_of_terms(blocks: list[Block], wanted: Sequence[int], size: int) -> dict[int, Array]:
    """For each of the terms that some row has, the strengths of the first `size` rows."""
    terms, columns = np.array(wanted, np.uint32), dict[int, Array]()
    for number, block in enumerate(blocks):
        for postings in (block.settled, block.recent):
            for term, rows, strengths in postings.find(terms):
                if term not in columns:
                    columns[term] = np.zeros(max(len(blocks) * BLOCK, size), np.uint8)
                own = columns[term][number * BLOCK :]
                own[rows.astype(np.intp)] = strengths
                if postings is block.settled and len(block.changed):
                    own[block.changed] = 0
    return {term: column[:size] for term, column in columns.items()}
