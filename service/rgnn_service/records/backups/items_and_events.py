"""Restoring the catalogue and the events."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from rgnn.batches import batched
from rgnn.progress import Progress
from rgnn_service.records import erasing
from rgnn_service.records.backups.checking import CheckedBackup
from rgnn_service.records.importing import links
from rgnn_service.records.importing.copies import note_copies, original_of
from rgnn_service.stores import Store
from rgnn_service.stores.catalogue import ItemRecord
from rgnn_service.stores.events import ActivityRecord
from rgnn_service.stores.occurrences import (
    Activity,
    ActivityState,
    Occurrences,
    Pruning,
    happened_by,
    with_added,
)

_BATCH = 1_000

Kind = TypeVar("Kind")


@dataclass(frozen=True, slots=True)
class Restorer:
    """Each step counts the records that it added, changed or removed."""

    store: Store
    backup: CheckedBackup
    began: int
    replace: bool
    """Whether what the store held when the restore began gives way to the backup."""
    progress: Progress

    def items(self) -> int:
        changed = 0
        for stored in batched(self.store.catalogue.records(), _BATCH):
            unwanted = [
                item.item
                for (item, as_of), erased in zip(stored, self._erased(stored), strict=True)
                if as_of <= erased or (self.replace and not self.backup.holds((item.item,)))
            ]
            changed += self.store.catalogue.remove(unwanted, self.began)
        saved = self._saved(ItemRecord, "Restoring items", self.backup.items)
        return changed + sum(map(self._put_items, saved))

    def events(self) -> int:
        changed, earlier = 0, partial(happened_by, self.began)
        for stored in batched(self.store.events.records(), _BATCH):
            prunings = [
                Pruning(a, earlier) if self.replace and not self.backup.holds(a) else Pruning(a)
                for a, _ in stored
            ]
            changed += sum(self.store.events.apply(prunings))
        if changed:
            erasing.note_removal(self.store)
        replacing = self.began if self.replace else None
        for saved in self._saved(ActivityRecord, "Restoring events", self.backup.activities):
            changes = [_Restoration(*record, replacing) for record in saved]
            changed += sum(self.store.events.apply(changes))
        return changed

    def handles(self) -> None:
        """Call this once the reviews are in, since an erased item without any gets no handle."""
        own = {} if self.replace else dict(self.store.catalogue.handles())
        links.remember_handles(self.store, self.backup.handles | own)

    def _put_items(self, saved: Sequence[ItemRecord]) -> int:
        erased = self._erased(saved)
        kept = (
            record.item for record, date in zip(saved, erased, strict=True) if record.as_of > date
        )
        note_copies(self.store, {e.item: of for e in kept if (of := original_of(e))})

        def restored(k: int, old: ItemRecord, now: int) -> ItemRecord:
            later = (self.began if self.replace else saved[k].as_of) < old.as_of <= now
            return old if later or saved[k].as_of <= erased[k] else saved[k]

        outcomes = self.store.catalogue.change([record.item.item for record in saved], restored)
        return sum(result != "unchanged" for _, result in outcomes)

    def _erased(self, records: Sequence[ItemRecord]) -> list[int]:
        """When each item was last erased, or the one that it is a copy of."""
        items, erased = [record.item for record in records], self.store.deletions.erased
        own = erased([("item", item.item) for item in items])
        copied = erased([("item", original_of(item) or item.item) for item in items])
        return list(map(max, own, copied))

    def _saved(self, kind: type[Kind], stage: str, total: int) -> Iterator[Sequence[Kind]]:
        for done, batch in enumerate(batched(self.backup.entries(kind) if total else (), _BATCH)):
            yield batch
            self.progress(stage, done * _BATCH + len(batch), total)


@dataclass(frozen=True, slots=True)
class _Restoration:
    activity: Activity
    saved: Occurrences
    replacing: int | None
    """The store's own occurrences up to this date give way."""
    too_old: int = 0

    def apply(self, state: ActivityState, now: int) -> tuple[Occurrences, int]:
        old = state.occurrences
        replaced = () if self.replacing is None else happened_by(self.replacing, old, now)
        new = tuple(each for each in self.saved if not state.refuses(each))
        for each in old:
            if each not in replaced and each not in new:
                new, _ = with_added(state._replace(occurrences=new), self.activity.type, each)
        return new, max(len(set(new) - set(old)), len(set(old) - set(new)))
