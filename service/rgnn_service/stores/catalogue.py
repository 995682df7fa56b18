"""The part of a store that says which items are available."""

from collections.abc import Iterator, Sequence

from rgnn_service.stores.entries import EntryStore, Key, Table
from rgnn_service.stores.records import owner_of

UNAVAILABLE = b'{"available":false}'
"""An item's entry is a JSON object. An available item has none."""


class CatalogueStore:
    def __init__(self, entries: EntryStore) -> None:
        self._entries = entries

    def set_available(self, items: Sequence[tuple[str, bool]]) -> None:
        self._entries.write(
            {_key(item): None if available else UNAVAILABLE for item, available in items}
        )

    def available(self, items: Sequence[str]) -> list[bool]:
        return [entry is None for entry in self._entries.get([_key(item) for item in items])]

    def unavailable(self) -> Iterator[str]:
        return (owner_of(name.decode())[1] for name, _ in self._entries.scan(Table.ITEMS))


def _key(item: str) -> Key:
    return Key.of(Table.ITEMS, ("item", item))
