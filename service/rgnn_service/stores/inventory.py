"""Going through all that a store holds, hidden reviews too."""

from collections.abc import Iterable, Iterator

from rgnn_service.batches import batched
from rgnn_service.stores.base import Store
from rgnn_service.stores.records import Pair, Record

_READ_AT_ONCE = 500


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
