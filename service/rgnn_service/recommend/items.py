"""Items as a replica keeps them in memory to rank."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain, compress
from typing import Self

from rgnn.item import SAME_AS, VARIANTS, Item
from rgnn.model.feature_set import FORMAT_1
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.learned import OTHER_BUYERS, PAST
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.recommend.format_1 import upgraded_learned
from rgnn_service.stores import Store


@dataclass(frozen=True, slots=True)
class ItemBatch:
    model: Model
    ids: Sequence[str]
    profiles: list[Profile]
    mean_ratings: list[float]
    learned: list[Learned | None]
    entries: list[Item | None]
    parents: list[Item | None]
    """The entry of each variant's parent: the item of its group whose id the group has."""
    buyers: list[int]

    @property
    def available(self) -> list[bool]:
        """Withdrawing a parent withdraws the variants that it stands for."""
        return list(map(_is_available, self.entries, self.parents))

    @property
    def represented(self) -> list[bool]:
        return list(map(_is_represented, self.entries, self.parents))

    @property
    def copies(self) -> list[bool]:
        return [entry is not None and SAME_AS in entry.attributes for entry in self.entries]

    def existing(self, store: Store) -> Self:
        """Without the ids that have no review, entry or event."""
        records = zip(self.ids, self.profiles, self.entries, strict=True)
        bare = [id_ for id_, profile, entry in records if not (profile.reviews or entry)]
        if not (bare and (unknown := set(bare) - store.events.having(bare))):
            return self
        exists = [id_ not in unknown for id_ in self.ids]
        columns = (getattr(self, column.name) for column in fields(self)[1:])
        return type(self)(self.model, *(list(compress(column, exists)) for column in columns))


def read_items(store: Store, cache: ProfileCache, ids: Sequence[str]) -> ItemBatch:
    """Without their links, which an index does not hold."""
    found = cache.lookup(items=ids)
    return items_of(store, cache, found.model, ids, found.items, only=(PAST, OTHER_BUYERS))


def items_of(
    store: Store,
    cache: ProfileCache,
    model: Model,
    ids: Sequence[str],
    profiles: list[Profile],
    only: Container[str] | None = None,
) -> ItemBatch:
    means = [_mean_rating(store, model, *item) for item in zip(ids, profiles, strict=True)]
    if model.bundle.manifest.features.ranking == FORMAT_1.ranking:
        learned = upgraded_learned(store, cache, model, ids, profiles, means)
    else:
        learned = cache.learned(model, [("item", id_) for id_ in ids], only)
    entries = store.catalogue.get(ids)
    parents = parents_of(store, entries)
    return ItemBatch(
        model, ids, profiles, means, learned, entries, parents, store.events.buyers(ids)
    )


def item_ids(store: Store) -> Iterator[str]:
    """Every item that has a review, an entry or an event, once."""
    reviewed, seen = (id_ for id_, _ in store.reviews.revisions("item")), set()
    for id_ in chain(reviewed, store.catalogue.ids(), store.events.items()):
        if id_ not in seen:
            seen.add(id_)
            yield id_


def parents_of(store: Store, entries: Sequence[Item | None]) -> list[Item | None]:
    groups = [entry.group if entry else None for entry in entries]
    named = store.catalogue.get(list(set(filter(None, groups)))) if any(groups) else []
    parents = {entry.item: entry for entry in named if entry and entry.product == entry.item}
    return [parents.get(group) if group else None for group in groups]


def _is_represented(entry: Item | None, parent: Item | None) -> bool:
    """Whether this is a variant whose parent only stands for it, and is not on sale itself.

    Such a parent lacks the variant's price, or lists its id, or its colour or size as a choice.
    """
    if entry is None or entry.product == entry.item or SAME_AS in entry.attributes:
        return False
    if entry.price is not None and (parent is None or parent.price is None):
        return True
    return parent is not None and any(
        isinstance(choice, tuple)
        and (entry.item if name == VARIANTS else entry.attributes.get(name)) in choice
        for name, choice in parent.attributes.items()
    )


def _is_available(entry: Item | None, parent: Item | None) -> bool:
    if parent and not parent.available and _is_represented(entry, parent):
        return False
    return entry is None or entry.available


def _mean_rating(store: Store, model: Model, item: str, profile: Profile) -> float:
    """The store is asked only where the profile cannot tell, since that takes a call an item."""
    if not profile.reviews:
        return model.average
    if (mean := profile.mean_rating) is None:
        mean = store.reviews.mean_rating(item)
    return model.average if mean is None else mean
