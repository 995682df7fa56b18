"""Reviews and deletions, in Redis: first the item's side, then the user's, tied by a journal."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from rgnn.ranking import fingerprint
from rgnn.review import Review, Side
from rgnn_service.batches import batched
from rgnn_service.results import Result
from rgnn_service.stores.base import Counts, History
from rgnn_service.stores.records import (
    FOREVER,
    Owner,
    Pair,
    Removal,
    Write,
    decode,
    marker,
    name_of,
    owner_of,
    pair_marker,
)
from rgnn_service.stores.redis.shards import SHARDS, Shards, shard_of

_HEADER = 9
"""Bytes of a record's date, and then of the size of its digests, which the body follows."""


class Change(NamedTuple):
    """A journal entry: how a pair stands on the item's side. Its dates are NEVER once removed."""

    user: str
    item: str
    serial: int
    written: int
    edited: int


class RedisReviews:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    def write(self, writes: Sequence[Write], serving: str | None) -> list[Result]:
        users = [(shard_of(("user", w.user)), (marker("user", w.user),)) for w in writes]
        erased = self._shards.map("read", ("marked",), users)
        rows = [
            (
                shard_of(("item", w.item)),
                (
                    *(w.user, w.item, w.written, w.edited, w.body, w.digest, int(w.stamped)),
                    *(pair_marker(w.user, w.item), marker("item", w.item), date),
                ),
            )
            for w, date in zip(writes, erased, strict=True)
        ]
        replies = self._shards.map("grow", ("write", serving or ""), rows, durable=True)
        undone = self._follow(_changes(writes, replies), serving)
        return [
            "stale" if (write.user, write.item) in undone else result.decode()
            for write, (result, _) in zip(writes, replies, strict=True)
        ]

    def remove(self, removals: Sequence[Removal]) -> list[bool]:
        rows = [
            (
                shard_of(("item", r.item)),
                (
                    *(r.user, r.item, "" if r.date is None else r.date, *r.spare),
                    *(pair_marker(r.user, r.item), str(fingerprint(r.item))),
                ),
            )
            for r in removals
        ]
        replies = self._shards.map("tidy", ("remove",), rows, durable=True)
        self._follow(_changes(removals, replies), serving=None)
        return [bool(removed) for removed, _ in replies]

    def _follow(self, changes: Sequence[Change], serving: str | None) -> set[Pair]:
        """Bring the users' side up to these changes. Return those undone for an erased user."""
        rows = [
            (shard_of(("user", c.user)), (*c, pair_marker(c.user, c.item), marker("user", c.user)))
            for c in changes
        ]
        linked = self._shards.map("tidy", ("link", serving or ""), rows, durable=True)
        done = [c for c, accepted in zip(changes, linked, strict=True) if accepted]
        late = [c for c, accepted in zip(changes, linked, strict=True) if not accepted]
        self._shards.map("tidy", ("settle",), [(shard_of(("item", c.item)), c[:3]) for c in done])
        if late:
            self.remove([Removal(c.user, c.item, c.edited, (c.edited, FOREVER)) for c in late])
        return {(change.user, change.item) for change in late}

    def begin_erasure(self, owner: Owner, date: int) -> None:
        verb = "begin_erasure", name_of(owner), date, marker(*owner)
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
        changes = [
            Change(user.decode(), item.decode(), *pending)
            for entries in self._shards.call("read", ("journal", int(age * 1e6)))
            for user, item, pending in entries
        ]
        self._follow(changes, serving=None)
        return len(changes)

    def unfinished(self) -> int:
        return self._totals()[3]

    def get(self, pairs: Sequence[Pair]) -> list[Review | None]:
        users = defaultdict(list)
        for user, item in dict.fromkeys(pairs):
            users[item].append(user)
        commands = [
            self._shards.on(shard_of(("item", item)), "HMGET", f"t:{item}", *own)
            for item, own in users.items()
        ]
        replies = zip(users.items(), self._shards.servers.run(commands), strict=True)
        found = {
            (user, item): record and _review(user, item, record)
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
        found, histories = iter(self.get(pairs)), []
        for revision, count, newest in replies:
            reviews = [review for review in islice(found, len(newest)) if review]
            histories.append(History(revision, count - len(newest) + len(reviews), reviews))
        return histories

    def mean_rating(self, item: str) -> float | None:
        shard = shard_of(("item", item))
        ((total, count),) = self._shards.call("read", ("ratings", item), [shard])
        return float(total) / count if count else None

    def counterparts(self, owner: Owner) -> list[str]:
        ids = self._shards.one(shard_of(owner), "ZRANGE", f"o:{name_of(owner)}", 0, -1)
        return [id_.decode() for id_ in ids]

    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        if not items:
            return set()
        dates = self._shards.one(shard_of(("user", user)), "ZMSCORE", f"o:u:{user}", *items)
        return {item for item, date in zip(items, dates, strict=True) if date is not None}

    def scan(self) -> Iterator[Review]:
        for page in self._shards.ids("item", 4_096):
            for items in batched(page, 64):
                yield from self._scan(items)

    def _scan(self, items: Sequence[tuple[int, str]]) -> Iterator[Review]:
        cursors = dict.fromkeys(items, b"0")
        seen = set()  # HSCAN may repeat a field
        while cursors:
            commands = [
                self._shards.on(shard, "HSCAN", f"t:{item}", cursor, "COUNT", 200)
                for (shard, item), cursor in cursors.items()
            ]
            replies = dict(zip(cursors, self._shards.servers.run(commands), strict=True))
            for (_, item), (_, flat) in replies.items():
                for user, record in zip(flat[::2], flat[1::2], strict=True):
                    if (user, item) not in seen:
                        seen.add((user, item))
                        yield _review(user.decode(), item, record)
            cursors = {key: cursor for key, (cursor, _) in replies.items() if cursor != b"0"}

    def revisions(self, side: Side) -> Iterator[tuple[str, int]]:
        prefixes = self._shards.prefixes
        for page in self._shards.ids(side, 16_384):
            keys = [f"{prefixes[shard]}r:{side[0]}:{id_}" for shard, id_ in page]
            values = self._shards.get([shard for shard, _ in page], keys)
            yield from ((id_, int(v)) for (_, id_), v in zip(page, values, strict=True) if v)

    def search(self, side: Side, prefix: str, limit: int) -> list[str]:
        # No UTF-8 text holds the byte 0xff, so it sorts after every continuation.
        span = b"[" + prefix.encode(), b"(" + prefix.encode() + b"\xff"
        commands = [
            self._shards.on(shard, "ZRANGE", f"ids:{side[0]}", *span, "BYLEX", "LIMIT", 0, limit)
            for shard in SHARDS
        ]
        found = heapq.merge(*self._shards.servers.run(commands))
        return [id_.decode() for id_ in islice(found, limit)]

    def counts(self) -> Counts:
        return Counts(*self._totals()[:3])

    def _totals(self) -> list[int]:
        return [sum(column) for column in zip(*self._shards.call("read", ("counts",)), strict=True)]


def _changes(requests: Sequence[Write | Removal], replies: Sequence[Any]) -> list[Change]:
    """What is in the journal for these pairs: our own changes, or those that a crash left."""
    return [
        Change(request.user, request.item, *pending)
        for request, (_, pending) in zip(requests, replies, strict=True)
        if pending
    ]


def _review(user: str, item: str, record: bytes) -> Review:
    return decode(user, item, record[_HEADER + record[_HEADER - 1] :])
