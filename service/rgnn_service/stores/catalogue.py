"""The part of a store that holds the catalogue. An item with only default fields has no entry."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import orjson
from xxhash import xxh3_128_intdigest

from rgnn.item import Item, ItemUpdate
from rgnn.review import UNDATED
from rgnn_service.results import ItemResult
from rgnn_service.stores.entries import EntryStore, Key, Table
from rgnn_service.stores.records import FOREVER, digest, owner_of

UNAVAILABLE = b'{"available":false}'
"""The entry of an item that store format 1 held as unavailable."""


class ItemRecord(NamedTuple):
    item: Item
    as_of: int = UNDATED
    """When the entry last changed."""

    @classmethod
    def unpack(cls, item: str, packed: bytes | None) -> "ItemRecord":
        fields = orjson.loads(packed) if packed else {}
        as_of = fields.pop("as_of", UNDATED)
        return cls(Item.restored(item, fields) if packed else Item(item), as_of)

    def pack(self) -> bytes | None:
        fields = self.item.given()
        return orjson.dumps({**fields, "as_of": self.as_of}) if fields else None


class Handle(NamedTuple):
    """What the catalogue calls the item that some reviews know by another id."""

    item: str
    handle: str


class Updated(NamedTuple):
    item: Item
    result: ItemResult


class CatalogueStore:
    def __init__(self, entries: EntryStore, now: Callable[[], int]) -> None:
        self._entries, self._now = entries, now

    def get(self, items: Sequence[str]) -> list[Item | None]:
        """Each item's entry, in one round trip."""
        found = zip(items, self._entries.get([_key(item) for item in items]), strict=True)
        return [ItemRecord.unpack(item, packed).item if packed else None for item, packed in found]

    def scan(self) -> Iterator[Item]:
        return (record.item for record in self.records())

    def ids(self) -> Iterator[str]:
        return (owner_of(name.decode())[1] for name, _ in self._entries.scan(Table.ITEMS))

    def records(self) -> Iterator[ItemRecord]:
        for name, packed in self._entries.scan(Table.ITEMS):
            yield ItemRecord.unpack(owner_of(name.decode())[1], packed)

    def count(self) -> int:
        return self._entries.count(Table.ITEMS)

    def digest(self) -> int:
        """It changes whenever an entry does."""
        return sum(xxh3_128_intdigest(b"".join(entry)) for entry in self._entries.scan(Table.ITEMS))

    def handles(self) -> Iterator[Handle]:
        for name, handle in self._entries.scan(Table.HANDLES):
            yield Handle(owner_of(name.decode())[1], handle.decode())

    def set_handles(self, handles: Mapping[str, str | None]) -> None:
        new = {_key(item, Table.HANDLES): h.encode() if h else None for item, h in handles.items()}
        self._entries.write(new)

    def copies(self, items: Sequence[str]) -> list[list[str]]:
        """For each item, the ids that were given a copy of its entry."""
        found = self._entries.get([_key(item, Table.COPIES) for item in items])
        return [orjson.loads(packed) if packed else [] for packed in found]

    def set_copies(self, copies: Mapping[str, Sequence[str]]) -> None:
        packed = {item: orjson.dumps(ids) if ids else None for item, ids in copies.items()}
        self._entries.write({_key(item, Table.COPIES): ids for item, ids in packed.items()})

    def update(self, updates: Sequence[ItemUpdate]) -> list[Updated]:
        """Apply in order, durably. Concurrent updates to different fields lose nothing."""

        def updated(k: int, old: ItemRecord, now: int) -> ItemRecord:
            return ItemRecord(old.item.updated(updates[k].fields), now)

        return self.change([update.item for update in updates], updated)

    def remove(self, items: Sequence[str], before: int = FOREVER) -> int:
        """Remove and count the entries that last changed by this date. Reviews and events stay."""

        def removed(k: int, old: ItemRecord, now: int) -> ItemRecord:
            return old if before < old.as_of <= now else ItemRecord(Item(items[k]))

        return sum(result != "unchanged" for _, result in self.change(items, removed))

    def change(
        self, items: Sequence[str], decide: Callable[[int, ItemRecord, int], ItemRecord]
    ) -> list[Updated]:
        """Give each item the entry that `decide` makes of its place, its entry and the time."""
        outcomes: dict[int, Updated] = {}
        waiting = [range(len(items))] if items else []
        while waiting:
            places = waiting.pop()
            keys = {items[k]: _key(items[k]) for k in places}
            found = dict(zip(keys.values(), self._entries.get([*keys.values()]), strict=True))
            old = {item: ItemRecord.unpack(item, found[key]) for item, key in keys.items()}
            new, now = dict(old), self._now()
            for k in places:
                before = new[items[k]]
                after = decide(k, before, now)
                if _differ(before.item, after.item):
                    new[items[k]] = after
                    outcomes[k] = Updated(after.item, "updated" if before.pack() else "created")
                else:  # A write that failed as a whole may have changed some of the entries.
                    outcomes.setdefault(k, Updated(after.item, "unchanged"))
            changes = dict(pair for item in old for pair in _changes(old[item], new[item]))
            if not self._entries.write(changes, expected=found):
                # Halves keep one item that is often written from holding up a long batch.
                middle = len(places) // 2
                waiting += filter(None, [places[middle:], places[:middle]])
        return [outcomes[k] for k in range(len(items))]


def _changes(old: ItemRecord, new: ItemRecord) -> Iterator[tuple[Key, bytes | None]]:
    if _differ(old.item, new.item):
        yield _key(new.item.item), new.pack()
    description = new.item.describing()
    if description != old.item.describing() or _flags(old.item) != _flags(new.item):
        yield _key(new.item.item, Table.DESCRIPTIONS), digest(description) if description else None


def _differ(old: Item, new: Item) -> bool:
    return old != new or _flags(old) != _flags(new)


def _flags(item: Item) -> set[str]:
    """Python takes True for 1, and filters do not."""
    return {name for name, value in item.attributes.items() if isinstance(value, bool)}


def _key(item: str, table: Table = Table.ITEMS) -> Key:
    return Key.of(table, ("item", item))
