"""The terms of every row of an item index, kept in step with it."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn_service.recommend.index import ItemIndex
from rgnn_service.recommend.live import READ_AT_ONCE
from rgnn_service.search.cache import DocumentCache
from rgnn_service.search.postings import BLOCK, Block, packed_postings


class _Terms(NamedTuple):
    """It never changes, so no thread needs a lock. One that stores an older one loses only work."""

    blocks: list[Block]
    revisions: Array
    """The revision that each row's terms were read at."""
    writes: int
    """How many of the item index's writes it has followed."""


class TermIndex:
    """It belongs to one item index, whose rows never pass to other items."""

    def __init__(self, documents: DocumentCache) -> None:
        self.documents = documents
        self._terms = _Terms([], np.zeros(1, np.int64), 0)

    @property
    def blocks(self) -> list[Block]:
        """The postings as they were last read."""
        return self._terms.blocks

    def behind(self, items: ItemIndex) -> Array:
        """The rows that `current` would read."""
        return items.written_since(self._terms.writes)

    def current(self, items: ItemIndex, pause: Callable[[], None] = lambda: None) -> list[Block]:
        """The postings, with every write that the item index has."""
        (blocks, revisions, followed), writes = self._terms, items.writes
        if not len(rows := items.written_since(followed)):
            return blocks
        known, blocks = (
            len(revisions),
            [*blocks, *[Block()] * (rows[-1] // BLOCK + 1 - len(blocks))],
        )
        revisions = np.pad(revisions, (0, max(rows[-1] + 1 - known, 0)))
        for number, own in groupby(rows.tolist(), lambda row: row // BLOCK):
            changed, packed = [], []
            for batch in batched(own, READ_AT_ONCE):
                found = self.documents.read([items.ids[row] for row in batch])
                for row, (revision, document) in zip(batch, found, strict=True):
                    # A row is also written when its item was only bought, or got another price.
                    if revision != revisions[row]:
                        revisions[row] = revision
                        changed.append(row)
                        packed.append(packed_postings(row, document.entries))
                pause()
            if changed:
                blocks[number] = blocks[number].replacing(np.array(changed), np.concatenate(packed))
        self._terms = _Terms(blocks, revisions, writes)
        return blocks
