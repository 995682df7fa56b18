"""The 256 shards that ids are spread over. Each is one hash tag, so one script can change it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha1
from importlib.resources import files
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, Literal
from zlib import crc32

from redis.crc import key_slot

from rgnn.batches import batched
from rgnn.review import Side
from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Durability
from rgnn_service.stores.records import Owner, name_of
from rgnn_service.stores.redis.address import Address
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.servers import Servers

SHARDS = range(256)
META = len(SHARDS)
"""One more shard, for the settings and the bundles."""

Access = Literal["read", "grow", "tidy"]
"""A full Redis refuses `grow`; `tidy` is for deletions, and for finishing what has begun."""

_PAGE = 1_000

_LUA = "\n".join(
    (files(__package__) / "lua" / f"{name}.lua").read_text("utf-8")
    for name in ("shard", "reviews", "profiles", "models", "migrations", "dispatch")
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


def shard_of(owner: Owner) -> int:
    return crc32(name_of(owner).encode()) % len(SHARDS)


def microseconds_of(time: Sequence[bytes]) -> int:
    """From the reply to TIME."""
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

    def one(self, shard: int, name: str, key: str, *arguments: Any, durable: bool = False) -> Any:
        return self.servers.run([self.on(shard, name, key, *arguments)], durable=durable)[0]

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

    def members(self, name: str, key: str, wanted: Sequence[tuple[int, str]]) -> list[Any]:
        """Ask about many members of a key that every shard has, as with HMGET, in their order."""
        groups = _grouped([shard for shard, _ in wanted])
        commands = [
            self.on(shard, name, key, *(wanted[k][1] for k in group))
            for shard, group in groups.items()
        ]
        return _ungrouped(groups, self.servers.run(commands), len(wanted))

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

    def fields(self, places: Sequence[tuple[int, str]]) -> Iterator[tuple[int, bytes, bytes]]:
        """Each field of these shards' hashes, with its hash's place in the list and its value.

        The names are listed whole: HSCAN's cursor skips some after a restart or a failover.
        """
        listed = self.servers.run([self.on(shard, "HKEYS", key) for shard, key in places])
        for page in batched(((k, name) for k, own in enumerate(listed) for name in own), _PAGE):
            groups = {k: [name for _, name in own] for k, own in groupby(page, itemgetter(0))}
            commands = [self.on(places[k][0], "HMGET", places[k][1], *groups[k]) for k in groups]
            values = chain.from_iterable(self.servers.run(commands))
            yield from ((*at, value) for at, value in zip(page, values, strict=True) if value)

    def ids(self, side: Side | Literal["hidden"], page: int) -> Iterator[list[tuple[int, str]]]:
        """Every id that has reviews, or user who has hidden ones, with its shard, in pages."""
        each = max(1, page // len(SHARDS))
        starts = dict.fromkeys(SHARDS, b"-")
        while starts:
            replies = self.servers.run(
                [
                    self.on(
                        shard, "ZRANGE", f"ids:{side[0]}", start, "+", "BYLEX", "LIMIT", 0, each
                    )
                    for shard, start in starts.items()
                ]
            )
            found = dict(zip(starts, replies, strict=True))
            yield [(shard, id_.decode()) for shard, ids in found.items() for id_ in ids]
            starts = {shard: b"(" + ids[-1] for shard, ids in found.items() if len(ids) == each}

    def _script(self, access: Access, shard: int, arguments: Command) -> tuple[int, Command]:
        return shard, ("EVALSHA", _DIGESTS[access], 1, self.prefixes[shard], *arguments)


def _grouped(shards: Sequence[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for index, shard in enumerate(shards):
        groups[shard].append(index)
    return groups


def _ungrouped(groups: dict[int, list[int]], replies: list[Any], count: int) -> list[Any]:
    ordered = [None] * count
    for group, values in zip(groups.values(), replies, strict=True):
        for index, value in zip(group, values, strict=True):
            ordered[index] = value
    return ordered
