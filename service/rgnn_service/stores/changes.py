"""What each kind of change does to a pair. Every store applies these same rules, atomically."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from rgnn.review import EPOCH, UNDATED, Review
from rgnn_service.results import Result
from rgnn_service.stores.records import (
    DAY,
    DIGEST_SIZE,
    DIGESTS_SIZE,
    FOREVER,
    MINUTE,
    NEVER,
    Marker,
    Pair,
    Record,
    State,
    content_digest,
    date_of,
    digest,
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
    overrules: int | None = None
    """For a full export: its date. A shown version from before then gives way, though later."""

    @property
    def pair(self) -> Pair:
        return self.review.user, self.review.item

    def apply(self, state: State, now: int) -> tuple[State, Result]:
        stamped = self.posted and not (self.review.time or self.review.updated)
        review = replace(self.review, time=date_of(now)) if stamped else self.review
        stored, said = state.record, content_digest(review)
        kept_hidden = stored is not None and stored.hidden_until == FOREVER
        if stored and (stored.shown or kept_hidden):
            if stored.review == review or (stamped and stored.digests.startswith(said)):
                return state, "hidden" if kept_hidden else "unchanged"
            if not (stamped or self._overrules(stored, now)) and _is_outdated(review, stored, now):
                return state, "stale"
        elif stored and stored.hidden_until is not None and review.edited < stored.hidden_until:
            return state, "stale"
        if was_deleted(review, state, now, stamped=stamped):
            return state, "stale"

        digests = (said + _remembered(stored, now))[:DIGESTS_SIZE]
        record = Record(review, min(review.edited, now), digests, FOREVER if kept_hidden else None)
        result: Result = "updated" if stored and stored.shown else "created"
        return state._replace(record=record), "hidden" if kept_hidden else result

    def _overrules(self, stored: Record, now: int) -> bool:
        exported = self.overrules
        return exported is not None and stored.shown and not stored.is_newer(exported, now)


@dataclass(frozen=True, slots=True)
class Deletion:
    """Removes a pair's review for good. Its outcome is whether there was one.

    The marker is left even where there is no review, since a deletion can overtake one.
    """

    pair: Pair
    as_of: int | None = None
    """For one that is carried out late: its date. A review written since then stays."""

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        stored, marker = state.record, Marker(now if self.as_of is None else self.as_of)
        if stored:
            if self.as_of is not None and not predates(stored, self.as_of, now):
                return state, False
            digests = _written_digest(stored.review) + stored.digests
            marker = Marker(marker.date, min(stored.edited, now), digests)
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
        return state._replace(record=replace(stored, hidden_until=min(self.date, now))), True


@dataclass(frozen=True, slots=True)
class Visibility:
    """Hides a pair's review whatever arrives later, or shows it. Its outcome: is there one?"""

    pair: Pair
    hidden: bool

    def apply(self, state: State, now: int) -> tuple[State, bool]:
        if state.record is None:
            return state, False
        record = replace(state.record, hidden_until=FOREVER if self.hidden else None)
        return state._replace(record=record), True


def was_deleted(review: Review, state: State, now: int, *, stamped: bool = False) -> bool:
    """Whether a deletion refuses this review, however it has been edited since."""
    marker = state.marker
    date = max(marker.date, state.erased)
    if date != NEVER:
        if min(review.written, review.edited) <= date or _beyond_any_zone(review.written, now):
            return True
        if _written_digest(review) in marker.digests:
            return True
    if not marker.digests or content_digest(review) not in marker.digests:
        return False
    # Only a date of writing shows that the same words are a new review, and no retry.
    return review.edited <= marker.edited or (date != NEVER and (stamped or not review.time))


def predates(record: Record, date: int, now: int) -> bool:
    """Whether a stored review was written by this date."""
    return min(record.review.written, record.edited) <= date or record.edited > now + MINUTE


def _is_outdated(review: Review, stored: Record, now: int) -> bool:
    """The later date wins, but a date that lay ahead when it arrived cannot hold off edits."""
    ours, theirs, arrived = review.edited, stored.review.edited, min(stored.edited, now)
    if ours == theirs:
        return False
    if _version_digest(review) in stored.digests:
        return True
    if ours > theirs:
        return False
    if _beyond_any_zone(theirs, arrived):
        return ours == UNDATED or content_digest(review) in stored.digests[DIGEST_SIZE:]
    # If ours lies ahead too, both are in the same local time, and compare as they are.
    return not arrived <= ours <= now


def _remembered(stored: Record | None, now: int) -> bytes:
    """A replaced version whose date lay ahead would win again, unless it is recognised."""
    if stored is None:
        return b""
    version = _version_digest(stored.review) if stored.is_misdated(now) else b""
    return version + stored.digests


def _beyond_any_zone(date: int, now: int) -> bool:
    return date > now + DAY


def _version_digest(review: Review) -> bytes:
    return digest(content_digest(review).hex(), review.edited)


def _written_digest(review: Review) -> bytes:
    return digest(review.user, review.item, review.written)
