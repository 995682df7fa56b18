"""An item's document: how strongly its reviewers and its catalogue entry support each term."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Self

import numpy as np

from rgnn.arrays import Array, starts_of
from rgnn.item import Item
from rgnn.model.runtime import Model
from rgnn.opinions.terms import look_up
from rgnn_service.search.listing import listed_terms
from rgnn_service.search.votes import SOURCES, Windows, reviewers_support

ENTRY = np.dtype([("term", "<u4"), ("strength", "u1"), ("reviewers", "u1")])

_HEAD = struct.Struct("<II")  # These are the numbers of entries and of sources.


@dataclass(frozen=True, slots=True)
class Document:
    entries: Array  # of ENTRY, sorted by term
    sources: Array  # For each entry in turn, the places of its most quotable reviews.
    users: bytes  # The author of the review at each place. No answer may name them.

    @classmethod
    def from_bytes(cls, blob: bytes | memoryview) -> Self:
        size, sources = _HEAD.unpack_from(blob)
        middle = _HEAD.size + size * ENTRY.itemsize
        entries = np.frombuffer(blob, ENTRY, size, _HEAD.size)
        return cls(
            entries, np.frombuffer(blob, np.uint8, sources, middle), bytes(blob[middle + sources :])
        )

    def to_bytes(self) -> bytes:
        head = _HEAD.pack(len(self.entries), len(self.sources))
        return b"".join([head, self.entries.tobytes(), self.sources.tobytes(), self.users])

    def find(self, terms: Sequence[int]) -> Array:
        """The entry of each term, or zeros."""
        return look_up(self.entries["term"], self.entries, np.array(terms, np.uint32))

    def quotable(self, term: int) -> list[str]:
        """The authors of the reviews that say one of its terms best."""
        place, users = self.entries["term"].searchsorted(term), self.users.decode().split("\0")
        lengths = self.entries["reviewers"][: place + 1].clip(max=SOURCES)
        start = int(lengths[:-1].sum())
        return [users[review] for review in self.sources[start : start + int(lengths[-1])]]


EMPTY = Document(np.empty(0, ENTRY), np.empty(0, np.uint8), b"")


def documents_of(model: Model, windows: Windows, entries: Sequence[Item | None]) -> list[Document]:
    """One for each item, from its window and its catalogue entry."""
    said, (listed, strengths) = reviewers_support(model, windows), listed_terms(model, entries)
    keys = np.append(said.keys, listed)
    table, order = np.zeros(len(keys), ENTRY), np.argsort(keys, kind="stable")
    table["term"], table["strength"] = keys, np.append(said.strengths, strengths)
    table["reviewers"][: len(said.keys)] = said.reviewers
    table = table[order]

    starts = keys[order].searchsorted(np.arange(len(entries) + 1, dtype=np.uint64) << 32)
    source_starts = starts_of(table["reviewers"].clip(max=SOURCES))[starts]
    bounds = starts, source_starts, starts_of(windows.lengths)
    slices = (starmap(slice, pairwise(own.tolist())) for own in bounds)
    return [
        Document(table[own], said.sources[sources], "\0".join(windows.users[users]).encode())
        for own, sources, users in zip(*slices, strict=True)
    ]
