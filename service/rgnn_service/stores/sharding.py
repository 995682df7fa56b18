"""The shards that ids are spread over, and the partitions that split a scan among workers."""

from zlib import crc32

from rgnn.review import check_count
from rgnn_service.stores.records import Owner, name_of

SHARDS = range(256)

Partition = range
"""Some of the shards. It holds no id, and means the same in every store and at any time."""


def shard_of(owner: Owner) -> int:
    return crc32(name_of(owner).encode()) % len(SHARDS)


def partitions(count: int = 32) -> list[Partition]:
    """Partitions of about equal size, which hold each id once between them."""
    check_count("count", count, 1, len(SHARDS))
    return [SHARDS[k * len(SHARDS) // count : (k + 1) * len(SHARDS) // count] for k in range(count)]
