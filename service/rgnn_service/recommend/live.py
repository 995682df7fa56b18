"""An item index that follows the store's log of changes.

The store is read without a lock. What was read is written under one, and only if no other thread
has written anything meanwhile that could be newer.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from rgnn.batches import batched
from rgnn.model.runtime import Model
from rgnn.ranking.signals import fingerprint
from rgnn_service.models.derived import ModelReplaced
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.index import ItemIndex, Rows
from rgnn_service.recommend.items import ItemBatch, read_items
from rgnn_service.stores import Store

MAX_BEHIND = 10_000
"""A request reads at most so many changed items itself, and leaves more to a reload."""

READ_AT_ONCE = 512


class FellBehind(Exception):
    """The index must be loaded again: the model is new, or too much or the unknown has changed."""


class _Place(NamedTuple):
    cursor: Any
    began: int
    """The count of catch-ups that had begun when the log was read up to here."""


class LiveIndex:
    def __init__(self, store: Store, cache: ProfileCache, model: Model, cursor: Any) -> None:
        self.items = ItemIndex(model)
        self._store, self._cache = store, cache
        self._place, self._begun = _Place(cursor, 0), 0
        self._writing = threading.Lock()

    @property
    def cursor(self) -> Any:
        return self._place.cursor

    def catch_up(self, *, bounded: bool = True) -> None:
        """Bring in every write so far. If another thread comes first, go on from its place."""
        asked = self._begin()
        while (place := self._place).began < asked:
            began, changes = self._begin(), self._store.profiles.changes(place.cursor)
            if changes.reload or (bounded and len(changes.changed) > MAX_BEHIND):
                raise FellBehind
            if changes.cursor == place.cursor:
                return
            # Variants take values and availability from their parent.
            gone = set(changes.gone)
            touched = gone.union(map(fingerprint, changes.changed))
            with self._writing:
                variants = self.items.variants_of(touched)
            remaining = (variant for variant in variants if fingerprint(variant) not in gone)
            read = list(self._read_changed([*changes.changed, *remaining]))
            with self._writing:
                if self._place is place and self.items.variants_of(touched) == variants:
                    self._apply(changes.gone, read)
                    self._place = _Place(changes.cursor, began)

    def read(self, ids: Iterable[str]) -> Iterator[ItemBatch]:
        for some in batched(ids, READ_AT_ONCE):
            batch = read_items(self._store, self._cache, some)
            if batch.model.version != self.items.model.version:
                raise ModelReplaced
            yield batch

    def _begin(self) -> int:
        with self._writing:
            self._begun += 1
            return self._begun

    def _read_changed(self, ids: Sequence[str]) -> Iterable[Rows]:
        return map(Rows.of, self.read(dict.fromkeys(ids)))

    def _apply(self, gone: Sequence[int], read: Iterable[Rows]) -> None:
        self.items.remove(gone)
        for rows in read:
            self.items.put(rows)


class InterimIndex(LiveIndex):
    """It answers during a reload, from the items that were changed or asked for since that began.

    The `earlier` index may be of another model, and hold erased items. So it only suggests ids.
    """

    def __init__(
        self, store: Store, cache: ProfileCache, model: Model, cursor: Any, earlier: ItemIndex
    ) -> None:
        super().__init__(store, cache, model, cursor)
        self.earlier = earlier
        self._touched: list[int] = []
        """The fingerprint of each item that a catch-up has written or removed, in that order."""

    def newcomers(self) -> list[str]:
        """The items here that the earlier index cannot suggest."""
        ids = list(filter(None, self.items.ids))
        return [id_ for id_, row in zip(ids, self.earlier.find(ids), strict=True) if not row]

    def add(self, ids: Iterable[str]) -> None:
        """Read those of the items, and of their groups, that exist and are not here yet."""
        wanted = list(ids)
        while True:
            seen = len(self._touched)
            read = self._read_absent(wanted)
            depended_on = {*chain.from_iterable(rows.sources for rows in read)}
            with self._writing:
                if depended_on.isdisjoint(self._touched[seen:]):
                    for rows in read:
                        self.items.put(rows)
                    return

    def _read_absent(self, ids: Sequence[str], but: Iterable[str] = ()) -> list[Rows]:
        related = list({*ids, *self.earlier.relatives(ids)}.difference(but))
        absent = [
            id_ for id_, row in zip(related, self.items.find(related), strict=True) if not row
        ]
        existing = (batch.existing(self._store) for batch in self.read(absent))
        return [Rows.of(batch) for batch in existing if batch.ids]

    def _read_changed(self, ids: Sequence[str]) -> Iterable[Rows]:
        return [*super()._read_changed(ids), *self._read_absent(ids, but=ids)]

    def _apply(self, gone: Sequence[int], read: Iterable[Rows]) -> None:
        read = list(read)
        super()._apply(gone, read)
        self._touched += chain(gone, *(rows.columns.fingerprints.tolist() for rows in read))
