"""Joining the ids that one shop's exports have for one product.

Shopify's catalogue has only handles, where Judge.me has product numbers, and an order may have only
a SKU or a title. Such an id gets a copy of its item's entry, in the same group. Reviews and events
stay under the id that they came with, so the files can be imported in any order.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from rgnn.batches import batched
from rgnn.item import SAME_AS, Item
from rgnn_service.records.importing.copies import copy_of, note_copies, original_of, with_reviews
from rgnn_service.records.importing.entries import (
    is_described,
    is_offered,
    write,
)
from rgnn_service.stores import Store
from rgnn_service.stores.records import NEVER

_BATCH = 1_000
_MOST_OPTIONS = 5


def remember_handles(store: Store, handles: Mapping[str, str]) -> None:
    """Only an export of reviews has both a product's number and its handle."""
    known = dict(store.catalogue.handles()) if handles else {}
    changed = (id_ for id_, handle in handles.items() if handle != known.get(id_))
    for batch in batched(_without_erased(store, changed), _BATCH):
        store.catalogue.set_handles({id_: handles[id_] for id_ in batch})


def reviewed(store: Store) -> set[str]:
    return set(store.reviews.search("item", "", sys.maxsize))


def originals(
    store: Store,
    ids: Iterable[str],
    items: Iterable[Item],
    handles: Mapping[str, str] | None = None,
) -> dict[str, Item]:
    """For each of the ids that has no entry of its own, the one product of these that it names."""
    handles = handles or dict(store.catalogue.handles())
    names: dict[str, list[tuple[str, str]]] = {}
    for batch in batched(ids, _BATCH):
        for id_, entry in zip(batch, store.catalogue.get(batch), strict=True):
            if (same_as := original_of(entry)) or not is_described(entry):
                known = [handles.get(id_), same_as]  # The handle may have changed since.
                names[id_] = [*(("id", n) for n in known if n), *_names(id_)]
    wanted = {name for own in names.values() for name in own}
    found: defaultdict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    for item in items if wanted else ():
        if SAME_AS not in item.attributes:
            if is_described(item) or item.price is not None:
                names.pop(item.item, None)
            own = ("id", item.item), ("sku", item.attributes.get("sku")), ("title", item.title)
            for name in wanted.intersection(own):
                found[name].setdefault(item.product, item)
    best = {id_: next((found[n] for n in own if n in found), {}) for id_, own in names.items()}
    return {id_: item for id_, named in best.items() if len(named) == 1 for item in named.values()}


def link(store: Store, ids: Iterable[str]) -> int:
    """Give these ids their copies, or bring them up to date, and count the new ones."""
    found = originals(store, ids, store.catalogue.scan())
    note_copies(store, {id_: item.item for id_, item in found.items()})
    reviewed, new = with_reviews(store, found), set()

    def copy(old: Item) -> Item:
        if SAME_AS not in old.attributes:
            new.add(old.item)
        is_held_back = old.item in new and not is_offered(old)
        item = found[old.item]
        return copy_of(item, old.item, item.available and old.item in reviewed and not is_held_back)

    for batch in batched(found, _BATCH):
        write(store, batch, copy)
    return len(new)


def link_new(store: Store, ids: Iterable[str]) -> int:
    """As `link`, but it leaves the copies that exist, which only their items change."""
    if not store.catalogue.count():
        return 0

    def undescribed() -> Iterator[str]:
        for batch in batched(_without_erased(store, ids), _BATCH):
            entries = zip(batch, store.catalogue.get(batch), strict=True)
            yield from (id_ for id_, entry in entries if not is_described(entry))

    return link(store, undescribed())


def _without_erased(store: Store, ids: Iterable[str]) -> Iterator[str]:
    """An old export still names an erased item, though none of its rows gets in."""
    for batch in batched(ids, _BATCH):
        dates = store.deletions.erased([("item", id_) for id_ in batch])
        erased = [id_ for id_, date in zip(batch, dates, strict=True) if date != NEVER]
        gone = set(erased) - with_reviews(store, erased) - store.events.having(erased)
        yield from (id_ for id_ in batch if id_ not in gone)


def _names(id_: str) -> Iterator[tuple[str, str]]:
    """An order's line is called as in `Hoodie - Red / M`, and its product `Hoodie`."""
    yield "sku", id_
    parts = id_.split(" - ")
    for end in range(len(parts), max(len(parts) - _MOST_OPTIONS, 0), -1):
        yield "title", " - ".join(parts[:end])
