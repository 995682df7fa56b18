"""A store, put together from the parts that a backend implements and those that all share.

A backend subclasses `Store`, `EntryStore`, `ReviewStore`, `EventStore` and `ProfileStore`, and
implements their abstract methods. Every method is synchronous and thread-safe.
"""

import logging
from abc import ABC, abstractmethod
from typing import Any, Literal

from rgnn_service.errors import StoreError
from rgnn_service.stores.blocks import BlockStore
from rgnn_service.stores.catalogue import CatalogueStore
from rgnn_service.stores.deletions import DeletionStore
from rgnn_service.stores.entries import EntryStore, Key, Table
from rgnn_service.stores.events import EventStore
from rgnn_service.stores.models import ModelStore
from rgnn_service.stores.profiles import ProfileStore
from rgnn_service.stores.reviews import ReviewStore

logger = logging.getLogger(__name__)

FORMAT = 2

Durability = Literal["strict", "managed", "disposable"]


def check_format(location: str, found: int) -> None:
    if not 1 <= found <= FORMAT:
        raise StoreError(
            f"{location} is in store format {found}, and this release reads formats 1 to "
            f"{FORMAT}; upgrade rgnn"
        )


def report_migration(location: str) -> None:
    logger.warning("%s is now in store format %d, which earlier releases refuse", location, FORMAT)


class Store(ABC):
    def __init__(
        self,
        location: str,
        entries: EntryStore,
        reviews: ReviewStore,
        events: EventStore,
        profiles: ProfileStore,
    ) -> None:
        self.location = location
        """It is for people to read, and holds no password."""
        self.entries = entries
        self.reviews = reviews
        self.events = events
        self.profiles = profiles
        self.catalogue = CatalogueStore(entries, self.now)
        self.blocks = BlockStore(entries)
        self.deletions = DeletionStore(entries, self.now)
        self.models = ModelStore(entries, profiles, self.now)

    @abstractmethod
    def __reduce__(self) -> tuple[Any, ...]:
        """A store pickles to its address, without a password, and a process opens it once."""

    def variables(self) -> dict[str, str]:
        """What another process needs in its environment to unpickle this store. It is secret."""
        return {}

    @abstractmethod
    def now(self) -> int:
        """The one clock that dates posts and deletions, whichever replica takes them."""

    @abstractmethod
    def check(self) -> None:
        """Raise a StoreError unless the store answers and is safe to use. Migrate an older one."""

    @abstractmethod
    def compact(self) -> None:
        """Have the store's files written anew, without the remains of deleted reviews."""

    @abstractmethod
    def close(self) -> None: ...

    def mend(self, age: float) -> int:
        """Finish the writes that reached only one side over `age` seconds ago, and count them."""
        return self.reviews.mend(age) + self.events.mend(age)

    def setting(self, name: str) -> str | None:
        return self.entries.text(Key(Table.SETTINGS, name.encode()))

    def set_setting(self, name: str, value: str) -> None:
        self.entries.write({Key(Table.SETTINGS, name.encode()): value.encode()})
