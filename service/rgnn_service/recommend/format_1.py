"""Ranking with a model of format 1, whose trends count reviews and not their approval.

The store's migration cannot convert them, since that needs the model and its profiles.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rgnn.arrays import pack_arrays
from rgnn.batches import batched
from rgnn.model.profile import Learned, Profile
from rgnn.model.runtime import Model
from rgnn.ranking.approval import approval
from rgnn.ranking.learned import FADED_REVIEWS, PAST, PAST_RECORD, as_learned
from rgnn_service.errors import StoreFullError
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.stores import Store
from rgnn_service.stores.records import Owner

_HISTORIES_AT_ONCE = 64


def upgraded_learned(
    store: Store,
    cache: ProfileCache,
    model: Model,
    ids: Sequence[str],
    profiles: Sequence[Profile],
    mean_ratings: list[float],
) -> list[Learned | None]:
    """What was learned for the items, with each count of faded reviews turned into approval.

    The recent reviews are taken to be the newest. The result is stored, because working it out
    again later would let a backdated poor review pass an old good one off as recent.
    """
    read = store.now()  # An item that is erased from now on is not stored again.
    learned = cache.learned(model, [("item", id_) for id_ in ids])
    old = [
        (max(profiles[k].reviews - float(own[FADED_REVIEWS][0]), 0), k, own)
        for k, own in enumerate(learned)
        if own and PAST not in own
    ]
    rows: list[tuple[Owner, bytes]] = []
    for group in batched(sorted(old), _HISTORIES_AT_ONCE):
        owners: list[Owner] = [("item", ids[k]) for _, k, _ in group]
        histories = store.reviews.histories(owners, min(int(group[-1][0]) + 1, model.window))
        for (recent, k, own), owner, history in zip(group, owners, histories, strict=True):
            newest = approval(np.array([review.rating for review in history.reviews]), model.scale)
            shares = (recent - np.arange(len(newest))).clip(0, 1)
            reviews, usual = profiles[k].reviews, approval(mean_ratings[k], model.scale)
            fresh = shares @ newest + (recent - shares.sum()) * usual
            past = np.zeros(1, PAST_RECORD)
            past["faded_approval"] = reviews * usual - fresh
            own.update(as_learned(past))
            if history.count == reviews:  # Otherwise a write is under way, and we get another try.
                rows.append((owner, pack_arrays(own)))
    if rows:
        with suppress(StoreFullError):  # A full store still answers.
            store.profiles.put_learned(model.version, rows, read)
    return learned
