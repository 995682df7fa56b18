"""Bringing a training's reading of the store up to date, by reading only what may have changed.

A change to a review raises the revisions of both its user and its item. So a review stands as it
was read unless both have changed, which spares most reviews even where most items have a new one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from rgnn.arrays import Array
from rgnn.batches import batched
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.progress import Progress
from rgnn.review import Review
from rgnn.text.analysis import Analyser
from rgnn_service.models.snapshot import Revisions, Snapshot
from rgnn_service.stores import Store

_ITEMS_AT_ONCE = 256


def brought_up_to_date(
    reviews: PartitionedReviews,
    store: Store,
    earlier: Snapshot,
    current: Snapshot,
    analyser: Analyser,
    progress: Progress,
) -> PartitionedReviews:
    """The reviews were read after the `earlier` snapshot. Add all that the `current` one has."""
    ids, index, users = reviews.ratings.ids, reviews.ratings.index, current.revisions["user"]
    changed_users = users.since(earlier.revisions["user"])
    # A user who came and went between the two snapshots is in neither.
    user_changed = (changed_users.of(ids["user"]) > 0) | (users.of(ids["user"]) == 0)
    if not (len(changed_users.keys) or user_changed.any()):
        return reviews
    # The items are listed again, since the snapshot's users may have writes that its items lack.
    items, item_changed = _changed_items(store, earlier.revisions["item"], ids["item"])
    dropped = user_changed[index["user"]] & item_changed[index["item"]]
    return reviews.amended(dropped, items, _ReviewsBy(store, changed_users), analyser, progress)


def _changed_items(
    store: Store, earlier: Revisions, read: Sequence[str]
) -> tuple[list[str], Array]:
    """The store's new and changed items, and whether each that was read has changed or gone."""
    changed: list[str] = []
    unchanged: set[str] = set()
    for batch in batched(store.reviews.revisions("item"), _ITEMS_AT_ONCE):
        items, revisions = zip(*batch, strict=True)
        same = earlier.of(items) == revisions
        unchanged.update(compress(items, same))
        changed += compress(items, ~same)
    return changed, np.array([item not in unchanged for item in read], bool)


@dataclass(frozen=True, slots=True)
class _ReviewsBy:
    """Reads the reviews that some users have given to the items that it is called with."""

    store: Store
    users: Revisions

    def __call__(self, items: Sequence[str]) -> Iterator[Review]:
        for batch in batched(items, _ITEMS_AT_ONCE):
            links = self.store.reviews.links([("item", item) for item in batch])
            pairs = [(u, item) for item, own in zip(batch, links, strict=True) for u in own.shown]
            wanted = compress(pairs, self.users.of(user for user, _ in pairs))
            yield from (r.review for r in self.store.reviews.records(wanted) if r.shown)
