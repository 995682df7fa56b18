"""Whether a Redis keeps what it acknowledges."""

import logging
from collections.abc import Mapping
from functools import cache

from rgnn_service.errors import StoreError, StoreFullError, StoreUnavailableError

_UNLESS = "or, if that is wanted, set RGNN_DURABILITY to managed (hosted, replicated) or disposable"

logger = logging.getLogger(__name__)


@cache  # A process warns once, however often it opens the store.
def warn_unless_synced(name: str, policy: bytes) -> None:
    if policy != b"always":
        logger.warning(
            "%s has `appendfsync %s`, so a power cut can lose writes; set `appendfsync always`",
            name,
            policy.decode(),
        )


@cache
def warn_of_no_wait(name: str) -> None:
    logger.warning("%s denies WAIT, so a failover can lose the last writes before it", name)


def parse_info(reply: bytes) -> dict[str, str]:
    lines = (line.partition(":") for line in reply.decode(errors="replace").splitlines())
    return {name: value for name, _, value in lines}


def count_replicas(info: Mapping[str, str]) -> int:
    """How many to wait for: those that keep up, and at least one if any is online.

    A replica reports every second, unless it has stalled. Its offset is 0 while it loads its copy.
    """
    replicas = [
        dict(field.partition("=")[::2] for field in value.split(","))
        for name, value in info.items()
        if name.startswith("slave") and "state=online" in value
    ]
    keeping_up = sum(r.get("lag") in ("0", "1") and r.get("offset") != "0" for r in replicas)
    return max(keeping_up, 1) if replicas else 0


def is_written(name: str, info: Mapping[str, str]) -> bool:
    """Whether the writes that Redis answered before this INFO are in its append-only file.

    Redis writes its buffer before it replies, with two exceptions: under `appendfsync everysec` it
    holds the buffer for up to two seconds while a sync runs, and it answers a write that did not
    fit on the disk. With no sync running, the buffer is written before INFO's own reply.
    """
    if info.get("aof_last_write_status") == "err":
        raise StoreFullError(f"Redis at {name} cannot write to its disk; free space there")
    return "0" in (info.get("aof_buffer_length", "0"), info.get("aof_pending_bio_fsync"))


def check_primary(name: str, info: Mapping[str, str]) -> None:
    version = info.get("redis_version", "0")
    if int(version.partition(".")[0]) < 7:
        raise StoreError(f"Redis at {name} is version {version}; rgnn needs 7.0 or later")
    if info.get("loading") == "1":  # Until it is done, it reports no append-only file.
        raise StoreUnavailableError(f"Redis at {name} is loading its data; try again")
    if info.get("role") != "master":
        raise StoreUnavailableError(f"Redis at {name} is a replica; use its primary's address")


def check_strictly(name: str, info: Mapping[str, str] | None, can_wait: bool) -> None:
    """Judge by INFO alone, because hosted servers deny CONFIG."""
    if info is None:
        raise StoreError(
            f"Redis at {name} denies INFO, so rgnn cannot see whether it keeps reviews; "
            f"allow it (`ACL SETUSER NAME +info`) {_UNLESS}"
        )
    if count_replicas(info) and not can_wait:
        raise StoreError(
            f"Redis at {name} has a replica but denies WAIT, so a failover could lose reviews; "
            f"allow it (`ACL SETUSER NAME +wait`) {_UNLESS}"
        )
    # The volatile policies only evict keys that expire, and none that we need does.
    policy = info.get("maxmemory_policy", "")
    if policy.startswith("allkeys"):
        raise StoreError(
            f"Redis at {name} may evict reviews (maxmemory-policy {policy}); "
            f"set `maxmemory-policy noeviction` {_UNLESS}"
        )
    if info.get("aof_enabled") != "1":
        raise StoreError(
            f"Redis at {name} has no append-only file, so a crash would lose reviews; "
            f"set `appendonly yes` and `appendfsync always` {_UNLESS}"
        )
