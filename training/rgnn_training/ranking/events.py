"""A shop's events as arrays, which workers read by partition."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from rgnn.arrays import Array
from rgnn.event import Event
from rgnn.model.ratings import Ratings
from rgnn.partitions.reviews import MAX_PARTS
from rgnn.partitions.workers import Workers
from rgnn.ranking.history import RELATIONS, Relation

NO_ORDER = -1
_EVENTS_A_TASK = 50_000


class EventSource(Protocol):
    """Events that workers can read for themselves, such as a store's."""

    def __len__(self) -> int: ...

    def partitions(self, count: int) -> Sequence[Iterable[Event]]:
        """Each has all the events of its users, in any order."""


class Events(NamedTuple):
    """One row an event. They stand oldest first, whichever store they came from."""

    pairs: Ratings  # Its values are relations.
    happened: Array
    orders: Array  # Without an id, a user's purchases of one moment are an order.

    @classmethod
    def read(cls, source: EventSource | Iterable[Event], workers: Workers) -> Self:
        if isinstance(source, Iterable):
            return cls.of(source)
        partitions = source.partitions(min(len(source) // _EVENTS_A_TASK + 1, MAX_PARTS))
        pairs, happened, orders = zip(*workers.map(_read, zip(partitions)), strict=True)
        firsts = np.cumsum([0, *(own.max(initial=NO_ORDER) + 1 for own in orders[:-1])])
        numbered = [own + (own != NO_ORDER) * n for own, n in zip(orders, firsts, strict=True)]
        return cls._sorted(Ratings.joined(pairs), *map(np.concatenate, (happened, numbered)))

    @classmethod
    def of(cls, events: Iterable[Event]) -> Self:
        return cls._sorted(*_read(events))

    def customers(self) -> set[str]:
        buyers = np.unique(self.pairs.index["user"][self.pairs.values == Relation.PURCHASE])
        return {self.pairs.ids["user"][user] for user in buyers.tolist()}

    @classmethod
    def _sorted(cls, pairs: Ratings, happened: Array, orders: Array) -> Self:
        order = pairs.newest_first(happened)[::-1]
        return cls(pairs.take(order)[1], happened[order], orders[order])


def _read(events: Iterable[Event]) -> tuple[Ratings, Array, Array]:
    numbers: dict[tuple[str, object], int] = {}
    users, items, relations, happened, orders = [], [], [], [], []
    for event in events:
        order = event.order or event.time if event.type == "purchase" else None
        key = event.user, order
        users.append(event.user)
        items.append(event.item)
        relations.append(RELATIONS[event.type])
        happened.append(event.happened)
        orders.append(NO_ORDER if order is None else numbers.setdefault(key, len(numbers)))
    pairs = Ratings.of_columns({"user": users, "item": items}, relations)
    return pairs, np.array(happened, np.int64), np.array(orders, np.int64)
