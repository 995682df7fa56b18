"""The log of item changes, in Redis. Each shard keeps its own."""

from typing import Any

from rgnn_service.stores.catalogue import CatalogueStore, ItemChanges
from rgnn_service.stores.entries import SWITCHED, EntryStore
from rgnn_service.stores.redis.shards import META, Shards
from rgnn_service.stores.sharding import SHARDS


class RedisCatalogue(CatalogueStore):
    def __init__(self, shards: Shards, entries: EntryStore) -> None:
        super().__init__(entries)
        self._shards = shards
        ends = [f"{shards.prefixes[shard]}log:end" for shard in SHARDS]
        self._cursor_keys = [*ends, shards.prefixes[META] + SWITCHED.name.decode()]

    def changes(self, cursor: Any = None) -> ItemChanges:
        ends = self._shards.get([*SHARDS, META], self._cursor_keys)
        if ends == cursor:
            return ItemChanges(ends, [], [])
        everything = ItemChanges(ends, [], [], reload=True)
        if cursor is None or cursor[META] != ends[META]:
            return everything
        moved = [shard for shard in SHARDS if ends[shard] != cursor[shard]]
        if any(int(ends[shard] or 0) < int(cursor[shard] or 0) for shard in moved):
            return everything  # A failover or a restored backup took the log back.
        logs = self._shards.map("read", ("changes",), [(s, (cursor[s] or 0,)) for s in moved])
        if None in logs:
            return everything
        entries = [entry.decode() for log in logs for entry in log]
        changed = [entry for entry in entries if entry[0] != "\0"]
        return ItemChanges(ends, changed, [int(entry[1:]) for entry in entries if entry[0] == "\0"])
