"""The terms of every row of an item index, kept current from the store's log of changes."""

import threading
from itertools import groupby
from typing import Any

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.recommend.index import UNKNOWN, ItemIndex
from rgnn_service.search.cache import DocumentCache
from rgnn_service.search.postings import BLOCK, Block, packed_postings
from rgnn_service.stores import Store

_READ_AT_ONCE = 1_024
_PATIENCE = 10.0  # A query waits this many seconds for another's load, as a list does.


class TermIndex:
    """It belongs to one item index, whose rows never pass to other items."""

    def __init__(self, store: Store, documents: DocumentCache) -> None:
        self.documents = documents
        self._store = store
        self._blocks: list[Block] = []
        self._revisions = np.zeros(1, np.int64)
        """The revision that each row's terms were read at."""
        self._cursor: Any = None
        self._writing = threading.Lock()

    def current(self, items: ItemIndex) -> list[Block]:
        """The postings, with every write so far in them."""
        if not self._writing.acquire(timeout=_PATIENCE):
            raise StoreUnavailableError("the search index is still being loaded; try again shortly")
        try:
            changes, known = self._store.profiles.changes(self._cursor), len(self._revisions)
            # An item that has no row yet is read once it has one, since that row will be new.
            rows = [items.find(changes.changed), np.arange(known, len(items.columns.barred))]
            if changes.reload:
                rows.append(np.arange(known))
            elif changes.gone:
                fingerprints = items.columns.fingerprints[:known]
                is_gone = fingerprints == fingerprints[UNKNOWN]
                rows.append(np.flatnonzero(is_gone & (self._revisions > 0)))
            self._read(items, np.setdiff1d(np.concatenate(rows), [UNKNOWN]))
            # The cursor moves last, so that the next call repeats whatever failed above.
            self._cursor = changes.cursor
            return list(self._blocks)
        finally:
            self._writing.release()

    def _read(self, items: ItemIndex, rows: Array) -> None:
        for number, own in groupby(rows.tolist(), lambda row: row // BLOCK):
            revisions, packed = {}, []
            for batch in batched(own, _READ_AT_ONCE):
                found = self.documents.read([items.ids[row] for row in batch])
                for row, (revision, document) in zip(batch, found, strict=True):
                    # The log also names an item that was only bought, or got another price.
                    if row >= len(self._revisions) or revision != self._revisions[row]:
                        revisions[row] = revision
                        packed.append(packed_postings(row, document.entries))
            if revisions:
                self._put(number, revisions, np.concatenate(packed))

    def _put(self, number: int, revisions: dict[int, int], packed: Array) -> None:
        rows = np.array(list(revisions))
        self._blocks += [Block()] * (number + 1 - len(self._blocks))
        self._blocks[number] = self._blocks[number].replacing(rows, packed)
        if (missing := rows[-1] + 1 - len(self._revisions)) > 0:
            self._revisions = np.pad(self._revisions, (0, missing))
        self._revisions[rows] = list(revisions.values())
