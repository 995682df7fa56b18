"""How a store stood before it was read, so that what has changed since can be told."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import xxhash

from rgnn.arrays import Array
from rgnn.opinions.terms import look_up
from rgnn.ranking.signals import fingerprint
from rgnn.review import Side
from rgnn_service.stores import Store


class Revisions(NamedTuple):
    """Some ids' revisions. An id is held as a hash, since a shop may have many millions."""

    keys: Array  # sorted
    values: Array

    @classmethod
    def read(cls, store: Store, side: Side) -> Self:
        found = ((fingerprint(id_), revision) for id_, revision in store.reviews.revisions(side))
        rows = np.fromiter(found, [("key", np.uint64), ("value", np.int64)])
        order = np.argsort(rows["key"])
        return cls(rows["key"][order], rows["value"][order])

    def of(self, ids: Iterable[str]) -> Array:
        """Each id's, or 0."""
        return look_up(self.keys, self.values, np.fromiter(map(fingerprint, ids), np.uint64))

    def since(self, earlier: Self) -> Self:
        """Of the ids that are new, or have changed."""
        moved = look_up(earlier.keys, earlier.values, self.keys) != self.values
        return type(self)(self.keys[moved], self.values[moved])


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Take it before reading: the reviews may then hold more than it says, but never less."""

    taken: int  # By the store's clock, which also dates erasures.
    revisions: dict[Side, Revisions] = field(repr=False)

    @classmethod
    def of(cls, store: Store) -> Self:
        taken, items = store.now(), Revisions.read(store, "item")
        # Changes are found by their users, so each write that an item has must reach its user.
        store.reviews.mend(age=0)
        return cls(taken, {"item": items, "user": Revisions.read(store, "user")})

    def digest(self) -> int:
        """It changes whenever a review does."""
        return xxhash.xxh3_128_intdigest(b"".join(x.tobytes() for x in self.revisions["user"]))
