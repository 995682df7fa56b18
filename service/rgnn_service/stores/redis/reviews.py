"""Reviews and deletions, in Redis: first the item's side, then the user's, tied by a journal."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from rgnn.batches import batched
from rgnn.review import Review, Side
from rgnn_service.stores.base import Counts, History
from rgnn_service.stores.changes import Change, Deletion, Outcome
from rgnn_service.stores.precedence import predates
from rgnn_service.stores.records import (
    MINUTE,
    Marker,
    Owner,
    Pair,
    State,
    marker_name,
    name_of,
    owner_of,
    pair_marker_name,
)
from rgnn_service.stores.redis.shards import META, SHARDS, Access, Shards, shard_of
from rgnn_service.stores.redis.states import (
    merge_markers,
    read_fields,
    read_states,
    unpack_marker,
    unpack_review,
    user_markers,
)


class Entry(NamedTuple):
    """In the journal: how a pair stands on the item's side."""

    user: str
    item: str
    serial: int
    written: int
    """NEVER unless the review is shown."""
    hidden: int


class RedisReviews:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    def apply(
        self, changes: Sequence[Change[Outcome]], serving: str | None = None
    ) -> list[Outcome]:
        """Read, decide and swap. A pair that somebody else changed meanwhile goes round again."""
        outcomes: dict[int, Outcome] = {}
        waiting = dict(enumerate(changes))
        while waiting:
            now, seen = read_states(self._shards, (c.pair for c in waiting.values()))
            new = {pair: own.state for pair, own in seen.items()}
            for k, change in waiting.items():
                new[change.pair], outcomes[k] = change.apply(new[change.pair], now)
            grows = any(_grows(seen[pair].state, state) for pair, state in new.items())
            access: Access = "grow" if grows else "tidy"
            rows = [seen[pair].swap(pair, state) for pair, state in new.items()]
            replies = self._shards.map(access, ("swap", serving or ""), rows, durable=True)
            swapped = list(zip(new, replies, strict=True))
            again = {pair for pair, (held, _) in swapped if not held}
            again |= self._follow([Entry(*pair, *e) for pair, (_, e) in swapped if e], serving)
            waiting = {k: change for k, change in waiting.items() if change.pair in again}
        return list(outcomes.values())

    def states(self, pairs: Sequence[Pair]) -> list[State]:
        _, seen = read_states(self._shards, pairs)
        return [seen[pair].state for pair in pairs]

    def _follow(self, entries: Sequence[Entry], serving: str | None) -> set[Pair]:
        """Bring the users' side up to these entries. Return those undone for an erased user."""
        if not entries:
            return set()
        rows = [(shard_of(("user", e.user)), (*e, pair_marker_name(*e[:2]))) for e in entries]
        self._shards.map("tidy", ("link", serving or ""), rows, durable=True)
        undone = self._undo_erased([entry[:2] for entry in entries])
        self._shards.map(
            "tidy", ("settle",), [(shard_of(("item", e.item)), e[:3]) for e in entries]
        )
        return undone

    def _undo_erased(self, pairs: Sequence[Pair]) -> set[Pair]:
        """An erasure marks its user and then lists the reviews. A write links its review and then
        looks for a marker. So where they race, one of them sees the other."""
        places = {user: user_markers(user) for user, _ in pairs}
        _, found = read_fields(self._shards, chain.from_iterable(places.values()))
        marked = [pair for pair in pairs if any(place in found for place in places[pair[0]])]
        if not marked:
            return set()
        now, seen = read_states(self._shards, marked)
        late = [
            Deletion(pair, state.erased)
            for pair, (state, *_) in seen.items()
            if state.record and predates(state.record, state.erased, now)
        ]
        return {d.pair for d, gone in zip(late, self.apply(late), strict=True) if gone}

    def begin_erasure(self, owner: Owner, date: int) -> None:
        verb = "begin_erasure", name_of(owner), date, marker_name(*owner), date + MINUTE
        self._shards.call("tidy", verb, [shard_of(owner)], durable=True)

    def end_erasure(self, owner: Owner) -> None:
        self._shards.call("tidy", ("end_erasure", name_of(owner)), [shard_of(owner)], durable=True)

    def erasures(self) -> list[tuple[Owner, int]]:
        commands = [self._shards.on(shard, "HGETALL", "erasures") for shard in SHARDS]
        return [
            (owner_of(name.decode()), int(date))
            for flat in self._shards.servers.run(commands)
            for name, date in batched(flat, 2)
        ]

    def mend(self, age: float) -> int:
        entries = [
            Entry(user.decode(), item.decode(), *pending)
            for journal in self._shards.call("read", ("journal", int(age * 1e6)))
            for user, item, pending in journal
        ]
        self._follow(entries, serving=None)
        return len(entries)

    def unfinished(self) -> int:
        return self._totals()[3]

    def _shown(self, pairs: Sequence[Pair]) -> list[Review | None]:
        users = defaultdict(list)
        for user, item in dict.fromkeys(pairs):
            users[item].append(user)
        commands = [
            self._shards.on(shard_of(("item", item)), "HMGET", f"t:{item}", *own)
            for item, own in users.items()
        ]
        replies = zip(users.items(), self._shards.servers.run(commands), strict=True)
        found = {
            (user, item): record and unpack_review(user, item, record)
            for (item, own), records in replies
            for user, record in zip(own, records, strict=True)
        }
        return [found[pair] for pair in pairs]

    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]:
        rows = [(shard_of(owner), (name_of(owner),)) for owner in owners]
        replies = self._shards.map("read", ("histories", limit), rows)
        pairs = [
            (id_, other) if side == "user" else (other, id_)
            for (side, id_), (_, _, newest) in zip(owners, replies, strict=True)
            for other in map(bytes.decode, newest)
        ]
        # A review that changes meanwhile raises the revision, and a deleted one is left out.
        found, histories = iter(self._shown(pairs)), []
        for revision, count, newest in replies:
            reviews = [review for review in islice(found, len(newest)) if review]
            histories.append(History(revision, count - len(newest) + len(reviews), reviews))
        return histories

    def mean_rating(self, item: str) -> float | None:
        shard = shard_of(("item", item))
        ((total, count),) = self._shards.call("read", ("ratings", item), [shard])
        return float(total) / count if count else None

    def counterparts(self, owner: Owner) -> list[str]:
        (both,) = self._shards.call("read", ("counterparts", name_of(owner)), [shard_of(owner)])
        return [id_.decode() for ids in both for id_ in ids]

    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        if not items:
            return set()
        dates = self._shards.one(shard_of(("user", user)), "ZMSCORE", f"o:u:{user}", *items)
        return {item for item, date in zip(items, dates, strict=True) if date is not None}

    def scan(self) -> Iterator[Review]:
        for page in self._shards.ids("item", 4_096):
            for items in batched(page, 64):
                places = [(shard, f"t:{item}") for shard, item in items]
                for k, user, record in self._shards.fields(places):
                    yield unpack_review(user.decode(), items[k][1], record)

    def hidden(self) -> Iterator[Pair]:
        for page in self._shards.ids("hidden", 4_096):
            commands = [self._shards.on(shard, "HKEYS", f"h:u:{user}") for shard, user in page]
            for (_, user), items in zip(page, self._shards.servers.run(commands), strict=True):
                yield from ((user, item.decode()) for item in items)

    def markers(self) -> Iterator[tuple[bytes, Marker]]:
        for shard in (*SHARDS, META):
            found = self._shards.fields([(shard, "markers")])
            yield from ((name, unpack_marker(packed)) for _, name, packed in found)

    def add_markers(self, markers: Sequence[tuple[bytes, Marker]]) -> None:
        rows = [(META, name, marker) for name, marker in markers]
        merge_markers(self._shards, rows, self._shards.now())

    def revisions(self, side: Side) -> Iterator[tuple[str, int]]:
        prefixes = self._shards.prefixes
        for page in self._shards.ids(side, 16_384):
            keys = [f"{prefixes[shard]}r:{side[0]}:{id_}" for shard, id_ in page]
            values = self._shards.get([shard for shard, _ in page], keys)
            yield from ((id_, int(v)) for (_, id_), v in zip(page, values, strict=True) if v)

    def search(self, side: Side, prefix: str, limit: int) -> list[str]:
        return self._search(f"ids:{side[0]}", prefix, limit)

    def search_hidden(self, prefix: str, limit: int) -> list[str]:
        return self._search("ids:h", prefix, limit)

    def _search(self, key: str, prefix: str, limit: int) -> list[str]:
        # No UTF-8 text holds the byte 0xff, so it sorts after every continuation.
        span = b"[" + prefix.encode(), b"(" + prefix.encode() + b"\xff"
        commands = [
            self._shards.on(shard, "ZRANGE", key, *span, "BYLEX", "LIMIT", 0, limit)
            for shard in SHARDS
        ]
        found = heapq.merge(*self._shards.servers.run(commands))
        return [id_.decode() for id_ in islice(found, limit)]

    def counts(self) -> Counts:
        return Counts(*self._totals()[:3])

    def _totals(self) -> list[int]:
        return [sum(column) for column in zip(*self._shards.call("read", ("counts",)), strict=True)]


def _grows(old: State, new: State) -> bool:
    """A full Redis still deletes, hides and shows."""
    return new.record is not None and (not old.record or old.record.review != new.record.review)
