"""Joining the ids that one shop's exports have for one product.

Shopify's catalogue has only handles, where Judge.me has product numbers, and an order may have only
a SKU or a title. Such an id gets a copy of its item's entry, in the same group. Reviews and events
stay under the id that they came with, so the files can be imported in any order.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import orjson

from rgnn.batches import batched
from rgnn.item import SAME_AS, Item
from rgnn_service.records.importing.entries import is_described, is_offered, marked, write
from rgnn_service.stores import Store

_HANDLES = "handles"
_BATCH = 1_000
_MOST_OPTIONS = 5


def remember_handles(store: Store, handles: Mapping[str, str]) -> None:
    """Only an export of reviews has both a product's number and its handle."""
    if handles and (merged := {**(known := _handles(store)), **handles}) != known:
        store.set_setting(_HANDLES, orjson.dumps(merged).decode())


def reviewed(store: Store) -> set[str]:
    return set(store.reviews.search("item", "", sys.maxsize))


def originals(
    store: Store,
    ids: Iterable[str],
    items: Iterable[Item],
    handles: Mapping[str, str] | None = None,
) -> dict[str, Item]:
    """For each of the ids that has no entry of its own, the one product of these that it names."""
    handles = handles or _handles(store)
    names: dict[str, list[tuple[str, str]]] = {}
    for batch in batched(ids, _BATCH):
        for id_, entry in zip(batch, store.catalogue.get(batch), strict=True):
            if (same_as := entry and entry.attributes.get(SAME_AS)) or not is_described(entry):
                known = [same_as, handles.get(id_)]
                names[id_] = [*(("id", n) for n in known if isinstance(n, str)), *_names(id_)]
    wanted = {name for own in names.values() for name in own}
    found: defaultdict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    for item in items if wanted else ():
        if SAME_AS not in item.attributes:
            names.pop(item.item, None)
            own = ("id", item.item), ("sku", item.attributes.get("sku")), ("title", item.title)
            for name in wanted.intersection(own):
                found[name].setdefault(item.product, item)
    best = {id_: next((found[n] for n in own if n in found), {}) for id_, own in names.items()}
    return {id_: item for id_, named in best.items() if len(named) == 1 for item in named.values()}


def link(store: Store, ids: Iterable[str]) -> int:
    """Give these ids their copies, or bring them up to date, and count the new ones.

    A copy is recommended only if it has reviews, which its item would have to do without.
    """
    found = originals(store, ids, store.catalogue.scan())
    with_reviews, new = reviewed(store) if found else set(), set()

    def copy(old: Item) -> Item:
        item = found[old.item]
        if SAME_AS not in old.attributes:
            new.add(old.item)
        is_held_back = old.item in new and not is_offered(old)
        available = item.available and old.item in with_reviews and not is_held_back
        attributes = marked(item, SAME_AS, item.item)
        return replace(
            item, item=old.item, group=item.product, available=available, attributes=attributes
        )

    for batch in batched(found, _BATCH):
        write(store, batch, copy)
    return len(new)


def link_new(store: Store, ids: Iterable[str]) -> int:
    """As `link`, but it leaves the copies that exist, which only a catalogue changes."""
    if not store.catalogue.count():
        return 0

    def undescribed() -> Iterator[str]:
        for batch in batched(ids, _BATCH):
            entries = zip(batch, store.catalogue.get(batch), strict=True)
            yield from (id_ for id_, entry in entries if not is_described(entry))

    return link(store, undescribed())


def _names(id_: str) -> Iterator[tuple[str, str]]:
    """An order's line is called as in `Hoodie - Red / M`, and its product `Hoodie`."""
    yield "sku", id_
    parts = id_.split(" - ")
    for end in range(len(parts), max(len(parts) - _MOST_OPTIONS, 0), -1):
        yield "title", " - ".join(parts[:end])


def _handles(store: Store) -> dict[str, str]:
    return dict(orjson.loads(store.setting(_HANDLES) or "{}"))
