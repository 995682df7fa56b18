"""Model versions, in Redis."""

from typing import Any

from rgnn.batches import batched
from rgnn.review import SIDES
from rgnn_service.stores.redis.connections import Command
from rgnn_service.stores.redis.shards import META, SHARDS, Access, Shards


class RedisModels:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    def live(self) -> str | None:
        version: bytes | None = self._shards.one(META, "GET", "live")
        return None if version is None else version.decode()

    def manifests(self) -> dict[str, bytes]:
        published, manifests = self._versions()
        return {version: manifests[version] for version in published}

    def leftovers(self) -> list[str]:
        published, manifests = self._versions()
        return [version for version in manifests if version not in published]

    def bundle(self, version: str) -> bytes | None:
        blob: bytes | None = self._shards.one(META, "GET", f"bundle:{version}")
        return blob

    def lease(self, holder: str, seconds: float, *, renewing: bool = False) -> bool:
        return bool(self._change("tidy", ("lease", holder, int(seconds * 1e6), int(renewing))))

    def stage(self, version: str, manifest: bytes, bundle: bytes) -> None:
        self._change("grow", ("stage", version, manifest, bundle))

    def track(self, version: str) -> None:
        commands = [self._shards.on(shard, "HSET", "versions", version, 1) for shard in SHARDS]
        self._shards.servers.run(commands, durable=True)

    def switch(self, version: str, holder: str) -> bool:
        return bool(self._change("tidy", ("switch", version, holder)))

    def withdraw(self, version: str, holder: str) -> bool:
        return bool(self._change("tidy", ("withdraw", version, holder)))

    def retire(self, version: str) -> None:
        self._shards.call("tidy", ("untrack", version))
        for side in SIDES:
            key = f"p:{version}:{side[0]}:"
            for page in self._shards.ids(side, 16_384):
                self._shards.servers.run([self._shards.on(s, "DEL", key + id_) for s, id_ in page])

    def sweep(self, version: str) -> None:
        self.retire(version)
        self._shards.call("tidy", ("forget_version", version), durable=True)
        self._change("tidy", ("forget_bundle", version))

    def _versions(self) -> tuple[list[str], dict[str, bytes]]:
        ((published, flat),) = self._shards.call("read", ("versions",), [META])
        manifests = {version.decode(): manifest for version, manifest in batched(flat, 2)}
        return [version.decode() for version in published], manifests

    def _change(self, access: Access, verb: Command) -> Any:
        return self._shards.call(access, verb, [META], durable=True)[0]
