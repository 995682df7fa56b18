"""The production store: one Redis, or a Cluster."""

import os
from contextlib import suppress
from functools import cache
from typing import Any

from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Durability, Store
from rgnn_service.stores.redis import formats
from rgnn_service.stores.redis.address import Address, Public
from rgnn_service.stores.redis.durability import warn_unless_synced
from rgnn_service.stores.redis.entries import RedisEntries
from rgnn_service.stores.redis.events import RedisEvents
from rgnn_service.stores.redis.profiles import RedisProfiles
from rgnn_service.stores.redis.reviews import RedisReviews
from rgnn_service.stores.redis.shards import META, Shards

_VARIABLE = "RGNN_STORE"


class RedisStore(Store):
    def __init__(self, url: str, prefix: str, durability: Durability, timeout: float) -> None:
        address = Address.parse(url)
        self._url = url
        self._arguments = address.public, prefix, durability, timeout
        self._durability = durability
        self._shards = shards = Shards(address, prefix, durability, timeout)
        entries = RedisEntries(shards)
        reviews, profiles = RedisReviews(shards, entries), RedisProfiles(shards, entries)
        super().__init__(address.shown, entries, reviews, RedisEvents(shards, entries), profiles)
        try:
            self.check()
            if durability == "strict":
                with suppress(StoreError):  # CONFIG may be denied.
                    command = META, ("CONFIG", "GET", "appendfsync")
                    for policy in self._shards.servers.run([command])[0][1:]:
                        warn_unless_synced(self.location, policy)
        except BaseException:
            self.close()
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, self._arguments

    def variables(self) -> dict[str, str]:
        return {_VARIABLE: self._url}

    def now(self) -> int:
        return self._shards.now()

    def check(self) -> None:
        self._shards.servers.survey(max_age=0)
        formats.migrate(self._shards, self.location)

    def compact(self) -> None:
        if self._durability != "strict":
            return  # There may be no append-only file, and a rewrite would make one.
        servers = self._shards.servers
        for shard in {node: shard for shard, node in enumerate(servers.survey().nodes)}.values():
            servers.run([(shard, ("BGREWRITEAOF",))])

    def close(self) -> None:
        self._shards.servers.close()


@cache
def _reopen(public: Public, prefix: str, durability: Durability, timeout: float) -> RedisStore:
    """The login and the options are this process's own, if its RGNN_STORE names the same Redis."""
    address, own = Address.parse(public.url), os.environ.get(_VARIABLE, "").strip()
    try:
        is_same = Address.parse(own).is_at(address)
    except StoreError:  # The variable is unset, or names a file.
        is_same = False
    if public.has_password and not is_same:
        raise StoreError(
            f"a worker lacks the password of {address.shown}, which is never sent to it; "
            f"give each worker the same {_VARIABLE} as the trainer"
        )
    return RedisStore(own if is_same else public.url, prefix, durability, timeout)
