"""The bursts of reviews that lists give little credence. Profiles tell which items have one."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from rgnn.batches import batched
from rgnn.model.runtime import Model
from rgnn.ranking.standing import bands
from rgnn_service.insights.days import NO_DAY, date_of, day_numbers
from rgnn_service.insights.results import Burst
from rgnn_service.models.derived import ModelReplaced
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.models.standing import Judge
from rgnn_service.stores import Store

_ITEMS_AT_ONCE = 4_096
_MOST_READ = 100
"""The reviews of so many items are read at most, those with the most doubt."""


def bursts(
    store: Store, profiles: ProfileCache, model: Model, items: Sequence[str]
) -> Iterator[Burst]:
    """By item, starting with the one that has the most doubted reviews."""
    doubted = []
    for batch in batched(items, _ITEMS_AT_ONCE):
        found = profiles.lookup(items=batch)
        if found.model.version != model.version:
            raise ModelReplaced
        doubts = zip(batch, (profile.doubt for profile in found.items), strict=True)
        doubted += [(-doubt.reviews, item) for item, doubt in doubts if doubt]
    judge = Judge(store, model)
    for _, item in sorted(doubted)[:_MOST_READ]:
        yield from _bursts_of(item, judge, model)


def overlaps(burst: Burst, since: date | None, until: date | None) -> bool:
    if burst.first is None or burst.last is None:
        return not (since or until)
    return (since or date.min) <= burst.last and burst.first <= (until or date.max)


def _bursts_of(item: str, judge: Judge, model: Model) -> Iterator[Burst]:
    evidence, credences = judge.item(item)
    days = day_numbers(evidence.written)
    band = bands(evidence.ratings, model.scale)
    for number in np.unique(band[credences < 1]):
        doubted = (band == number) & (credences < 1)
        dated = days[doubted & (days != NO_DAY)].tolist()
        first, last = min(dated, default=NO_DAY), max(dated, default=NO_DAY)
        alike = doubted | (band == number) & (days >= first) & (days <= last)
        yield Burst(
            item,
            date_of(first) if dated else None,
            date_of(last) if dated else None,
            int(alike.sum()),
            float(evidence.ratings[alike].mean()),
            int(doubted.sum()),
            int(evidence.bought[alike].sum()),
        )
