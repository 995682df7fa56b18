"""Storing a checked catalogue, and making the store hold no more than it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Self

from rgnn.batches import batched
from rgnn.files import CheckedItems, ReadOptions, Source, check_items
from rgnn.files.items.entries import applied
from rgnn.item import SAME_AS, Item, ItemUpdate
from rgnn.progress import Progress
from rgnn.review import microseconds
from rgnn_service.records.importing import entries, guards, links, overlap
from rgnn_service.records.importing.copies import original_of
from rgnn_service.records.importing.entries import DISCONTINUED
from rgnn_service.records.importing.results import ImportedRecords
from rgnn_service.stores import Store

_BATCH = 1_000


@dataclass(frozen=True, slots=True)
class _Sync:
    """What a sync will do, worked out before anything is stored."""

    removed: list[str]
    discontinued: list[str]
    """Without an entry, their reviews or events would get these recommended."""
    blanked: int
    """How many listed items would lose a title or a description for want of its column."""
    newer: int
    stored: int

    @classmethod
    def plan(cls, store: Store, checked: CheckedItems, used: set[str], linked: set[str]) -> Self:
        exported, unlisted = microseconds(checked.exported), set(used)
        missing, blanked, newer, stored = [], 0, 0, 0
        for record in store.catalogue.records():
            item = record.item
            unlisted.discard(item.item)
            stored += item.available or item.item not in used
            if (fields := checked.fields(item.item)) is not None:
                blanked += bool(item.given().keys() & {"title", "description"} - fields.keys())
            elif (
                checked.lists(item.item)
                or item.item in linked
                or _copies_a_skipped_row(item, checked)
            ):
                continue
            elif entries.is_posted(record) and record.as_of > exported:
                newer += 1
            elif item.available or (item.describing() and item.item not in used):
                missing.append(item.item)
        stored += len(unlisted)
        missing += (id_ for id_ in sorted(unlisted - linked) if not checked.lists(id_))
        kept = used | _with_hidden_reviews(store) if missing else used
        removed = [id_ for id_ in missing if id_ not in kept]
        return cls(removed, [id_ for id_ in missing if id_ in kept], blanked, newer, stored)

    def check(self, unidentified: int, warnings: Sequence[str]) -> None:
        missing = len(self.removed) + len(self.discontinued)
        verb = "withdraw or blank" if self.blanked else "withdraw"
        guards.refuse_many("item", missing + self.blanked, self.stored, verb, warnings)
        guards.refuse_unidentified("item", missing, unidentified, "id")


def opened(
    sources: Source | Sequence[Source] | CheckedItems,
    options: ReadOptions | None,
    progress: Progress,
) -> AbstractContextManager[CheckedItems]:
    if isinstance(sources, CheckedItems):
        return nullcontext(sources)
    return check_items(sources, options, progress)


def run(
    store: Store, checked: CheckedItems, sync: bool, force: bool, dry_run: bool, progress: Progress
) -> ImportedRecords:
    used = links.reviewed(store).union(store.events.items())
    linked = set(links.originals(store, used, checked.items()))
    warnings = overlap.warnings(store, checked.samples, "items", linked)
    plan = _Sync.plan(store, checked, used, linked) if sync else _Sync([], [], 0, 0, 0)
    if not force:
        plan.check(checked.unidentified, warnings)
    tally = Counter(
        removed=len(plan.removed), discontinued=len(plan.discontinued), newer=plan.newer
    )
    if not dry_run:
        done = 0
        for batch in batched(checked.updates(), _BATCH):
            tally.update(_store(store, batch, sync, microseconds(checked.exported)))
            progress("Storing items", done := done + len(batch), checked.count)
        for ids in batched(plan.removed, _BATCH):
            entries.write(store, ids, lambda old: Item(old.item))
        for ids in batched(plan.discontinued, _BATCH):
            entries.write(store, ids, entries.discontinued)
        tally["linked"] = links.link(store, linked if sync else used)
    return ImportedRecords(**tally, warnings=warnings)


def _store(store: Store, updates: list[ItemUpdate], sync: bool, exported: int) -> list[str]:
    erased = store.deletions.erased([("item", update.item) for update in updates])
    by_item = {u.item: u for u, date in zip(updates, erased, strict=True) if date < exported}

    def updated(old: Item) -> Item:
        """Only a column, or the end of a discontinuation, makes an item available again."""
        own = {k: v for k, v in old.attributes.items() if k not in (DISCONTINUED, SAME_AS)}
        kept = Item(old.item) if sync else replace(old, attributes=own)
        return applied(by_item[old.item], replace(kept, available=entries.is_offered(old)))

    stale = ["stale"] * (len(updates) - len(by_item))
    return [*stale, *(result for _, result in entries.write(store, by_item, updated))]


def _copies_a_skipped_row(item: Item, checked: CheckedItems) -> bool:
    original = original_of(item)
    return original is not None and checked.lists(original) and not checked.fields(original)


def _with_hidden_reviews(store: Store) -> set[str]:
    return {item for _, item in store.reviews.hidden()}
