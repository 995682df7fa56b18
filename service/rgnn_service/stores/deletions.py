"""The part of a store that remembers deletions: their markers, and the erasures under way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce

from rgnn_service.stores.entries import EntryStore, Key, Table, learned_table
from rgnn_service.stores.records import (
    NEVER,
    NO_MARKER,
    Marker,
    Owner,
    Pair,
    Record,
    State,
    folded,
    marker_name,
    owner_of,
    pair_marker_name,
    spellings,
)

OWNED_TABLES = {"user": (), "item": (Table.ITEMS,)}
"""An id's entries in its side's tables are erased with it."""


def erasure_marker(owner: Owner) -> Key:
    return Key(Table.MARKERS, marker_name(*owner), owner)


def deletion_marker(pair: Pair) -> Key:
    """A deletion holds for every spelling of an e-mail address."""
    user, item = pair
    return Key(Table.MARKERS, pair_marker_name(folded(user), item), ("item", item))


class Markers:
    """The markers that can refuse the reviews of some pairs. Read the `wanted`, then `load`."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        # An import passes thousands of pairs, so each id is hashed once and few objects are kept.
        self._deletions = {
            (user, item): tuple(pair_marker_name(id_, item) for id_ in spellings(user))
            for user, item in pairs
        }
        users = {id_ for user, _ in self._deletions for id_ in spellings(user)}
        owners: list[Owner] = [("user", user) for user in users]
        owners += {("item", item) for _, item in self._deletions}
        self._erasures = {owner: marker_name(*owner) for owner in owners}
        self._found: dict[bytes, Marker] = {}
        self.stored: dict[Key, bytes] = {}

    def wanted(self) -> Iterator[Key]:
        homes = {name: owner for owner, name in self._erasures.items()}
        for (_, item), names in self._deletions.items():
            homes |= dict.fromkeys(names, ("item", item))
        yield from (Key(Table.MARKERS, name, home) for name, home in homes.items())
        # A marker from a backup has no home, since its hashed name does not tell whose it is.
        yield from (Key(Table.MARKERS, name) for name in homes)

    def load(self, values: Sequence[bytes | None], now: int) -> dict[Key, bytes]:
        """Return the markers that a fast clock dated, as a writer must store them."""
        if any(values):
            self.stored = {key: v for key, v in zip(self.wanted(), values, strict=True) if v}
        redated = {key: Marker.unpack(packed).redated(now) for key, packed in self.stored.items()}
        for key, marker in redated.items():
            self._found[key.name] = marker.merged(self._found.get(key.name, NO_MARKER))
        return {key: m.pack() for key, m in redated.items() if m.pack() != self.stored[key]}

    def beside_item(self, pair: Pair) -> tuple[bytes, ...]:
        """The names of those whose home is the item. The last is the pair's `deletion_marker`."""
        return self._erasures["item", pair[1]], *self._deletions[pair]

    def state(self, pair: Pair, record: Record | None) -> State:
        if not (found := self._found):
            return State(record, NO_MARKER, NEVER)
        own = reduce(Marker.merged, [found.get(name, NO_MARKER) for name in self._deletions[pair]])
        owners: list[Owner] = [("item", pair[1]), *(("user", id_) for id_ in spellings(pair[0]))]
        erased = max(found.get(self._erasures[owner], NO_MARKER).date for owner in owners)
        return State(record, own, erased)


class DeletionStore:
    def __init__(self, entries: EntryStore, now: Callable[[], int]) -> None:
        self._entries, self._now = entries, now

    def markers(self) -> Iterator[tuple[bytes, Marker]]:
        """Every marker, with its name. A name may come more than once."""
        return ((name, Marker.unpack(packed)) for name, packed in self._entries.scan(Table.MARKERS))

    def add_markers(self, markers: Iterable[tuple[bytes, Marker]]) -> None:
        """Merge these with the markers of the same names. They remove nothing by themselves."""
        added: dict[Key, Marker] = {}
        for name, marker in markers:
            key = Key(Table.MARKERS, name)
            added[key] = marker.merged(added.get(key, NO_MARKER))
        self._merge(added, {})

    def begin_erasure(self, owner: Owner, date: int) -> None:
        """Refuse the id's reviews up to this date, and forget what was learned for it."""
        self._merge(
            {erasure_marker(owner): Marker(date)}, {Key.of(Table.ERASURES, owner): b"%d" % date}
        )
        # The versions are listed after the marker is in, which keeps the id out of any later one.
        tables = [learned_table(name.decode()) for name, _ in self._entries.scan(Table.MANIFESTS)]
        self._entries.write({Key.of(table, owner): None for table in tables})

    def end_erasure(self, owner: Owner) -> None:
        """Forget the last of the id, once the caller has removed its reviews."""
        tables = *OWNED_TABLES[owner[0]], Table.ERASURES
        self._entries.write({Key.of(table, owner): None for table in tables})

    def erasures(self) -> list[tuple[Owner, int]]:
        """The erasures that have begun and not ended, each with its date."""
        return [
            (owner_of(name.decode()), int(date))
            for name, date in self._entries.scan(Table.ERASURES)
        ]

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
