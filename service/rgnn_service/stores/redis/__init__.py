"""The production store: one Redis, or a Cluster."""

from contextlib import suppress

from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Durability, Store
from rgnn_service.stores.redis import formats
from rgnn_service.stores.redis.address import Address
from rgnn_service.stores.redis.durability import warn_unless_synced
from rgnn_service.stores.redis.entries import RedisEntries
from rgnn_service.stores.redis.events import RedisEvents
from rgnn_service.stores.redis.profiles import RedisProfiles
from rgnn_service.stores.redis.reviews import RedisReviews
from rgnn_service.stores.redis.shards import META, Shards


class RedisStore(Store):
    def __init__(self, url: str, prefix: str, durability: Durability, timeout: float) -> None:
        address = Address.parse(url)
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
