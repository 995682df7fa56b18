"""Restoring the catalogue and the events.

With `--replace`, `replacing` is when the restore began: what the store had by then gives way.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rgnn.batches import batched
from rgnn.progress import Progress
from rgnn_service.records import erasing
from rgnn_service.records.backups.checking import CheckedBackup
from rgnn_service.stores import Store
from rgnn_service.stores.catalogue import ItemRecord
from rgnn_service.stores.events import ActivityRecord
from rgnn_service.stores.occurrences import (
    Activity,
    ActivityState,
    Occurrences,
    Pruning,
    with_added,
)

_BATCH = 1_000


def restore_items(
    store: Store, backup: CheckedBackup, replacing: int | None, progress: Progress
) -> int:
    """Count the entries that changed."""
    changed = 0
    for stored in batched(store.catalogue.records(), _BATCH):
        lacking = [
            record.item.item
            for record, erased in zip(stored, _erased(store, stored), strict=True)
            if record.as_of <= erased
            or (replacing is not None and not backup.holds((record.item.item,)))
        ]
        changed += store.catalogue.remove(lacking, replacing or max(r.as_of for r in stored))
    for done, saved in enumerate(
        batched(backup.entries(ItemRecord) if backup.items else (), _BATCH)
    ):
        changed += _put_items(store, saved, replacing)
        progress("Restoring items", done * _BATCH + len(saved), backup.items)
    return changed


def _put_items(store: Store, saved: Sequence[ItemRecord], replacing: int | None) -> int:
    erased = _erased(store, saved)

    def restored(k: int, old: ItemRecord, now: int) -> ItemRecord:
        later = (saved[k].as_of if replacing is None else replacing) < old.as_of <= now
        return old if later or saved[k].as_of <= erased[k] else saved[k]

    outcomes = store.catalogue.change([record.item.item for record in saved], restored)
    return sum(result != "unchanged" for _, result in outcomes)


def _erased(store: Store, records: Sequence[ItemRecord]) -> list[int]:
    return store.deletions.erased([("item", record.item.item) for record in records])


def restore_events(
    store: Store, backup: CheckedBackup, replacing: int | None, progress: Progress
) -> int:
    """Count the events that changed."""

    def earlier(kept: Occurrences, now: int) -> Occurrences:
        return _by(kept, replacing, now)

    removed = changed = 0
    for stored in batched(store.events.records(), _BATCH):
        prunings = [Pruning(a) if backup.holds(a) else Pruning(a, earlier) for a, _ in stored]
        removed += sum(store.events.apply(prunings))
    if removed:
        erasing.note_removal(store)
    saved = backup.entries(ActivityRecord) if backup.activities else ()
    for done, batch in enumerate(batched(saved, _BATCH)):
        changed += sum(store.events.apply([_Restoration(*each, replacing) for each in batch]))
        progress("Restoring events", done * _BATCH + len(batch), backup.activities)
    return removed + changed


@dataclass(frozen=True, slots=True)
class _Restoration:
    activity: Activity
    saved: Occurrences
    replacing: int | None
    too_old: int = 0

    def apply(self, state: ActivityState, now: int) -> tuple[Occurrences, int]:
        old, yielding = state.occurrences, _by(state.occurrences, self.replacing, now)
        new = tuple(each for each in self.saved if not state.refuses(each))
        for each in old:
            if each not in yielding and each not in new:
                new, _ = with_added(state._replace(occurrences=new), self.activity.type, each)
        return new, max(len(set(new) - set(old)), len(set(old) - set(new)))


def _by(kept: Occurrences, date: int | None, now: int) -> Occurrences:
    """Those that happened by this date. One that lies ahead was dated by a fast clock."""
    return tuple(each for each in kept if date is not None and not date < each.placed <= now)
