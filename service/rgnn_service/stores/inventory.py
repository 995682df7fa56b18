"""Going through all that a store holds, hidden reviews too."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import TypeVar

from rgnn.batches import batched
from rgnn_service.stores.base import Store
from rgnn_service.stores.changes import Change
from rgnn_service.stores.records import Pair, Record, State

_READ_AT_ONCE = 500

Planned = TypeVar("Planned", bound=Change[object])


def all_pairs(store: Store) -> Iterator[Pair]:
    """Each once. The hidden are listed before and after, as a review may change sides between."""
    hidden = set(store.reviews.hidden())
    yield from hidden
    yield from (pair for r in store.reviews.scan() if (pair := (r.user, r.item)) not in hidden)
    yield from set(store.reviews.hidden()) - hidden


def records(store: Store, pairs: Iterable[Pair]) -> Iterator[Record]:
    """Those that the pairs still have."""
    for batch in batched(pairs, _READ_AT_ONCE):
        yield from (state.record for state in store.reviews.states(batch) if state.record)


def with_states(store: Store, changes: Iterable[Planned]) -> Iterator[tuple[Planned, State, int]]:
    """Each change with its pair's state and the store's time, to see what it would do."""
    for batch in batched(changes, _READ_AT_ONCE):
        states, now = store.reviews.states([change.pair for change in batch]), store.now()
        yield from zip(batch, states, repeat(now))
