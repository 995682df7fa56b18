"""Items in memory, as columns to rank by."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.filters import values_of
from rgnn.item import Item
from rgnn.model.profile import Profile, table
from rgnn.model.runtime import Model
from rgnn.ranking.grounds import Candidate
from rgnn.ranking.items import Described, describe_profiles
from rgnn.ranking.learned import TOPICS, product_buyers
from rgnn.ranking.prospects import Entry
from rgnn.ranking.signals import Ranker, fingerprint
from rgnn_service.recommend.facets import Facets, Values
from rgnn_service.recommend.items import ItemBatch

UNKNOWN = 0
"""The row that stands for any item of which nothing is known. It is never listed."""


class ItemColumns(NamedTuple):
    """Each array has one row for each item."""

    signals: Array
    shelves: Array
    buyers: Array
    mean_ratings: Array
    offsets: Array
    vectors: Array
    fingerprints: Array
    products: Array
    """The fingerprint of the item's group, or else its own."""
    grouped: Array
    """Whether the item has a group, which makes it a variant."""
    represented: Array
    """Whether it is a variant whose parent only stands for it."""
    copies: Array
    """Whether it is another id for an item of its group, and has no stock of its own."""
    barred: Array
    """Whether the item is unavailable or gone."""
    written: Array
    """Which of the index's writes was the last to this row."""

    @property
    def described(self) -> Described:
        return Described(self.signals, self.vectors[:, -TOPICS:], self.shelves)

    def candidates(
        self, rows: Array, items: Sequence[str], profiles: Sequence[Profile]
    ) -> list[Candidate]:
        """Those rows, which hold these items with these profiles."""
        numbers = (c[rows].tolist() for c in (self.products, self.mean_ratings, self.buyers))
        described = self.described.take(rows)
        each = (described.take(slice(k, k + 1)) for k in range(len(rows)))
        return list(map(Candidate, items, profiles, *numbers, each))


class Rows(NamedTuple):
    """Distinct items, worked out so far that putting them into an index takes little time."""

    ids: Sequence[str]
    columns: ItemColumns
    values: Values

    @classmethod
    def of(cls, batch: ItemBatch) -> Self:
        values = Values.of(map(values_of, batch.entries, batch.parents))
        return cls(batch.ids, columns_of(batch), values)

    @property
    def sources(self) -> list[int]:
        """The fingerprints of the items whose records they were made from."""
        return [*self.columns.fingerprints.tolist(), *self.columns.products.tolist()]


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
        self.facets = Facets()
        self.writes = 0
        self._variants: dict[int, list[int]] = {}
        """The rows of each group's variants, by the group's fingerprint."""
        cold = [model.cold("item")], [model.average]
        unknown = ItemBatch(model, [""], *cold, [None], [Item("-", False)], [None], [0])
        self.columns = self._room = columns_of(unknown)

    def find(self, items: Iterable[str]) -> Array:
        """Each item's row, or UNKNOWN. Take `columns` afterwards, so that it has those rows."""
        return np.array([self.rows.get(fingerprint(item), UNKNOWN) for item in items], np.int64)

    def rows_of_products(self, fingerprints: Array) -> tuple[Array, Array]:
        """Every row of these products, and for each row its product's place among them.

        An item that has only just arrived may lie beyond `columns` that were taken earlier.
        """
        products = fingerprints.tolist()
        rows = np.fromiter(map(self.rows.get, products, repeat(UNKNOWN)), np.int64, len(products))
        which = np.flatnonzero((rows != UNKNOWN) & ~self.columns.grouped[rows])
        if not self._variants:
            return rows[which], which
        groups = [tuple(self._variants.get(product, ())) for product in products]
        return (
            np.concatenate([rows[which], np.fromiter(chain.from_iterable(groups), np.int64)]),
            np.concatenate([which, np.arange(len(groups)).repeat(list(map(len, groups)))]),
        )

    def parent_of(self, product: int) -> int:
        """The row of the item that has a group's id and belongs to it, or UNKNOWN."""
        row = self.rows.get(product, UNKNOWN) if product in self._variants else UNKNOWN
        return row if self.columns.products[row] == product else UNKNOWN

    def variants_of(self, groups: Iterable[int]) -> list[str]:
        return [self.ids[row] for group in groups for row in self._variants.get(group, ())]

    def relatives(self, items: Iterable[str]) -> list[str]:
        """Every item of these items' products."""
        rows = self.find(items)
        rows, _ = self.rows_of_products(np.unique(self.columns.products[rows[rows != UNKNOWN]]))
        return [item for row in rows.tolist() if (item := self.ids[row])]

    def written_since(self, writes: int) -> Array:
        """The rows that have changed since the index's `writes` had this value."""
        written = self.columns.written if writes < self.writes else self.columns.written[:0]
        return np.flatnonzero(written > writes)

    def put(self, batch: Rows) -> None:
        fresh, rows, old = batch.columns, self.find(batch.ids), self.columns
        fresh.written[:] = self.writes + 1
        moved = (old.products[rows] != fresh.products) | (old.grouped[rows] != fresh.grouped)
        for row in rows[moved].tolist():
            self._leave_group(row)
        new = np.flatnonzero(rows == UNKNOWN)
        rows[new] = np.arange(len(new)) + len(self.ids)
        self.ids += [batch.ids[k] for k in new.tolist()]
        self.make_room(len(self.ids))
        for column, values in zip(self._room, fresh, strict=True):
            column[rows] = values
        self.facets.put(rows, batch.values)
        self.columns = ItemColumns(*(column[: len(self.ids)] for column in self._room))
        self.rows.update(zip(fresh.fingerprints[new].tolist(), rows[new].tolist(), strict=True))
        joined = moved & fresh.grouped
        for group, row in zip(fresh.products[joined].tolist(), rows[joined].tolist(), strict=True):
            self._variants.setdefault(group, []).append(row)
        self.writes += 1  # It rises last, so whoever has seen it also sees the rows.

    def remove(self, fingerprints: Iterable[int]) -> None:
        rows = [row for gone in fingerprints if (row := self.rows.pop(gone, UNKNOWN))]
        for row in rows:
            self._leave_group(row)
            for column in self._room:
                column[row] = column[UNKNOWN]
            self.ids[row] = ""
        if rows:
            self.facets.put(np.array(rows), Values.of([()] * len(rows)))
            self._room.written[rows] = self.writes + 1
            self.writes += 1

    def _leave_group(self, row: int) -> None:
        if self.columns.grouped[row]:
            group = int(self.columns.products[row])
            self._variants[group].remove(row)
            if not self._variants[group]:
                del self._variants[group]

    def make_room(self, size: int) -> None:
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
    numbers = table(batch.profiles)
    means, buyers = np.array(batch.mean_ratings), np.array(batch.buyers)
    entries = list(map(Entry, batch.entries, batch.parents))
    described = describe_profiles(
        batch.model, batch.profiles, means, buyers, batch.learned, entries
    )
    groups = [entry.group if entry else None for entry in batch.entries]
    return ItemColumns(
        described.signals,
        described.shelves,
        product_buyers(buyers, batch.learned),
        means,
        numbers["offset"].copy(),
        numbers["vector"].copy(),
        np.array([fingerprint(item) for item in batch.ids], np.uint64),
        np.array([fingerprint(g or i) for g, i in zip(groups, batch.ids, strict=True)], np.uint64),
        np.array([group is not None for group in groups], bool),
        np.array(batch.represented, bool),
        np.array(batch.copies, bool),
        ~np.array(batch.available, bool),
        np.zeros(len(batch.ids), np.int64),
    )
