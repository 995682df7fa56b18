"""Every item in memory, kept current from the store's log of changes."""

import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn.model.profile import table
from rgnn.model.runtime import Model
from rgnn.ranking.approval import Standings
from rgnn.ranking.signals import Ranker, describe_profiles, fingerprint
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.items import ItemBatch, read_items, scan_items
from rgnn_service.stores import Store

UNKNOWN = 0
"""The row that stands for any item without reviews. It is never listed."""

_READ_AT_ONCE = 1_024
_PATIENCE = 10.0
"""A list waits this many seconds for a load, which must not tie up every thread of a server."""


class ItemColumns(NamedTuple):
    """Each array has one row for each item."""

    described: Array
    """The signals that `describe_profiles` gives."""
    mean_ratings: Array
    offsets: Array
    vectors: Array
    fingerprints: Array
    barred: Array
    """Whether the item is unavailable or gone."""


class ItemIndex:
    """The items under one model. One thread at a time may write, while any number read.

    A row never passes to another item, so a reader's row numbers stay true whatever is written.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.ranker = Ranker.of(model.bundle)
        self.ids = [""]
        self.rows: dict[int, int] = {}
        """Each item's row, by its fingerprint."""
        unknown = ItemBatch(model, [""], [model.cold("item")], [model.average], [None], [False])
        self.columns = self._room = columns_of(unknown)

    def find(self, items: Iterable[str]) -> Array:
        """Each item's row, or UNKNOWN. Take `columns` afterwards, so that it has those rows."""
        return np.array([self.rows.get(fingerprint(item), UNKNOWN) for item in items], np.int64)

    def put(self, batch: ItemBatch) -> None:
        """The batch names each item once."""
        fresh = columns_of(batch)
        reviewed = np.array([profile.reviews > 0 for profile in batch.profiles])
        self.remove(fresh.fingerprints[~reviewed].tolist())

        rows = self.find(batch.ids)
        new = np.flatnonzero(reviewed & (rows == UNKNOWN))
        rows[new] = np.arange(len(new)) + len(self.ids)
        self.ids += [batch.ids[k] for k in new.tolist()]
        self._make_room(len(self.ids))
        for column, values in zip(self._room, fresh, strict=True):
            column[rows[reviewed]] = values[reviewed]
        self.columns = ItemColumns(*(column[: len(self.ids)] for column in self._room))
        self.rows.update(zip(fresh.fingerprints[new].tolist(), rows[new].tolist(), strict=True))

    def remove(self, fingerprints: Iterable[int]) -> None:
        for gone in fingerprints:
            if row := self.rows.pop(gone, UNKNOWN):
                for column in self._room:
                    column[row] = column[UNKNOWN]
                self.ids[row] = ""

    def _make_room(self, size: int) -> None:
        if size > len(self._room.barred):
            # The system gives memory only to the pages that are written, so spare rows are free.
            # With so few columns, a product runs twice as fast in Fortran order.
            larger = ItemColumns(
                *(np.empty((2 * size, *c.shape[1:]), c.dtype, order="F") for c in self._room)
            )
            for column, values in zip(larger, self.columns, strict=True):
                column[: len(values)] = values
            self._room = larger


def columns_of(batch: ItemBatch) -> ItemColumns:
    numbers, standings = table(batch.profiles), Standings.of(batch.model.bundle.manifest)
    means = np.array(batch.mean_ratings)
    return ItemColumns(
        describe_profiles(standings, numbers, means, batch.learned),
        means,
        numbers["offset"].copy(),
        numbers["vector"].copy(),
        np.array([fingerprint(item) for item in batch.ids], np.uint64),
        ~np.array(batch.available, bool),
    )


class LiveIndex:
    def __init__(self, store: Store, cache: ProfileCache) -> None:
        self._store, self._cache = store, cache
        self._index: ItemIndex | None = None
        self._cursor: Any = None
        self._writing = threading.Lock()

    def current(self, model: Model) -> ItemIndex | None:
        """The index with every write so far in it, or None if this model is no longer live."""
        if not self._writing.acquire(timeout=_PATIENCE):
            raise StoreUnavailableError("the items are still being loaded; try again shortly")
        try:
            return self._catch_up(model)
        finally:
            self._writing.release()

    def _catch_up(self, model: Model) -> ItemIndex | None:
        index = self._index
        changes = self._store.profiles.changes(self._cursor)
        if index is None or changes.reload or index.model.version != model.version:
            if self._cache.model().version != model.version:
                return None
            self._index = None  # This frees the old index before the new one is built.
            index, batches = ItemIndex(model), scan_items(self._store, self._cache)
        else:
            index.remove(changes.gone)
            changed = batched(dict.fromkeys(changes.changed), _READ_AT_ONCE)
            batches = (read_items(self._store, self._cache, ids) for ids in changed)
        for batch in batches:
            if batch.model.version != model.version:
                return None
            index.put(batch)
        # The cursor moves last, so that the next call repeats whatever failed above.
        self._index, self._cursor = index, changes.cursor
        return index
