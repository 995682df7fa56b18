"""Events, in Redis. A write changes the user's side, then the item's, and a journal ties them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from rgnn.batches import batched
from rgnn.event import EVENT_TYPES
from rgnn.ranking.signals import fingerprint
from rgnn.review import Side
from rgnn_service.stores.changes import Outcome
from rgnn_service.stores.deletions import Markers
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.events import ActivityRecord, EventCounts, EventStore, decide
from rgnn_service.stores.occurrences import (
    MAX_RECENT,
    Activity,
    ActivityChange,
    Occurrences,
    Pruning,
    pack,
    unpack,
)
from rgnn_service.stores.records import Owner, marker_name, name_of
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.shards import Field, Shards
from rgnn_service.stores.redis.states import read_with_markers
from rgnn_service.stores.sharding import SHARDS, Partition, shard_of

_TYPES = {type_[0]: type_ for type_ in EVENT_TYPES}
_USERS_AT_ONCE = 1_024
_CHANGED_MEANWHILE, _TOO_OLD = 0, 2


class Unfollowed(NamedTuple):
    """How an activity in the journal stands on the user's side."""

    activity: Activity
    serial: int
    exists: int

    @classmethod
    def of(cls, user: bytes, item: bytes, kind: bytes, serial: int, exists: int) -> Self:
        return cls(Activity(user.decode(), item.decode(), _TYPES[kind.decode()]), serial, exists)

    def link(self) -> tuple[int, Command]:
        user, item, type_ = self.activity
        rest = self.serial, self.exists, marker_name(*self.activity), str(fingerprint(item))
        return shard_of(("item", item)), (user, item, type_[0], *rest)

    def settle(self) -> tuple[int, Command]:
        user, item, type_ = self.activity
        return shard_of(("user", user)), (type_[0] + user, item, self.serial)


