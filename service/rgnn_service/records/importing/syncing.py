"""Removing from the store the reviews that a full export no longer holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from rgnn.batches import batched
from rgnn.files import CheckedReviews
from rgnn.review import UNDATED, Review, microseconds
from rgnn_service.records import erasing
from rgnn_service.records.importing import guards
from rgnn_service.stores import Store
from rgnn_service.stores.changes import Change, Hiding, Removal, Write
from rgnn_service.stores.records import FOREVER, Pair, Record, State

_BATCH = 1_000


@dataclass(frozen=True, slots=True)
class Sync:
    """What a sync will do, worked out before anything is stored."""

    missing: list[Pair]
    """The pairs that are stored, but are in no row of the files."""
    hidden: list[Pair]
    """The pairs that the store shows, but whose rows are all marked as hidden."""
    earlier: list[Review]
    """Rows to put in the place of a later version, which has left the platform."""
    newer: int
    """How many more are missing, but stay: they arrived after the export."""
    unidentified: int
    stored: int
    exported: int

    @classmethod
    def plan(cls, store: Store, checked: CheckedReviews) -> Self:
        exported = microseconds(checked.exported)
        missing, hidden, newer, stored = [], [], 0, 0
        for pairs in batched(store.reviews.pairs(), _BATCH):
            stored, now = stored + len(pairs), store.now()
            listed = dict(zip(pairs, checked.listed(pairs), strict=True))
            for record in store.reviews.records(p for p in pairs if listed[p] in (None, "hidden")):
                pair = record.review.user, record.review.item
                if not _may_go(record, exported, now):
                    newer += record.shown and not listed[pair]
                elif not listed[pair]:
                    missing.append(pair)
                elif record.shown:
                    hidden.append(pair)
        earlier = _earlier(store, checked, exported)
        return cls(missing, hidden, earlier, newer, checked.unidentified, stored, exported)

    def check(self) -> None:
        lost = len(self.missing) + len(self.earlier)
        verb = "remove or roll back" if self.earlier else "remove"
        guards.refuse_many("review", lost, self.stored, verb)
        guards.refuse_unidentified("review", len(self.missing), self.unidentified, "user and item")

    def revert(self, store: Store) -> int:
        return _count(store, (_Reversion(review, self.exported) for review in self.earlier))

    def remove(self, store: Store) -> int:
        """These removals leave no marker, so a later export can bring the reviews back."""

        def may_go(record: Record, _: State, now: int) -> bool:
            return _may_go(record, self.exported, now)

        removed = _count(store, (Removal(pair, may_go) for pair in self.missing))
        if removed:
            erasing.note_removal(store)
        return removed + _count(store, (Hiding(p, UNDATED, lambda _: True) for p in self.hidden))


@dataclass(frozen=True, slots=True)
class _Reversion:
    """Puts a row that an import finds stale in the place of other words from before the export."""

    review: Review
    exported: int

    @property
    def pair(self) -> Pair:
        return self.review.user, self.review.item

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        stored, write = state.record, Write(self.review)
        if not (stored and stored.shown and _may_go(stored, self.exported, now)):
            return state, False
        if stored.says(self.review) or write.apply(state, now)[1] != "stale":
            return state, False
        new, result = write.apply(state._replace(record=None), now)
        return (new, True) if result == "created" else (state, False)


def _earlier(store: Store, checked: CheckedReviews, exported: int) -> list[Review]:
    """Each pair's latest row, where all of its rows would lose to the stored version."""
    latest: dict[Pair, Review] = {}
    for review, loses in _losing(store, _differing(store, checked.reviews()), exported):
        pair = review.user, review.item
        if loses and review.edited >= latest.get(pair, review).edited:
            latest[pair] = review
    rows = (r for r in checked.reviews() if (r.user, r.item) in latest) if latest else ()
    for review, loses in _losing(store, rows, exported):
        if not loses:
            latest.pop((review.user, review.item), None)
    return list(latest.values())


def _differing(store: Store, rows: Iterable[Review]) -> Iterator[Review]:
    """The rows whose pair has a stored review that says something else."""
    for batch in batched(rows, _BATCH):
        stored = store.reviews.get([(review.user, review.item) for review in batch])
        yield from (r for r, own in zip(batch, stored, strict=True) if own and not own.says(r))


def _losing(store: Store, rows: Iterable[Review], exported: int) -> Iterator[tuple[Review, bool]]:
    """Each row, and whether it would lose to a stored version that the export should have had."""
    for batch in batched(rows, _BATCH):
        previews = store.reviews.preview(_Reversion(review, exported) for review in batch)
        yield from zip(batch, (reverts for _, _, reverts in previews), strict=True)


def _may_go(record: Record, exported: int, now: int) -> bool:
    """A review hidden over HTTP stays, or its next row would be shown."""
    return not record.is_newer(exported, now) and record.hidden_until != FOREVER


def _count(store: Store, changes: Iterable[Change[bool]]) -> int:
    return sum(sum(store.reviews.apply(batch)) for batch in batched(changes, _BATCH))
