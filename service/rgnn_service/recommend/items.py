"""Items as a replica keeps them in memory to rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rgnn.batches import batched
from rgnn.item import Item
from rgnn.model.feature_set import FORMAT_1
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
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
    """The entry of each variant's parent: the item whose id is its group, and which has none."""
    buyers: list[int]
    present: list[bool]
    """False for an item that has no review, entry or event left."""

    @property
    def available(self) -> list[bool]:
        """Withdrawing a parent withdraws its variants."""
        both = zip(self.entries, self.parents, strict=True)
        return [all(entry.available for entry in pair if entry) for pair in both]


def read_items(store: Store, cache: ProfileCache, ids: Sequence[str]) -> ItemBatch:
    found = cache.lookup(items=ids)
    return items_of(store, cache, found.model, ids, found.items)


def items_of(
    store: Store, cache: ProfileCache, model: Model, ids: Sequence[str], profiles: list[Profile]
) -> ItemBatch:
    means = [_mean_rating(store, model, *item) for item in zip(ids, profiles, strict=True)]
    if model.bundle.manifest.features.ranking == FORMAT_1.ranking:
        learned = upgraded_learned(store, cache, model, ids, profiles, means)
    else:
        learned = cache.learned(model, [("item", id_) for id_ in ids])
    entries = store.catalogue.get(ids)
    present = [profile.reviews > 0 for profile in profiles]
    parents: list[Item | None] = [None] * len(ids)
    return ItemBatch(
        model, ids, profiles, means, learned, entries, parents, [0] * len(ids), present
    )


def scan_items(store: Store, cache: ProfileCache) -> Iterator[ItemBatch]:
    """Every item that has reviews. A model that goes live meanwhile shows in the later batches."""
    for ids in batched((id_ for id_, _ in store.reviews.revisions("item")), 4_096):
        yield read_items(store, cache, ids)


def _mean_rating(store: Store, model: Model, item: str, profile: Profile) -> float:
    """The store is asked only where the profile cannot tell, since that takes a call an item."""
    mean = profile.mean_rating
    if mean is None and profile.reviews:
        mean = store.reviews.mean_rating(item)
    return model.average if mean is None else mean
