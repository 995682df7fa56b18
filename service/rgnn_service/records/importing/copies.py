"""Keeping the copies that linked ids have of an item's entry in step with that item."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rgnn.batches import batched
from rgnn.item import SAME_AS, Item, ItemUpdate
from rgnn_service.records.importing.entries import discontinued, marked, write
from rgnn_service.stores import Store

_BATCH = 1_000


def original_of(entry: Item | None) -> str | None:
    """The item that a copy stands for."""
    original = entry and entry.attributes.get(SAME_AS)
    return original if isinstance(original, str) else None


def note_copies(store: Store, copied: Mapping[str, str]) -> None:
    """Given the item that each copy stands for, let a change to that item find its copies."""
    by_item = defaultdict(set)
    for id_, item in copied.items():
        by_item[item].add(id_)
    for items in batched(by_item, _BATCH):
        known = zip(items, map(set, store.catalogue.copies(items)), strict=True)
        grown = {item: sorted(ids | by_item[item]) for item, ids in known if by_item[item] - ids}
        store.catalogue.set_copies(grown)


def follow(store: Store, updates: Sequence[ItemUpdate]) -> list[str]:
    """Bring the copies of these items up to date with them, and name the copies."""
    items = list({update.item for update in updates})
    known = zip(items, store.catalogue.copies(items), strict=True)
    if not (copies := {item: ids for item, ids in known if ids}):
        return []
    ids = list({id_ for own in copies.values() for id_ in own})
    switched = {item for item, fields in updates if "available" in fields}
    reviewed = with_reviews(store, ids) if switched else set()
    entries: dict[str | None, Item] = {}

    def renewed(old: Item) -> Item:
        if not (item := entries.get(original_of(old))):
            return old
        offered = item.available and old.item in reviewed
        return copy_of(item, old.item, offered if item.item in switched else old.available)

    # Reading again afterwards keeps a slow writer from leaving an older copy over a newer one.
    while entries != (current := _entries(store, list(copies))):
        entries = current
        write(store, ids, renewed)
    return ids


def unlink(store: Store, item: str) -> list[str]:
    """Before an item's entry is erased: withdraw and name its copies, and forget its links."""
    catalogue = store.catalogue
    [entry], [copies] = catalogue.get([item]), catalogue.copies([item])

    def withdrawn(old: Item) -> Item:
        return discontinued(Item(old.item)) if original_of(old) == item else old

    write(store, copies, withdrawn)
    if original := original_of(entry):
        [others] = catalogue.copies([original])
        catalogue.set_copies({original: [id_ for id_ in others if id_ != item]})
    catalogue.set_copies({item: []})
    catalogue.set_handles({item: None})
    return copies


def copy_of(item: Item, id_: str, available: bool) -> Item:
    attributes = marked(item, SAME_AS, item.item)
    return replace(item, item=id_, group=item.product, available=available, attributes=attributes)


def _entries(store: Store, items: Sequence[str]) -> dict[str | None, Item]:
    found = zip(items, store.catalogue.get(items), strict=True)
    return {item: entry or Item(item) for item, entry in found}


def with_reviews(store: Store, ids: Iterable[str]) -> set[str]:
    """A copy is recommended only if it has reviews, which its item would have to do without."""
    found: set[str] = set()
    for batch in batched(ids, _BATCH):
        histories = store.reviews.histories([("item", id_) for id_ in batch], 1)
        found.update(id_ for id_, history in zip(batch, histories, strict=True) if history.count)
    return found
