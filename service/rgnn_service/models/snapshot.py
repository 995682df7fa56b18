"""How a store stood before it was read, so that what has changed since can be told."""

from dataclasses import dataclass, field
from typing import Self

import xxhash

from rgnn.batches import batched
from rgnn.model.review_table import ReviewTable
from rgnn.review import Side
from rgnn.text.analysis import Analyser
from rgnn_service.stores import Store

_USERS_AT_ONCE = 500
_WHOLE_HISTORY = 2**31 - 1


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

    def update(
        self, table: ReviewTable, earlier: Self, store: Store, analyser: Analyser
    ) -> ReviewTable:
        """Bring a table that was read after an earlier snapshot up to this one."""
        before, after = earlier.revisions["user"], self.revisions["user"]
        changed = {user for user, revision in after.items() if before.get(user) != revision}
        changed |= set(table.ratings.ids["user"]) - after.keys()
        if not changed:
            return table
        reviews = (
            review
            for users in batched(changed, _USERS_AT_ONCE)
            for history in store.reviews.histories([("user", u) for u in users], _WHOLE_HISTORY)
            for review in history.reviews
        )
        return table.replacing(changed, ReviewTable.of(reviews, analyser))
