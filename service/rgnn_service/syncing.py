"""Removing from the store the reviews that a full export no longer holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from rgnn.errors import RgnnError
from rgnn.files import CheckedReviews
from rgnn.phrasing import counted
from rgnn.review import UNDATED, Review, microseconds
from rgnn_service import erasing
from rgnn_service.batches import batched
from rgnn_service.stores import Store
from rgnn_service.stores.changes import Change, Hiding, Removal, Write
from rgnn_service.stores.inventory import all_pairs, records
from rgnn_service.stores.records import Pair, Record, State

SHARE = 0.1
FEW = 10
"""A sync may remove SHARE of the reviews unasked, or these few if they are no more than half."""

_BATCH = 1_000


class LargeSyncError(RgnnError):
    """A sync would have removed more than a full export usually lacks. Nothing was changed."""


@dataclass(frozen=True, slots=True)
class Sync:
    """What a sync will do, worked out before anything is stored."""

    missing: list[Pair]
    """Stored, and in no row of the files."""
    hidden: list[Pair]
    """Shown by the store, and only in rows that are marked as hidden."""
    newer: int
    """How many more are missing, but stay: they were written after the export."""
    stored: int
    exported: int

    @classmethod
    def plan(cls, store: Store, checked: CheckedReviews) -> Self:
        exported = microseconds(checked.exported)
        missing, hidden, newer, stored = [], [], 0, 0
        for pairs in batched(all_pairs(store), _BATCH):
            stored += len(pairs)
            now = store.now()
            listed = dict(zip(pairs, checked.listed(pairs), strict=True))
            for record in records(store, [p for p in pairs if listed[p] in (None, "hidden")]):
                pair = record.review.user, record.review.item
                if record.is_newer(exported, now):
                    newer += not listed[pair]
                elif not listed[pair]:
                    missing.append(pair)
                elif record.shown:
                    hidden.append(pair)
        return cls(missing, hidden, newer, stored, exported)

    def check(self) -> None:
        if len(self.missing) > max(SHARE * self.stored, min(FEW, self.stored / 2)):
            raise LargeSyncError(
                f"the sync would remove {len(self.missing):,} of the store's "
                f"{counted(self.stored, 'review')}, so nothing was changed. If this is the whole "
                "export, add --force"
            )

    def run(self, store: Store) -> int:
        """Count the reviews that left. None leaves a marker, so a later export can return it."""
        removed = sum(sum(store.reviews.apply(some)) for some in batched(self._changes(), _BATCH))
        if self.missing:
            erasing.note_removal(store)
        return removed

    def revert(self, store: Store, checked: CheckedReviews, stale: set[Pair]) -> int:
        """Where the files' latest version of a pair lost to one that has left the platform, put
        theirs in its place. Count those."""
        latest: dict[Pair, Review] = {}
        for review in checked.reviews() if stale else ():
            pair = review.user, review.item
            if pair in stale and review.edited >= latest.get(pair, review).edited:
                latest[pair] = review
        writes = (Write(review, overrules=self.exported) for review in latest.values())
        return sum(store.reviews.apply(some).count("updated") for some in batched(writes, _BATCH))

    def _changes(self) -> Iterator[Change[bool]]:
        def is_older(record: Record, _: State, now: int) -> bool:
            return not record.is_newer(self.exported, now)

        yield from (Removal(pair, is_older) for pair in self.missing)
        yield from (Hiding(pair, UNDATED, lambda _: True) for pair in self.hidden)
