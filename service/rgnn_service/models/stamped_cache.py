"""Recent results, up to a total size, each good for one model, screen and set of reviews."""

import threading
from collections.abc import Hashable
from operator import itemgetter
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")
Stamp = tuple[str, Hashable, int]
"""A model's version, the screen's stamp, and the revision of an id's reviews."""


class StampedCache(Generic[Value]):
    def __init__(self, max_bytes: int) -> None:
        self._entries = LRUCache[Hashable, tuple[Stamp, Value, int]](max_bytes, itemgetter(2))
        self._lock = threading.Lock()

    def get(self, key: Hashable, stamp: Stamp) -> Value | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry[1] if entry and entry[0] == stamp else None

    def put(self, key: Hashable, stamp: Stamp, value: Value, size: int) -> None:
        with self._lock:
            self._entries[key] = stamp, value, size