class RedisEvents(EventStore):
    def __init__(self, shards: Shards, entries: EntryStore) -> None:
        super().__init__(entries, shards.now)
        self._shards = shards

    def apply(self, changes: Sequence[ActivityChange[Outcome]]) -> list[Outcome]:
        """Read, decide and swap. What somebody else changed meanwhile goes round again."""
        outcomes: dict[int, Outcome] = {}
        waiting = dict(enumerate(changes))
        while waiting:
            now, old, markers = self._read([change.activity for change in waiting.values()])
            new, decided = decide(waiting.values(), old, markers, now)
            outcomes.update(zip(waiting, decided, strict=True))
            grows = any(len(new[activity]) > len(kept) for activity, kept in old.items())
            # An unchanged activity has a row too, to finish what a crash left. Those that exist go
            # first, so that a new view pushes none out that the batch is about to renew.
            order = sorted(old, key=lambda activity: not old[activity])
            rows = [_swap(activity, old[activity], new[activity]) for activity in order]
            verb = "swap_events", MAX_RECENT
            replies = self._shards.map("grow" if grows else "tidy", verb, rows, durable=True)
            ends = {activity: reply[0] for activity, reply in zip(order, replies, strict=True)}
            outcomes |= {k: c.too_old for k, c in waiting.items() if ends[c.activity] == _TOO_OLD}
            again = {activity for activity, end in ends.items() if end == _CHANGED_MEANWHILE}
            unfollowed = [Unfollowed.of(*each) for _, *own in replies for each in own]
            self._link(unfollowed)
            if new != old and not self._are_current(markers):
                again |= self._undo_refused(order)
            self._settle(unfollowed)
            waiting = {k: change for k, change in waiting.items() if change.activity in again}
        return list(outcomes.values())

    def _read(self, wanted: Sequence[Activity]) -> tuple[int, dict[Activity, Occurrences], Markers]:
        distinct = list(dict.fromkeys(wanted))
        markers, fields = Markers(distinct), list(map(_field, distinct))
        now, values = read_with_markers(self._shards, self._entries, fields, markers)
        return now, dict(zip(distinct, map(unpack, values), strict=True)), markers

    def _link(self, unfollowed: Sequence[Unfollowed]) -> None:
        self._shards.map("tidy", ("link_events",), [u.link() for u in unfollowed], durable=True)

    def _settle(self, unfollowed: Sequence[Unfollowed]) -> None:
        self._shards.map("tidy", ("settle", "journal:e"), [u.settle() for u in unfollowed])

    def _are_current(self, markers: Markers) -> bool:
        """A deletion leaves its marker and then looks for events. A write links its events and
        then looks at the markers again. So where they race, one of them sees the other."""
        keys = [key for key in markers.wanted if key.home]
        return self._entries.get(keys) == [markers.stored.get(key) for key in keys]

    def _undo_refused(self, activities: Sequence[Activity]) -> set[Activity]:
        now, stored, markers = self._read(activities)
        _, refused = decide(map(Pruning, stored), stored, markers, now)
        late = [activity for activity, count in zip(stored, refused, strict=True) if count]
        self.apply(list(map(Pruning, late)))
        return set(late)

    def mend(self, age: float) -> int:
        journals = self._shards.call("read", ("event_journal", int(age * 1e6)))
        if unfollowed := [Unfollowed.of(*each) for journal in journals for each in journal]:
            self._link(unfollowed)
            self._undo_refused([each.activity for each in unfollowed])
            self._settle(unfollowed)
        return len(unfollowed)

    def unfinished(self) -> int:
        return sum(self._shards.each(SHARDS, "ZCARD", "journal:e"))

    def get(self, activities: Sequence[Activity]) -> list[Occurrences]:
        return list(map(unpack, self._shards.fields(list(map(_field, activities)))))

    def recent(self, user: str, limit: int) -> list[ActivityRecord]:
        verb = "recent_events", user, limit
        [flat] = self._shards.call("read", verb, [shard_of(("user", user))])
        return _records(user, flat)

    def activities(self, owner: Owner) -> list[Activity]:
        side, id_ = owner
        keys = [f"e:{kind}:{name_of(owner)}" for kind in _TYPES]
        commands = [self._shards.on(shard_of(owner), "ZRANGE", key, 0, -1) for key in keys]
        return [
            Activity(id_, other, type_) if side == "user" else Activity(other, id_, type_)
            for type_, others in zip(EVENT_TYPES, self._shards.servers.run(commands), strict=True)
            for other in map(bytes.decode, others)
        ]

    def records(self, partition: Partition = SHARDS) -> Iterator[ActivityRecord]:
        for page in self._shards.ids("eu", partition):
            for users in batched(page, _USERS_AT_ONCE):
                rows = [(shard, (user,)) for shard, user in users]
                replies = self._shards.map("read", ("all_events",), rows)
                for (_, user), flat in zip(users, replies, strict=True):
                    yield from _records(user, flat)

    def buyers(self, items: Sequence[str]) -> list[int]:
        rows = [(shard_of(("item", item)), (item,)) for item in items]
        return self._shards.map("read", ("buyers",), rows)

    def customers(self, users: Sequence[str]) -> set[str]:
        commands = [self._shards.on(shard_of(("user", u)), "ZCARD", f"e:p:u:{u}") for u in users]
        counts = self._shards.servers.run(commands)
        return {user for user, count in zip(users, counts, strict=True) if count}

    def having(self, items: Sequence[str]) -> set[str]:
        commands = [self._shards.on(shard_of(("item", i)), "ZSCORE", "ids:ei", i) for i in items]
        scores = self._shards.servers.run(commands)
        return {item for item, score in zip(items, scores, strict=True) if score is not None}

    def ids(self, side: Side, partition: Partition = SHARDS) -> Iterator[str]:
        return (id_ for page in self._shards.ids(f"e{side[0]}", partition) for _, id_ in page)

    def search(self, prefix: str, limit: int) -> list[str]:
        return self._shards.search("eu", prefix, limit)

    def counts(self) -> EventCounts:
        shards = self._shards.call("read", ("count_events",))
        return EventCounts(*map(sum, zip(*shards, strict=True)))

    def digest(self) -> int:
        return sum(self._changed(SHARDS))

    def stamps(self, users: Sequence[str]) -> list[int]:
        return self._changed(shard_of(("user", user)) for user in users)

    def _changed(self, shards: Iterable[int]) -> list[int]:
        return [int(stamp or 0) for stamp in self._shards.each(shards, "HGET", "events", "changed")]


def _field(activity: Activity) -> Field:
    user, item, type_ = activity
    return shard_of(("user", user)), f"e:u:{user}", (type_[0] + item).encode()


def _swap(activity: Activity, old: Occurrences, new: Occurrences) -> tuple[int, Command]:
    user, item, type_ = activity
    after = pack(new), new[0].placed if new else 0, len(new) - len(old)
    return shard_of(("user", user)), (user, item, type_[0], pack(old), *after)


def _records(user: str, flat: Sequence[bytes]) -> list[ActivityRecord]:
    names = map(bytes.decode, flat[::2])
    return [
        ActivityRecord(Activity(user, name[1:], _TYPES[name[0]]), unpack(packed))
        for name, packed in zip(names, flat[1::2], strict=True)
    ]
