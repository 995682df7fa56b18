"""Profiles, what was learned for each id, and each shard's log of item changes, in Redis."""

from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

from rgnn_service.stores.entries import SWITCHED, EntryStore
from rgnn_service.stores.profiles import Cached, ItemChanges, ProfileStore
from rgnn_service.stores.records import Owner, marker_name, name_of
from rgnn_service.stores.redis.shards import META, Shards
from rgnn_service.stores.sharding import SHARDS, shard_of


class RedisProfiles(ProfileStore):
    def __init__(self, shards: Shards, entries: EntryStore) -> None:
        super().__init__(entries)
        self._shards = shards
        ends = [f"{shards.prefixes[shard]}log:end" for shard in SHARDS]
        self._cursor_keys = [*ends, shards.prefixes[META] + SWITCHED.name.decode()]

    def get(self, version: str, owners: Sequence[Owner]) -> tuple[str | None, list[Cached]]:
        # Every prediction passes here, so `name_of` and `shard_of` are spelled out.
        prefixes = self._shards.prefixes
        shards, keys = [META], [f"{prefixes[META]}live"]
        for side, id_ in owners:
            name = f"{side[0]}:{id_}"
            shard = crc32(name.encode()) % META
            shards += shard, shard
            keys += f"{prefixes[shard]}r:{name}", f"{prefixes[shard]}p:{version}:{name}"
        live, *values = self._shards.get(shards, keys)
        cached = [
            (number := int(revision), number, value[16:])
            if value and value[:16] == revision
            else _behind(revision, value)
            for revision, value in zip(values[::2], values[1::2], strict=True)
        ]
        return None if live is None else live.decode(), cached

    def put(
        self, version: str, profiles: Sequence[tuple[Owner, int, bytes]], *, announce: bool = True
    ) -> None:
        rows = [
            (shard_of(owner), (name_of(owner), b"%016d%s" % (revision, blob)))
            for owner, revision, blob in profiles
        ]
        self._shards.map("grow", ("put", version, int(announce)), rows)

    def outdated(self, version: str, age: float = 0) -> Iterator[Owner]:
        counts = self._shards.call("read", ("count_outdated", version))
        shards = [shard for shard in SHARDS if any(counts[shard])]
        for side in ("item", "user"):
            for shard in shards:
                verb = "outdated", version, side[0], int(age * 1e6)
                (ids,) = self._shards.call("read", verb, [shard])
                yield from ((side, id_.decode()) for id_ in ids)

    def count_outdated(self, version: str) -> int:
        return sum(map(sum, self._shards.call("read", ("count_outdated", version))))

    def put_learned(self, version: str, learned: Sequence[tuple[Owner, bytes]], read: int) -> None:
        rows = [(shard_of(o), (name_of(o), blob, marker_name(*o))) for o, blob in learned]
        self._shards.map("grow", ("put_learned", version, read), rows, durable=True)

    def track(self, version: str) -> None:
        self._shards.call("grow", ("track", version), durable=True)

    def drop(self, version: str, *, learned: bool = False) -> None:
        self._shards.call("tidy", ("untrack", version))
        for side, listing in ("u", "u"), ("i", "i"), ("i", "d"):
            key = f"p:{version}:{side}:"
            for page in self._shards.ids(listing):
                self._shards.servers.run([self._shards.on(s, "DEL", key + id_) for s, id_ in page])
        if learned:
            self._shards.call("tidy", ("forget_version", version), durable=True)

    def changes(self, cursor: Any = None) -> ItemChanges:
        ends = self._shards.get([*SHARDS, META], self._cursor_keys)
        if ends == cursor:
            return ItemChanges(ends, [], [])
        everything = ItemChanges(ends, [], [], reload=True)
        if cursor is None:
            return everything
        moved = [shard for shard in SHARDS if ends[shard] != cursor[shard]]
        if any(int(ends[shard] or 0) < int(cursor[shard] or 0) for shard in moved):
            return everything  # A failover or a restored backup took the log back.
        logs = self._shards.map("read", ("changes",), [(s, (cursor[s] or 0,)) for s in moved])
        if None in logs:
            return everything
        entries = [entry.decode() for log in logs for entry in log]
        changed = [entry for entry in entries if entry[0] != "\0"]
        gone = [int(entry[1:]) for entry in entries if entry[0] == "\0"]
        return ItemChanges(ends, changed, gone, reload=cursor[META] != ends[META])


def _behind(revision: bytes | None, value: bytes | None) -> Cached:
    """What is cached, where the profile is behind the id's revision, missing or corrupt."""
    if revision and value and value[:16].isdigit():
        return int(revision), int(value[:16]), value[16:]
    return int(revision or 0), 0, None
