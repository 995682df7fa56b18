"""Reviews, bundles and profiles behind one interface, in SQLite or Redis."""

import os
import re
from pathlib import Path

from rgnn_service.errors import StoreError
from rgnn_service.stores.base import Durability, Store
from rgnn_service.stores.redis import RedisStore
from rgnn_service.stores.sharding import Partition, partitions
from rgnn_service.stores.sources import StoredEvents, StoredReviews
from rgnn_service.stores.sqlite import SqliteStore

__all__ = [
    "DEFAULT_LOCATION",
    "DEFAULT_PREFIX",
    "Durability",
    "Partition",
    "Store",
    "StoredEvents",
    "StoredReviews",
    "file_of",
    "open_store",
    "partitions",
]

DEFAULT_LOCATION = "artifacts/rgnn.db"
DEFAULT_PREFIX = "rgnn"

# Without its slashes or its scheme, a URL would otherwise become the name of a new file.
_MISTYPED_URL = re.compile(r"^rediss?(:|//)|:\d{2,5}(/\d*)?([?,]|$)|^[^/\\:]*:[^/\\@]*@", re.I)


def open_store(
    location: str | os.PathLike[str] = DEFAULT_LOCATION,
    *,
    prefix: str = DEFAULT_PREFIX,
    durability: Durability = "strict",
    timeout: float = 2.0,
) -> Store:
    """Open, or create, the store at a file path or a `redis://` or `rediss://` URL.

    For Redis, `prefix` starts every key, `timeout` is the seconds to wait for a reply, and any
    `durability` but "strict" accepts a server that may lose data.
    """
    if path := file_of(location):
        return SqliteStore(path, timeout)
    return RedisStore(os.fspath(location).strip(), prefix, durability, timeout)


def file_of(location: str | os.PathLike[str]) -> Path | None:
    """The file that a location names, or None if it names a Redis."""
    location = os.fspath(location).strip()
    scheme, is_url, _ = location.partition("://")
    if is_url and scheme.lower() in ("redis", "rediss"):
        return None
    if is_url or not location or _MISTYPED_URL.search(location):
        # The location is not repeated, since a mistyped URL may hold a password.
        raise StoreError("the store must be a file path, or a URL starting redis:// or rediss://")
    return Path(location).expanduser()
