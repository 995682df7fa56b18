"""Tables of named bytes, in Redis. A table is a hash in each shard that is home to an entry."""

from collections.abc import Iterator, Sequence

from rgnn.batches import batched
from rgnn.ranking.signals import fingerprint
from rgnn_service.stores.entries import Entries, EntryStore, Key, Table, changed_items
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.shards import META, Field, Shards
from rgnn_service.stores.sharding import SHARDS, shard_of

_PAGE = 1_000

_GROWING = Table.ITEMS, Table.HANDLES, Table.MANIFESTS, Table.SETTINGS
"""A full Redis refuses additions to these tables. Deleting and cleaning up need the others."""


def field_of(key: Key) -> Field:
    return shard_of(key.home) if key.home else META, key.table, key.name


class RedisEntries(EntryStore):
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    def get(self, keys: Sequence[Key]) -> list[bytes | None]:
        return self._shards.fields([field_of(key) for key in keys])

    def write(self, new: Entries, expected: Entries | None = None) -> bool:
        rows: list[tuple[int, Command]] = [
            (field_of(key)[0], (action, key.table, key.name, value or b""))
            for action, entries in (("expect", expected or {}), ("put", new))
            for key, value in entries.items()
        ]
        rows += [
            (shard_of(("item", item)), (action, "", item, str(fingerprint(item))))
            for action, table in (("revise", Table.DESCRIPTIONS), ("announce", Table.ITEMS))
            for item in changed_items(new, table)
        ]
        grows = any(value and key.table in _GROWING for key, value in new.items())
        return all(self._shards.map("grow" if grows else "tidy", ("write",), rows, durable=True))

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        # The names are listed whole: HSCAN's cursor skips some after a restart or a failover.
        listed = self._shards.each([*SHARDS, META], "HKEYS", table)
        fields = ((shard, table, name) for shard, names in enumerate(listed) for name in names)
        for page in batched(fields, _PAGE):
            values = self._shards.fields(page)
            yield from ((at[2], value) for at, value in zip(page, values, strict=True) if value)

    def count(self, table: str) -> int:
        return sum(self._shards.each([*SHARDS, META], "HLEN", table))
