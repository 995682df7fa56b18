"""What insights take from the catalogue: categories, their items, and titles."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from rgnn.batches import batched
from rgnn.filters import ItemFilter
from rgnn.item import path_names
from rgnn_service.insights.results import Insights
from rgnn_service.stores import Store

MAX_CATEGORIES = 500
SAMPLED_ITEMS = 5_000

_ITEMS_AT_ONCE = 2_000


def category_names(store: Store) -> list[str]:
    """Each name in the paths of a sample of the catalogue, the commonest first."""
    entries = store.catalogue.get(list(islice(store.catalogue.ids(), SAMPLED_ITEMS)))
    paths = (path for entry in entries if entry for path in entry.categories)
    names = Counter(name for path in paths for name in path_names(path))
    return [name for name, _ in names.most_common(MAX_CATEGORIES)]


def passing(store: Store, items: Sequence[str], wanted: ItemFilter) -> Iterator[str]:
    for batch in batched(items, _ITEMS_AT_ONCE):
        entries = [entry for entry in store.catalogue.get(batch) if entry]
        groups = list({entry.group for entry in entries if entry.group})
        parents = dict(zip(groups, store.catalogue.get(groups), strict=True))
        yield from (own.item for own in entries if wanted.passes(own, parents.get(own.product)))


def titles(store: Store, found: Insights) -> dict[str, str]:
    """Those of the items that an answer names."""
    named = {found.item, *(own.item for own in found.bursts)}
    named |= {own.item for own in found.attention}
    for rise in found.rising:
        named |= {rise.item, *(own.item for own in rise.quotes)}
    for aspect in found.aspects:
        named |= {own.item for own in aspect.most_praised + aspect.most_criticised}
        named |= {own.item for own in aspect.praise_quotes + aspect.complaint_quotes}
    entries = store.catalogue.get(sorted(filter(None, named)))
    return {entry.item: entry.title for entry in entries if entry and entry.title}
