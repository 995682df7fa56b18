"""Items as a replica keeps them in memory to rank."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rgnn.arrays import pack_arrays
from rgnn.batches import batched
from rgnn.model.feature_set import FORMAT_1
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.approval import approval
from rgnn.ranking.signals import FADED, FADED_REVIEWS
from rgnn_service.errors import StoreFullError
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner

_HISTORIES_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class ItemBatch:
    model: Model
    ids: Sequence[str]
    profiles: list[Profile]
    """An item that is gone has a profile of no reviews."""
    mean_ratings: list[float]
    learned: list[Learned | None]
    available: list[bool]


def read_items(store: Store, cache: ProfileCache, ids: Sequence[str]) -> ItemBatch:
    found = cache.lookup(items=ids)
    model, profiles = found.model, found.items
    means = [_mean_rating(store, model, *item) for item in zip(ids, profiles, strict=True)]
    read = store.now() if model.bundle.manifest.features.ranking == FORMAT_1.ranking else None
    learned = cache.learned(model, [("item", id_) for id_ in ids])
    batch = ItemBatch(model, ids, profiles, means, learned, store.catalogue.available(ids))
    if read is not None:
        _upgrade_trends(store, batch, read)
    return batch


def scan_items(store: Store, cache: ProfileCache) -> Iterator[ItemBatch]:
    """Every item that has reviews. If a model is published meanwhile, the batches' differ."""
    for ids in batched((id_ for id_, _ in store.reviews.revisions("item")), 4_096):
        yield read_items(store, cache, ids)


def _mean_rating(store: Store, model: Model, item: str, profile: Profile) -> float:
    """The store is asked only where the profile cannot tell, since that takes a call an item."""
    mean = profile.mean_rating
    if mean is None and profile.reviews:
        mean = store.reviews.mean_rating(item)
    return model.average if mean is None else mean


def _upgrade_trends(store: Store, batch: ItemBatch, read: int) -> None:
    """Format 1 counted each item's faded reviews. Turn that count into approval, and keep it.

    The recent reviews are taken to be the newest. The result is stored, because working it out
    again later would let a backdated poor review pass an old good one off as recent. `read` is
    the time just before the batch's `learned` was read, so that an erasure since then holds.
    """
    old = [
        (max(batch.profiles[k].reviews - float(own[FADED_REVIEWS][0]), 0), k, own)
        for k, own in enumerate(batch.learned)
        if own and FADED not in own
    ]
    model, rows = batch.model, list[tuple[Owner, bytes]]()
    for group in batched(sorted(old), _HISTORIES_AT_ONCE):
        owners: list[Owner] = [("item", batch.ids[k]) for _, k, _ in group]
        histories = store.reviews.histories(owners, min(int(group[-1][0]) + 1, model.window))
        for (recent, k, own), owner, history in zip(group, owners, histories, strict=True):
            newest = approval(np.array([review.rating for review in history.reviews]), model.scale)
            shares = (recent - np.arange(len(newest))).clip(0, 1)
            reviews, usual = batch.profiles[k].reviews, approval(batch.mean_ratings[k], model.scale)
            fresh = shares @ newest + (recent - shares.sum()) * usual
            own[FADED] = np.array([reviews * usual - fresh], np.float32)
            if history.count == reviews:  # or a write is under way, and will bring the item back
                rows.append((owner, pack_arrays(own)))
    if rows:
        with suppress(StoreFullError):  # a full store still answers
            store.profiles.put_learned(model.version, rows, read)
