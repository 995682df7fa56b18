"""The part of a store that holds what each model version has made of each id.

A profile is stored with the revision that it was built from, so an older never replaces a newer.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rgnn_service.stores.entries import EntryStore, Key, learned_table
from rgnn_service.stores.records import Owner

Cached = tuple[int, int, bytes | None]
"""An id's revision (0 if it has none), the revision that its profile has, and that profile."""


@dataclass(frozen=True, slots=True)
class ItemChanges:
    cursor: Any
    """Pass it to the next call as it is."""
    changed: list[str]
    gone: list[int]
    """The `fingerprint` of each item with no review, entry or event left. Apply these first."""
    reload: bool = False
    """Read every item: the log has lost the cursor, the store was restored, or the model is new.

    Where only the model is new, the changes are given too.
    """


class ProfileStore(ABC):
    def __init__(self, entries: EntryStore) -> None:
        self._entries = entries

    @abstractmethod
    def get(self, version: str, owners: Sequence[Owner]) -> tuple[str | None, list[Cached]]:
        """The live version and what is cached under the version asked for, in one round trip."""

    @abstractmethod
    def put(
        self, version: str, profiles: Sequence[tuple[Owner, int, bytes]], *, announce: bool = True
    ) -> None:
        """Store each profile if its revision is the id's, or no older than the stored profile's.

        With `announce`, items go into the log of changes.
        """

    @abstractmethod
    def put_learned(self, version: str, learned: Sequence[tuple[Owner, bytes]], read: int) -> None:
        """Leave out users without reviews, items that are gone, and ids erased since training
        `read` its reviews."""

    @abstractmethod
    def outdated(self, version: str, age: float = 0) -> Iterator[Owner]:
        """The ids that changed over `age` seconds ago and were not rebuilt since, items first."""

    @abstractmethod
    def count_outdated(self, version: str) -> int: ...

    @abstractmethod
    def track(self, version: str) -> None:
        """Accept the version's profiles, and from now on list its `outdated` ids."""

    @abstractmethod
    def drop(self, version: str, *, learned: bool = False) -> None:
        """Undo `track` and drop the version's profiles, and with `learned` all that it holds."""

    @abstractmethod
    def changes(self, cursor: Any = None) -> ItemChanges:
        """The items whose reviews, profile, entry or buyers changed, or that got a first event.

        No cursor means `reload`.
        """

    def learned(self, version: str, owners: Sequence[Owner]) -> list[bytes | None]:
        table = learned_table(version)
        return self._entries.get([Key.of(table, owner) for owner in owners])
