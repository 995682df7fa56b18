"""A store's reviews and events as training takes them: in partitions that any worker can read."""

from collections.abc import Iterator
from dataclasses import dataclass

from rgnn.event import Event
from rgnn.review import Review
from rgnn_service.stores.base import Store
from rgnn_service.stores.sharding import Partition, partitions


@dataclass(frozen=True, slots=True)
class StoredReviews:
    store: Store

    def __len__(self) -> int:
        return self.store.reviews.counts().reviews

    def partitions(self, count: int) -> list["_Reviews"]:
        return [_Reviews(self.store, partition) for partition in partitions(count)]


@dataclass(frozen=True, slots=True)
class StoredEvents:
    store: Store

    def __len__(self) -> int:
        return self.store.events.counts().events

    def partitions(self, count: int) -> list["_Events"]:
        return [_Events(self.store, partition) for partition in partitions(count)]


@dataclass(frozen=True, slots=True)
class _Reviews:
    store: Store
    partition: Partition

    def __iter__(self) -> Iterator[Review]:
        return self.store.reviews.scan(self.partition)


@dataclass(frozen=True, slots=True)
class _Events:
    store: Store
    partition: Partition

    def __iter__(self) -> Iterator[Event]:
        return self.store.events.scan(self.partition)
