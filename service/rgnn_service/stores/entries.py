"""Tables of named bytes, in which shared code keeps everything but reviews and profiles."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

from rgnn_service.stores.records import Owner, name_of


class Table(StrEnum):
    SINGLES = ""
    """Its entries are read by name, and it cannot be scanned."""
    SETTINGS = "settings"
    ITEMS = "items"
    DESCRIPTIONS = "descriptions"
    """A digest of the fields that describe an item, for each item that has any."""
    HANDLES = "handles"
    """The handle that an export of reviews gave beside an item's id."""
    COPIES = "copies"
    """The ids that were given a copy of an item's entry. Some may have lost it since."""
    BLOCKS = "blocks"
    MARKERS = "markers"
    ERASURES = "erasures"
    LEASE = "lease"
    MANIFESTS = "manifests"
    SWITCHES = "switches"


def learned_table(version: str) -> str:
    return f"learned:{version}"


class Key(NamedTuple):
    table: str
    name: bytes
    home: Owner | None = None
    """The id that the entry is stored beside, or None if it belongs to the whole store."""

    @classmethod
    def of(cls, table: str, owner: Owner) -> Self:
        """The id's own entry in a table."""
        return cls(table, name_of(owner).encode(), owner)


Entries = Mapping[Key, bytes | None]
"""None stands for no entry. A value is never empty."""

LIVE = Key(Table.SINGLES, b"live")
SWITCHED = Key(Table.SINGLES, b"switched")
"""It changes whenever a version goes live, even the same one again."""


class EntryStore(ABC):
    @abstractmethod
    def get(self, keys: Sequence[Key]) -> list[bytes | None]:
        """The values in the keys' order, in one round trip."""

    @abstractmethod
    def write(self, new: Entries, expected: Entries | None = None) -> bool:
        """Write durably, and say whether every expected value was found.

        The entries of one home change together, and only if that home's expected values hold.
        A change to an entry in Table.ITEMS enters the log of item changes, and one in
        Table.DESCRIPTIONS raises the item's revision.
        """

    @abstractmethod
    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        """Each name with its value, in no set order. It may come once for each of its homes."""

    @abstractmethod
    def count(self, table: str) -> int: ...

    def text(self, key: Key) -> str | None:
        [value] = self.get([key])
        return None if value is None else value.decode()


def changed_items(new: Entries, table: Table) -> list[str]:
    return [key.home[1] for key in new if key.table == table and key.home]
