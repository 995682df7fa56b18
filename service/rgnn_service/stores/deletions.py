"""The part of a store that remembers deletions: their markers, and the erasures under way."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import NamedTuple, Self

from rgnn_service.stores.entries import (
    ERASURES,
    ITEMS,
    MANIFESTS,
    MARKERS,
    EntryStore,
    Key,
    learned_table,
)
from rgnn_service.stores.records import (
    NEVER,
    NO_MARKER,
    Marker,
    Owner,
    Pair,
    Record,
    State,
    marker_name,
    owner_of,
    pair_marker_name,
    spellings,
)

OWNED_TABLES = {"user": (), "item": (ITEMS,)}
"""An id's entries in its side's tables are erased with it."""


def erasure_marker(owner: Owner) -> Key:
    return Key(MARKERS, marker_name(*owner), owner)


class MarkerKeys(NamedTuple):
    """Where the markers that can refuse a pair's review are kept."""

    pair: list[Key]
    """There is one for each spelling of the user. A deletion writes the last."""
    item: Key
    user: list[Key]

    @classmethod
    def of(cls, pair: Pair) -> Self:
        users, item = spellings(pair[0]), erasure_marker(("item", pair[1]))
        own = [Key(MARKERS, pair_marker_name(user, pair[1]), item.home) for user in users]
        return cls(own, item, [erasure_marker(("user", user)) for user in users])

    def all(self) -> list[Key]:
        return [*self.pair, self.item, *self.user]

    def with_restored(self) -> list[Key]:
        """A marker from a backup has no home, since its hashed name does not tell whose it is."""
        return [*(keys := self.all()), *(Key(MARKERS, key.name) for key in keys)]


class Markers:
    """Markers as they were read at one time, merged by name."""

    def __init__(self, found: Iterable[tuple[Key, bytes | None]], now: int) -> None:
        self._named: dict[bytes, Marker] = {}
        self.redated: dict[Key, bytes] = {}
        """The markers that a fast clock dated, as a writer must store them."""
        for key, packed in found:
            if packed:
                marker = Marker.unpack(packed).redated(now)
                if marker.pack() != packed:
                    self.redated[key] = marker.pack()
                self._named[key.name] = marker.merged(self._named.get(key.name, NO_MARKER))

    def state(self, record: Record | None, keys: MarkerKeys) -> State:
        if not self._named:
            return State(record, NO_MARKER, NEVER)
        own = reduce(Marker.merged, [self._named.get(key.name, NO_MARKER) for key in keys.pair])
        erased = max(self._named.get(key.name, NO_MARKER).date for key in (keys.item, *keys.user))
        return State(record, own, erased)


class DeletionStore:
    def __init__(self, entries: EntryStore, now: Callable[[], int]) -> None:
        self._entries, self._now = entries, now

    def markers(self) -> Iterator[tuple[bytes, Marker]]:
        """Every marker, with its name. A name may come more than once."""
        return ((name, Marker.unpack(packed)) for name, packed in self._entries.scan(MARKERS))

    def add_markers(self, markers: Iterable[tuple[bytes, Marker]]) -> None:
        """Merge these with the markers of the same names. They remove nothing by themselves."""
        added: dict[Key, Marker] = {}
        for name, marker in markers:
            key = Key(MARKERS, name)
            added[key] = marker.merged(added.get(key, NO_MARKER))
        self._merge(added, {})

    def begin_erasure(self, owner: Owner, date: int) -> None:
        """Refuse the id's reviews up to this date, and forget what was learned for it."""
        self._merge({erasure_marker(owner): Marker(date)}, {Key.of(ERASURES, owner): b"%d" % date})
        # The versions are listed after the marker is in, which keeps the id out of any later one.
        tables = [learned_table(name.decode()) for name, _ in self._entries.scan(MANIFESTS)]
        self._entries.write({Key.of(table, owner): None for table in tables})

    def end_erasure(self, owner: Owner) -> None:
        """Forget the last of the id, once the caller has removed its reviews."""
        tables = *OWNED_TABLES[owner[0]], ERASURES
        self._entries.write({Key.of(table, owner): None for table in tables})

    def erasures(self) -> list[tuple[Owner, int]]:
        """The erasures that have begun and not ended, each with its date."""
        return [(owner_of(name.decode()), int(date)) for name, date in self._entries.scan(ERASURES)]

    def _merge(self, added: Mapping[Key, Marker], beside: Mapping[Key, bytes]) -> None:
        """Start again if somebody else changes one of the markers after it was read."""
        while True:
            old, now = dict(zip(added, self._entries.get(list(added)), strict=True)), self._now()
            new = dict(beside)
            for key, packed in old.items():
                stored = Marker.unpack(packed).redated(now) if packed else NO_MARKER
                new[key] = added[key].merged(stored).pack()
            if self._entries.write(new, expected=old):
                return
