"""How a store stood before it was read, so that what has changed since can be told."""

from dataclasses import dataclass, field
from typing import Self

import xxhash

from rgnn.review import Side
from rgnn_service.stores import Store


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Take it before reading: the reviews may then hold more than it says, but never less."""

    taken: int  # By the store's clock, which also dates erasures.
    revisions: dict[Side, dict[str, int]] = field(repr=False)

    @classmethod
    def of(cls, store: Store) -> Self:
        taken, items = store.now(), dict(store.reviews.revisions("item"))
        # `update` goes by users, so each write that an item has must have reached its user.
        store.reviews.mend(age=0)
        return cls(taken, {"item": items, "user": dict(store.reviews.revisions("user"))})

    def digest(self) -> int:
        """It changes whenever a review does."""
        users = self.revisions["user"].items()
        return sum(xxhash.xxh3_128_intdigest(f"{n} {user}".encode()) for user, n in users)
