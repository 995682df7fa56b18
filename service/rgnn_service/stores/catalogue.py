"""The part of a store that says which items are available, and which have changed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rgnn_service.stores.entries import ITEMS, EntryStore, Key
from rgnn_service.stores.records import owner_of

UNAVAILABLE = b'{"available":false}'
"""An item's entry is a JSON object. An available item has none."""


@dataclass(frozen=True, slots=True)
class ItemChanges:
    cursor: Any
    """Pass it to the next call as it is."""
    changed: list[str]
    gone: list[int]
    """The `fingerprint` of each item that lost its last review. Apply these before `changed`."""
    reload: bool = False
    """Read every item: the log has lost the cursor, the store was restored, or the model is new."""


class CatalogueStore(ABC):
    def __init__(self, entries: EntryStore) -> None:
        self._entries = entries

    @abstractmethod
    def changes(self, cursor: Any = None) -> ItemChanges:
        """The items whose reviews, profile or entry changed. No cursor means `reload`."""

    def set_available(self, items: Sequence[tuple[str, bool]]) -> None:
        self._entries.write(
            {_key(item): None if available else UNAVAILABLE for item, available in items}
        )

    def available(self, items: Sequence[str]) -> list[bool]:
        return [entry is None for entry in self._entries.get([_key(item) for item in items])]

    def unavailable(self) -> Iterator[str]:
        return (owner_of(name.decode())[1] for name, _ in self._entries.scan(ITEMS))


def _key(item: str) -> Key:
    return Key.of(ITEMS, ("item", item))
