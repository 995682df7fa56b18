"""The part of a store that remembers deletions: their markers, and the erasures under way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce

from rgnn_service.stores.entries import Entries, EntryStore, Key, Table, learned_table
from rgnn_service.stores.occurrences import Activity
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


def erasure_marker(owner: Owner) -> Key:
    return Key(Table.MARKERS, marker_name(*owner), owner)


def deletion_marker(pair: Pair) -> Key:
    """A deletion holds for every spelling of an e-mail address."""
    user, item = pair
    return Key(Table.MARKERS, pair_marker_name(folded(user), item), ("item", item))


def activity_marker(activity: Activity) -> Key:
    user = folded(activity.user)
    return Key(Table.MARKERS, marker_name(activity.type, user, activity.item), ("user", user))


class Markers:
    """The markers that can refuse some pairs' reviews, or some activities' events.

    Read the `wanted`, then `load`.
    """

    def __init__(self, subjects: Iterable[Pair | Activity]) -> None:
        self._subjects = subjects
        self._found: dict[bytes, Marker] = {}
        self.stored: dict[Key, bytes] = {}

    @cached_property
    def _deletions(self) -> dict[Pair | Activity, tuple[bytes, ...]]:
        # An import passes thousands of them, so each id is hashed once, and only if it must be.
        return {subject: _names(subject) for subject in self._subjects}

    @cached_property
    def _erasures(self) -> dict[Owner, bytes]:
        users = {id_ for subject in self._deletions for id_ in spellings(subject[0])}
        owners: list[Owner] = [("user", user) for user in users]
        owners += {("item", subject[1]) for subject in self._deletions}
        return {owner: marker_name(*owner) for owner in owners}

    @cached_property
    def wanted(self) -> list[Key]:
        homes = {name: owner for owner, name in self._erasures.items()}
        for subject, names in self._deletions.items():
            homes |= dict.fromkeys(names, _home(subject))
        keys = [Key(Table.MARKERS, name, home) for name, home in homes.items()]
        # A marker from a backup has no home, since its hashed name does not tell whose it is.
        return keys + [Key(Table.MARKERS, name) for name in homes]

    def load(self, values: Sequence[bytes | None], now: int) -> dict[Key, bytes]:
        """Return the markers that a fast clock dated, as a writer must store them."""
        if any(values):
            self.stored = {key: v for key, v in zip(self.wanted, values, strict=True) if v}
        redated = {key: Marker.unpack(packed).redated(now) for key, packed in self.stored.items()}
        for key, marker in redated.items():
            self._found[key.name] = marker.merged(self._found.get(key.name, NO_MARKER))
        return {key: m.pack() for key, m in redated.items() if m.pack() != self.stored[key]}

    def leave(self, pair: Pair, marker: Marker) -> dict[Key, bytes]:
        """Hold a new marker against the changes that follow. Return it as it must be stored."""
        key = deletion_marker(pair)
        self._found[key.name] = marker
        return {key: marker.pack()}

    def beside_item(self, pair: Pair) -> tuple[bytes, ...]:
        """The names of those whose home is the item. The last is the pair's `deletion_marker`."""
        return self._erasures["item", pair[1]], *self._deletions[pair]

    def against(self, subject: Pair | Activity) -> tuple[Marker, int]:
        """What its own deletions left, and when its user or its item was last erased."""
        if not (found := self._found):
            return NO_MARKER, NEVER
        own = [found.get(name, NO_MARKER) for name in self._deletions[subject]]
        owners: list[Owner] = [("item", subject[1])]
        owners += [("user", id_) for id_ in spellings(subject[0])]
        erased = max(found.get(self._erasures[owner], NO_MARKER).date for owner in owners)
        return reduce(Marker.merged, own), erased

    def state(self, pair: Pair, record: Record | None) -> State:
        return State(record, *self.against(pair))


def _names(subject: Pair | Activity) -> tuple[bytes, ...]:
    if isinstance(subject, Activity):
        return (activity_marker(subject).name,)
    return tuple(pair_marker_name(id_, subject[1]) for id_ in spellings(subject[0]))


def _home(subject: Pair | Activity) -> Owner:
    return ("user", folded(subject.user)) if isinstance(subject, Activity) else ("item", subject[1])


class DeletionStore:
    def __init__(self, entries: EntryStore, now: Callable[[], int]) -> None:
        self._entries, self._now = entries, now

    def markers(self) -> Iterator[tuple[bytes, Marker]]:
        """Every marker, with its name. A name may come more than once."""
        return ((name, Marker.unpack(packed)) for name, packed in self._entries.scan(Table.MARKERS))

    def add_markers(self, markers: Iterable[tuple[bytes, Marker]]) -> None:
        """Merge these with the markers of the same names. They remove nothing by themselves."""
        self.merge((Key(Table.MARKERS, name), marker) for name, marker in markers)

    def begin_erasure(self, owner: Owner, date: int) -> None:
        """Refuse the id's records up to this date, and forget what was learned for it."""
        self.merge(
            [(erasure_marker(owner), Marker(date))], {Key.of(Table.ERASURES, owner): b"%d" % date}
        )
        # The versions are listed after the marker is in, which keeps the id out of any later one.
        tables = [learned_table(name.decode()) for name, _ in self._entries.scan(Table.MANIFESTS)]
        self._entries.write({Key.of(table, owner): None for table in tables})

    def end_erasure(self, owner: Owner) -> None:
        """Forget the last of the id, once the caller has removed its records."""
        self._entries.write({Key.of(Table.ERASURES, owner): None})

    def erased(self, owners: Sequence[Owner]) -> list[int]:
        """When each id was last erased, by this store or by the one that a backup came from."""
        keys = [erasure_marker(owner) for owner in owners]
        found = self._entries.get([*keys, *(key._replace(home=None) for key in keys)])
        dates = [Marker.unpack(packed).date if packed else NEVER for packed in found]
        return list(map(max, dates[: len(keys)], dates[len(keys) :]))

    def erasures(self) -> list[tuple[Owner, int]]:
        """The erasures that have begun and not ended, each with its date."""
        return [
            (owner_of(name.decode()), int(date))
            for name, date in self._entries.scan(Table.ERASURES)
        ]

    def merge(self, markers: Iterable[tuple[Key, Marker]], beside: Entries | None = None) -> None:
        """Start again if somebody else changes one of the markers after it was read."""
        added: dict[Key, Marker] = {}
        for key, marker in markers:
            added[key] = marker.merged(added.get(key, NO_MARKER))
        while True:
            old, now = dict(zip(added, self._entries.get(list(added)), strict=True)), self._now()
            new = dict(beside or {})
            for key, packed in old.items():
                stored = Marker.unpack(packed).redated(now) if packed else NO_MARKER
                new[key] = added[key].merged(stored).pack()
            if self._entries.write(new, expected=old):
                return
