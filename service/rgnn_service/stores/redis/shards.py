"""Commands and Lua verbs on shards. Each shard is one hash tag, so one script can change it."""

import heapq
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from hashlib import sha1
from importlib.resources import files
from itertools import islice
from typing import Any, Literal, TypeVar

from redis.crc import key_slot

from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Durability
from rgnn_service.stores.entries import Table
from rgnn_service.stores.redis.address import Address
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.servers import Servers
from rgnn_service.stores.sharding import SHARDS, Partition

META = len(SHARDS)
"""This further shard holds the entries that have no home, such as the settings and bundles."""

Access = Literal["read", "grow", "tidy"]
"""A full Redis refuses `grow`; `tidy` is for deletions, and for finishing what has begun."""

Field = tuple[int, str, bytes]
"""A shard, one of its hashes, and a name in that hash."""

Group = TypeVar("Group", bound=Hashable)

_IDS_AT_ONCE = 16_384

_LUA = "\n".join(
    (files(__package__) / "lua" / f"{name}.lua").read_text("utf-8")
    for name in ("shard", "entries", "reviews", "events", "profiles", "migrations", "dispatch")
)
_SCRIPTS: dict[Access, str] = {
    "read": f"#!lua flags=no-writes\n{_LUA}",
    "grow": f"#!lua\n{_LUA}",
    "tidy": f"#!lua flags=allow-oom\n{_LUA}",
}
_DIGESTS = {
    access: sha1(script.encode(), usedforsecurity=False).hexdigest()
    for access, script in _SCRIPTS.items()
}


def microseconds_of(time: Sequence[bytes]) -> int:
    """The date in a reply to TIME."""
    return int(time[0]) * 1_000_000 + int(time[1])


class Shards:
    def __init__(
        self, address: Address, prefix: str, durability: Durability, timeout: float
    ) -> None:
        if not re.fullmatch(r"[\w.:/-]{1,64}", prefix, re.ASCII):
            raise StoreError("the key prefix must be 1 to 64 letters, digits or any of _ . : / -")
        tags = [*(f"{shard:02x}" for shard in SHARDS), "meta"]
        self.prefixes = [f"{prefix}:{{{tag}}}:" for tag in tags]
        slots = [key_slot(tag.encode()) for tag in tags]
        self.servers = Servers(address, slots, list(_SCRIPTS.values()), durability, timeout)

    def on(self, shard: int, name: str, key: str, *arguments: Any) -> tuple[int, Command]:
        """A command on one of a shard's keys."""
        return shard, (name, self.prefixes[shard] + key, *arguments)

    def one(self, shard: int, name: str, key: str, *arguments: Any) -> Any:
        return self.each([shard], name, key, *arguments)[0]

    def each(self, shards: Iterable[int], name: str, key: str, *arguments: Any) -> list[Any]:
        """Run one command on a key that each of these shards has."""
        return self.servers.run([self.on(shard, name, key, *arguments) for shard in shards])

    def get(self, shards: Sequence[int], keys: Sequence[str]) -> list[bytes | None]:
        """The values of whole keys: one MGET, or on a Cluster one for each shard."""
        if not keys:
            return []
        if not self.servers.survey().cluster:
            values: list[bytes | None] = self.servers.run([(META, ("MGET", *keys))])[0]
            return values
        groups = _grouped(shards)
        replies = self.servers.run(
            [(shard, ("MGET", *(keys[k] for k in group))) for shard, group in groups.items()]
        )
        return _ungrouped(groups, replies, len(keys))

    def fields(self, wanted: Sequence[Field], *, timed: bool = False) -> list[Any]:
        """The fields' values in their order, followed if `timed` by the reply to TIME."""
        groups = _grouped(field[:2] for field in wanted)
        commands = [
            self._read(shard, key, [wanted[k][2] for k in group])
            for (shard, key), group in groups.items()
        ]
        replies = self.servers.run([*commands, (META, ("TIME",))] if timed else commands)
        return _ungrouped(groups, replies[: len(groups)], len(wanted)) + replies[len(groups) :]

    def call(
        self,
        access: Access,
        verb: Command,
        shards: Sequence[int] = SHARDS,
        *,
        durable: bool = False,
    ) -> list[Any]:
        """Run a Lua verb once on each of these shards."""
        commands = [self._script(access, shard, verb) for shard in shards]
        return self.servers.run(commands, durable=durable)

    def map(
        self,
        access: Access,
        verb: Command,
        rows: Sequence[tuple[int, Command]],
        *,
        durable: bool = False,
    ) -> list[Any]:
        """Give each row to a Lua verb on its shard, and return the replies in the rows' order."""
        if not rows:
            return []
        groups = _grouped([shard for shard, _ in rows])
        commands = [
            self._script(access, shard, (*verb, *(value for k in group for value in rows[k][1])))
            for shard, group in groups.items()
        ]
        return _ungrouped(groups, self.servers.run(commands, durable=durable), len(rows))

    def now(self) -> int:
        return microseconds_of(self.servers.run([(META, ("TIME",))])[0])

    def search(self, listing: str, prefix: str, limit: int) -> list[str]:
        """The first ids in the shards' `ids:LISTING` that start with the prefix."""
        # No UTF-8 text holds the byte 0xff, so it sorts after every continuation.
        span = b"[" + prefix.encode(), b"(" + prefix.encode() + b"\xff"
        query = "ZRANGE", f"ids:{listing}", *span, "BYLEX", "LIMIT", 0, limit
        return [id_.decode() for id_ in islice(heapq.merge(*self.each(SHARDS, *query)), limit)]

    def ids(self, listing: str, partition: Partition = SHARDS) -> Iterator[list[tuple[int, str]]]:
        """Each id in the partition's `ids:LISTING`, with its shard, in pages."""
        each = _IDS_AT_ONCE // len(partition)
        starts = dict.fromkeys(partition, b"-")
        while starts:
            replies = self.servers.run(
                [
                    self.on(
                        shard, "ZRANGE", f"ids:{listing}", start, "+", "BYLEX", "LIMIT", 0, each
                    )
                    for shard, start in starts.items()
                ]
            )
            found = dict(zip(starts, replies, strict=True))
            yield [(shard, id_.decode()) for shard, ids in found.items() for id_ in ids]
            starts = {shard: b"(" + ids[-1] for shard, ids in found.items() if len(ids) == each}

    def _read(self, shard: int, key: str, names: list[bytes]) -> tuple[int, Command]:
        if key == Table.SINGLES:
            return shard, ("MGET", *(self.prefixes[shard].encode() + name for name in names))
        return self.on(shard, "HMGET", key, *names)

    def _script(self, access: Access, shard: int, arguments: Command) -> tuple[int, Command]:
        return shard, ("EVALSHA", _DIGESTS[access], 1, self.prefixes[shard], *arguments)


def _grouped(labels: Iterable[Group]) -> dict[Group, list[int]]:
    groups = defaultdict(list)
    for index, label in enumerate(labels):
        groups[label].append(index)
    return groups


def _ungrouped(groups: dict[Group, list[int]], replies: list[Any], count: int) -> list[Any]:
    ordered = [None] * count
    for group, values in zip(groups.values(), replies, strict=True):
        for index, value in zip(group, values, strict=True):
            ordered[index] = value
    return ordered
