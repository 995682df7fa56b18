"""Item availability and the log of item changes, in Redis. Each shard keeps its own log."""

from collections.abc import Iterator, Sequence
from typing import Any

from rgnn_service.stores.base import ItemChanges
from rgnn_service.stores.redis.shards import META, SHARDS, Shards, shard_of


class RedisCatalogue:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        ends = [f"{shards.prefixes[shard]}log:end" for shard in SHARDS]
        self._cursor_keys = [*ends, f"{shards.prefixes[META]}switched"]

    def set_available(self, items: Sequence[tuple[str, bool]]) -> None:
        rows = [(shard_of(("item", item)), (item, int(available))) for item, available in items]
        self._shards.map("grow", ("set_available",), rows, durable=True)

    def available(self, items: Sequence[str]) -> list[bool]:
        wanted = [(shard_of(("item", item)), item) for item in items]
        return [not listed for listed in self._shards.members("SMISMEMBER", "unavailable", wanted)]

    def unavailable(self) -> Iterator[str]:
        for shard in SHARDS:
            yield from map(bytes.decode, self._shards.one(shard, "SMEMBERS", "unavailable"))

    def changes(self, cursor: Any = None) -> ItemChanges:
        ends = self._shards.get([*SHARDS, META], self._cursor_keys)
        if ends == cursor:
            return ItemChanges(ends, [], [])
        everything = ItemChanges(ends, [], [], reload=True)
        if cursor is None or cursor[META] != ends[META]:
            return everything
        moved = [shard for shard in SHARDS if ends[shard] != cursor[shard]]
        if any(int(ends[shard] or 0) < int(cursor[shard] or 0) for shard in moved):
            return everything  # a failover or a restored backup took the log back
        logs = self._shards.map("read", ("changes",), [(s, (cursor[s] or 0,)) for s in moved])
        if None in logs:
            return everything
        entries = [entry.decode() for log in logs for entry in log]
        changed = [entry for entry in entries if entry[0] != "\0"]
        return ItemChanges(ends, changed, [int(entry[1:]) for entry in entries if entry[0] == "\0"])
