"""The catalogue's entries as imports write them, and the marks that imports leave on them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from rgnn.item import MAX_LABELS, Attribute, Item
from rgnn_service.stores import Store
from rgnn_service.stores.catalogue import ItemRecord, Updated

DISCONTINUED = "discontinued"
"""The attribute of an item that a sync made unavailable, so that a later file can undo that."""

_SECOND = 1_000_000


def write(store: Store, items: Iterable[str], decide: Callable[[Item], Item]) -> list[Updated]:
    """Change entries for an import, which dates them to a whole second so that it is no post."""
    ids = list(items)

    def decided(_: int, old: ItemRecord, now: int) -> ItemRecord:
        return ItemRecord(decide(old.item), now - now % _SECOND)

    return store.catalogue.change(ids, decided)


def is_posted(record: ItemRecord) -> bool:
    return record.as_of % _SECOND != 0


def marked(item: Item, name: str, value: Attribute) -> dict[str, Attribute]:
    """The item's attributes with this one, for which its last gives way if they are full."""
    return dict([*item.attributes.items()][: MAX_LABELS - 1]) | {name: value}


def discontinued(old: Item) -> Item:
    attributes = marked(old, DISCONTINUED, True)
    return replace(old, available=False, attributes=attributes) if old.available else old


def is_described(entry: Item | None) -> bool:
    """Whether it says what the item is, and not only whether it is on offer."""
    if entry is None:
        return False
    return bool(
        entry.describing().keys() - {"attributes"} or entry.attributes.keys() - {DISCONTINUED}
    )


def is_offered(entry: Item) -> bool:
    """Whether it is available once a file lists it again without saying."""
    return entry.available or entry.attributes.get(DISCONTINUED) is True
