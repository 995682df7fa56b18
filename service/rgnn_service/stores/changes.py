"""What each kind of change does to a pair. Every store applies these same rules, atomically."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from rgnn.review import EPOCH, Review
from rgnn_service.results import Result
from rgnn_service.stores.precedence import (
    digests_after,
    is_mistyped,
    is_outdated,
    is_refused,
    marker_for,
    predates,
)
from rgnn_service.stores.records import (
    FOREVER,
    Marker,
    Pair,
    Record,
    State,
    content_digest,
    date_of,
)

Outcome = TypeVar("Outcome", covariant=True)


class Change(Protocol[Outcome]):
    @property
    def pair(self) -> Pair: ...

    def apply(self, state: State, now: int) -> tuple[State, Outcome]:
        """The pair's next state. This has no other effect, since a store may ask again."""


@dataclass(frozen=True, slots=True)
class Write:
    """A review on its way in."""

    review: Review
    posted: bool = False
    """A post without dates is dated on arrival. A file's row stays undated."""

    @property
    def pair(self) -> Pair:
        return self.review.user, self.review.item

    def apply(self, state: State, now: int) -> tuple[State, Result]:
        review = replace(self.review, time=date_of(now)) if self._stamped else self.review
        stored = state.record
        if stored and (result := self._gives_way(review, stored, now)):
            if self._shows_again(stored):
                return state._replace(record=replace(stored, hidden_until=None)), "created"
            return state, result

        as_of = now if self.posted else min(review.edited, now)
        record = Record(review, as_of, digests_after(review, stored, now))
        if is_refused(record, state, now, stamped=self._stamped):
            return state, "stale"
        if stored and stored.hidden_until == FOREVER:
            return state._replace(record=replace(record, hidden_until=FOREVER)), "hidden"
        result = "updated" if stored and stored.shown else "created"
        return State(record, state.marker, state.erased), result

    @property
    def _stamped(self) -> bool:
        return self.posted and not (self.review.time or self.review.updated)

    def _gives_way(self, review: Review, stored: Record, now: int) -> Result | None:
        """Why the stored version stays, if it does."""
        same: Result = "unchanged" if stored.shown else "hidden"
        if self._stamped:
            return same if stored.digests.startswith(content_digest(review)) else None
        until = stored.hidden_until
        if until is not None and review.edited < until < FOREVER:
            return "stale"
        if stored.review == review:
            return same
        return "stale" if is_outdated(review, stored, now) else None

    def _shows_again(self, stored: Record) -> bool:
        """A file can list a hidden review as published. A post of it may be only a late retry."""
        until = stored.hidden_until
        listed = until is not None and until <= self.review.edited and not self.posted
        return listed and stored.says(self.review)


@dataclass(frozen=True, slots=True)
class Deletion:
    """Removes a pair's review for good. Its outcome is whether there was one.

    The marker is left even where there is no review, since a deletion can overtake one.
    """

    pair: Pair
    date: int | None = None
    """A deletion that is carried out late has a date, and spares a review written since then."""

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        stored, date = state.record, now if self.date is None else self.date
        if stored and self.date is not None and not predates(stored, date, now):
            return state, False
        marker = marker_for(stored, date) if stored else Marker(date)
        return State(None, marker.merged(state.marker), state.erased), stored is not None


@dataclass(frozen=True, slots=True)
class Removal:
    """Removes a pair's review if it meets a condition. It leaves no marker, so it can be undone."""

    pair: Pair
    condition: Callable[[Record, State, int], bool]

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        if state.record and self.condition(state.record, state, now):
            return state._replace(record=None), True
        return state, False


@dataclass(frozen=True, slots=True)
class Hiding:
    """Hides a pair's review, as a file's status asks. Its outcome is whether it was shown."""

    pair: Pair
    date: int
    """When the shop hid it, or UNDATED. A version from before then does not show it again."""
    covers: Callable[[Review], bool]

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        stored = state.record
        if not (stored and stored.shown):
            return state, False
        # A date that lay ahead must not pass for an edit made after the hiding.
        review = replace(stored.review, updated=EPOCH) if stored.is_misdated(now) else stored.review
        if not self.covers(review):
            return state, False
        until = now if is_mistyped(self.date, now) else self.date
        return state._replace(record=replace(stored, hidden_until=until)), True


@dataclass(frozen=True, slots=True)
class Visibility:
    """Hides a pair's review from now on, or shows it. Its outcome is whether it exists."""

    pair: Pair
    hidden: bool

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        if state.record is None:
            return state, False
        record = replace(state.record, hidden_until=FOREVER if self.hidden else None)
        return state._replace(record=record), True
