"""Restoring a backup, into an empty store or one that is in use.

Everything goes through the store's usual changes, so replicas follow, and a restore that was
stopped can be run again. The store's markers are never dropped: what was erased stays erased.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from rgnn.batches import batched
from rgnn.progress import Progress
from rgnn_service.records import erasing, metadata
from rgnn_service.records.backups.archive import BackupError, Header, NamedMarker
from rgnn_service.records.backups.checking import CheckedBackup
from rgnn_service.records.backups.items_and_events import Restorer
from rgnn_service.screening.blocks import lift_spent
from rgnn_service.stores import Store
from rgnn_service.stores.blocks import check_room
from rgnn_service.stores.changes import Removal
from rgnn_service.stores.precedence import is_outdated, is_refused
from rgnn_service.stores.records import Pair, Record, State

_BATCH = 1_000


@dataclass(frozen=True, slots=True)
class Restored:
    """What became of the backup's reviews, and then of the store's others."""

    restored: int = 0
    unchanged: int = 0
    stale: int = 0
    """The store holds a later version, which stays."""
    erased: int = 0
    """A deletion refuses them, in the store or in the backup."""
    kept: int = 0
    """They are not in the backup, and stay."""
    removed: int = 0
    """The backup has their deletion, or with `replace` it lacks them."""
    items: int = 0
    """The entries of the catalogue that were added, changed or removed."""
    events: int = 0
    """The events that were added, changed or removed."""


def restore(store: Store, backup: CheckedBackup, replace: bool, progress: Progress) -> Restored:
    if replace:
        _refuse_emptying(store, backup)
    own_blocks = store.blocks.all()
    check_room(backup.blocks if replace else backup.blocks | own_blocks)
    _adopt_shop(store, backup.header, replace)
    # The blocks go in before the reviews, so that none of those is ever quoted.
    store.blocks.remove(own_blocks - backup.blocks if replace else ())
    store.blocks.add(backup.blocks)
    began = store.now()
    for markers in batched(backup.entries(NamedMarker), _BATCH):
        store.deletions.add_markers(markers)
    tally = _prune(store, backup, began if replace else None)

    restorer = Restorer(store, backup, began, replace, progress)
    tally.update(items=restorer.items(), events=restorer.events())

    for done, records in enumerate(batched(backup.entries(Record), _BATCH)):
        tally.update(store.reviews.apply([_Restoration(record, replace) for record in records]))
        progress("Restoring reviews", done * _BATCH + len(records), backup.reviews)
    store.mend(age=0)
    restorer.handles()
    if tally["erased"] or tally["removed"]:
        lift_spent(store)
    return Restored(**tally)


@dataclass(frozen=True, slots=True)
class _Restoration:
    record: Record
    replace: bool

    @property
    def pair(self) -> Pair:
        return self.record.review.user, self.record.review.item

    def apply(
        self, state: State, now: int
    ) -> tuple[State, Literal["restored", "unchanged", "stale", "erased"]]:
        record, stored = self.record, state.record
        if is_refused(record, state, now):
            return state, "erased"
        if stored and not self.replace:
            later = stored if _is_later(stored, record, now) else record
            # What either side hides stays hidden.
            hidings = [r.hidden_until for r in (stored, record) if r.hidden_until is not None]
            record = Record(later.review, later.as_of, later.digests, max(hidings, default=None))
        if stored and (stored.review, stored.hidden_until) == (record.review, record.hidden_until):
            return state, "unchanged" if stored.review == self.record.review else "stale"
        return state._replace(record=record), "restored"


def _is_later(stored: Record, saved: Record, now: int) -> bool:
    if stored.review.edited == saved.review.edited:
        return stored.as_of >= saved.as_of
    return is_outdated(saved.review, stored, now)


def _prune(store: Store, backup: CheckedBackup, before: int | None) -> Counter[str]:
    """Remove the reviews that markers now refuse, and those from `before` that the backup lacks."""

    def must_go(record: Record, state: State, now: int) -> bool:
        review = record.review
        if is_refused(record, state, now):
            return True
        old = before is not None and not record.is_newer(before, now)
        return old and not backup.holds((review.user, review.item))

    tally: Counter[str] = Counter()
    for pairs in batched(store.reviews.pairs(), _BATCH):
        removed = store.reviews.apply([Removal(pair, must_go) for pair in pairs])
        tally["removed"] += sum(removed)
        stayed = (pair for pair, gone in zip(pairs, removed, strict=True) if not gone)
        tally["kept"] += sum(not backup.holds(pair) for pair in stayed)
    if tally["removed"]:
        erasing.note_removal(store)
    return tally


def _refuse_emptying(store: Store, backup: CheckedBackup) -> None:
    if not backup.reviews and metadata.has_reviews(store):
        raise BackupError("the backup holds no review, so --replace would empty the store")
    if not (backup.reviews or backup.items or backup.activities or metadata.is_new(store)):
        raise BackupError("the backup holds no record, so --replace would empty the store")


def _adopt_shop(store: Store, header: Header, replace: bool) -> None:
    if header.sample:
        metadata.mark_sample(store)
    else:
        metadata.refuse_sample(store)
    own = metadata.scale(store)
    if header.scale and header.scale != own:
        if own and metadata.has_reviews(store) and not replace:
            raise BackupError(
                f"the backup's ratings are on {header.scale}, and the store's on {own}; restore "
                "into an empty store, or add --replace"
            )
        metadata.store_scale(store, header.scale)
