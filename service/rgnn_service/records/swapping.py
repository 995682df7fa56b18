"""Replacing a review that the caller has seen, in a way that can be undone."""

from dataclasses import dataclass, replace

from rgnn.errors import InvalidInputError
from rgnn.review import Review
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.records.erasing import note_removal
from rgnn_service.records.users import stored_review
from rgnn_service.records.writing import check_ratings
from rgnn_service.results import Swap
from rgnn_service.stores import Store
from rgnn_service.stores.precedence import digests_after, is_refused
from rgnn_service.stores.records import Pair, Record, State, date_of


def swap(
    store: Store, cache: ProfileCache, old: Review | None, new: Review | None, dated: bool
) -> Swap:
    pairs = {(review.user, review.item) for review in (old, new) if review}
    if len(pairs) != 1:
        raise InvalidInputError("new", "and old must be of one user and item, and not both null")
    [(user, item)] = pairs
    if new:
        check_ratings(store, [new])
    [outcome] = store.reviews.apply([_Swapping((user, item), old, new, dated)])
    if outcome.swapped and old:
        note_removal(store)
    cache.refresh_if_able([("item", item), ("user", user)])
    return outcome


@dataclass(frozen=True, slots=True)
class _Swapping:
    pair: Pair
    old: Review | None
    new: Review | None
    dated: bool

    def apply(self, state: State, now: int) -> tuple[State, Swap]:
        stored = state.record
        refused = state, Swap(False, stored_review(stored) if stored else None)
        if (stored.review if stored else None) != self.old:
            return refused
        if self.new is None:
            return state._replace(record=None), Swap(True, None)
        review = replace(self.new, time=date_of(now), updated=None) if self.dated else self.new
        hidden_until = stored.hidden_until if stored else None
        record = Record(review, now, digests_after(review, stored, now), hidden_until)
        if not stored and is_refused(record, state, now):
            return refused
        return state._replace(record=record), Swap(True, stored_review(record))
