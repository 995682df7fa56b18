"""Which events are the same thing twice, and which a deletion refuses. Every store applies these.

An *activity* is a user, an item and a type of event. A store keeps its *occurrences* together,
newest first: one for a view or a cart, and one for each time that the item was bought.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import orjson

from rgnn.event import Event, EventType, order_number
from rgnn.review import UNDATED
from rgnn_service.results import EventResult
from rgnn_service.stores.changes import Outcome
from rgnn_service.stores.precedence import FURTHEST_ZONE, is_mistyped
from rgnn_service.stores.records import DAY, MINUTE, NEVER, Marker, date_of, digest

MAX_RECENT = 100
"""A user keeps the views of this many items, and the carts of as many."""
MAX_REPEATS = 50
"""A user keeps this many purchases of one item."""

SECOND = 1_000_000
RETRIED_WITHIN = 7 * DAY


class Activity(NamedTuple):
    user: str
    item: str
    type: EventType

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(event.user, event.item, event.type)


class Occurrence(NamedTuple):
    placed: int
    """Its place in a history: its time, or its arrival if that came first, or UNDATED."""
    time: int | None
    """As it was given."""
    order: str | None

    @classmethod
    def of(cls, event: Event, now: int, posted: bool = False) -> Self:
        if event.time is None:
            return cls(now if posted else UNDATED, None, event.order)
        time = event.happened
        return cls(min(time, now), time, event.order)

    def event(self, activity: Activity) -> Event:
        time = None if self.placed == UNDATED else date_of(self.placed)
        return Event(*activity, time, self.order)

    @property
    def moment(self) -> int:
        return self.placed if self.time is None else self.time

    @property
    def is_bare(self) -> bool:
        """Whether it says only that the thing happened at some time."""
        return self.placed == UNDATED and self.order is None

    @property
    def trust(self) -> int:
        """How good its date is: none, a mistyped one, its arrival, or its own."""
        if self.time is None:
            return 0 if self.placed == UNDATED else 2
        return 1 if is_mistyped(self.time, self.placed) else 3

    def is_same(self, other: Self) -> bool:
        """Orders decide, and else times. An arrival tells a purchase's time only roughly."""
        if self.order and other.order:
            return order_number(self.order) == order_number(other.order)
        within = DAY if None in (self.time, other.time) else SECOND
        return self.is_bare or other.is_bare or abs(self.moment - other.moment) < within


Occurrences = tuple[Occurrence, ...]


def pack(occurrences: Occurrences) -> bytes:
    return orjson.dumps([tuple(each) for each in occurrences]) if occurrences else b""


def unpack(packed: bytes | None) -> Occurrences:
    return tuple(map(Occurrence._make, orjson.loads(packed))) if packed else ()


class ActivityState(NamedTuple):
    """All that decides what a change does to one activity."""

    occurrences: Occurrences
    marker: Marker
    """What the activity's own deletions left. Its `edited` is when the last of them was made."""
    erased: int
    """When its user or its item was last erased."""

    def refuses(self, new: Occurrence) -> bool:
        marker = self.marker
        if (date := max(marker.date, self.erased)) != NEVER:
            ahead = new.placed + MINUTE < new.moment <= date + FURTHEST_ZONE
            if new.placed <= date or ahead or is_mistyped(new.moment, new.placed):
                return True
        if not marker.digests:
            return False
        if new.time is None and new.order is None:  # Nothing else tells it from a retry.
            return new.is_bare or marker.edited <= new.placed < marker.edited + RETRIED_WITHIN
        own = _order_digest(new.order) if new.order else _time_digest(new, ordered=True)
        return own in marker.digests or _time_digest(new, ordered=False) in marker.digests


def happened_by(date: int, kept: Occurrences, now: int) -> Occurrences:
    """One that lies ahead was dated by a fast clock, and so may have happened by then too."""
    return tuple(each for each in kept if not date < each.placed <= now + MINUTE)


def marker_for(removed: Iterable[Occurrence], now: int, date: int = NEVER) -> Marker:
    """What the deletion of these leaves. With a date, it also refuses all that happened by then."""
    digests = b"".join(
        (_order_digest(each.order) if each.order else b"") + _time_digest(each, bool(each.order))
        for each in removed
    )
    return Marker(date, now, digests)


def _order_digest(order: str) -> bytes:
    return digest(order_number(order))


def _time_digest(occurrence: Occurrence, ordered: bool) -> bytes:
    """Two orders can share a time, as in an export that has only days."""
    return digest(occurrence.moment // SECOND, ordered)


def with_added(
    state: ActivityState, type_: EventType, new: Occurrence
) -> tuple[Occurrences, EventResult]:
    kept = state.occurrences
    if state.refuses(new):
        return kept, "stale"
    if not kept:
        return (new,), "created"
    return _with_purchase(kept, new) if type_ == "purchase" else _with_latest(kept[0], new)


def _with_latest(old: Occurrence, new: Occurrence) -> tuple[Occurrences, EventResult]:
    if new.time is None:
        repeated = new.placed == UNDATED or new.placed - old.placed < MINUTE
    else:
        repeated = new.time == old.time
    if repeated:
        return (old,), "unchanged"
    return ((new,), "updated") if new.placed > old.placed else ((old,), "stale")


def _with_purchase(kept: Occurrences, new: Occurrence) -> tuple[Occurrences, EventResult]:
    old = find(kept, new)
    if old:
        better = new if new.trust > old.trust else old
        new = better._replace(order=old.order or new.order)
        if new == old:
            return kept, "unchanged"
    every = [new, *(each for each in kept if each is not old)]
    newest = sorted(every, key=lambda each: (each.placed, each.order or ""), reverse=True)
    if new in newest[MAX_REPEATS:]:
        return kept, "stale"
    return tuple(newest[:MAX_REPEATS]), "updated" if old else "created"


def find(kept: Occurrences, wanted: Occurrence) -> Occurrence | None:
    """The one that is the same thing: of the same order, or else the nearest in time."""

    def distance(each: Occurrence) -> int:
        return -1 if wanted.order and each.order else abs(each.moment - wanted.moment)

    return min(filter(wanted.is_same, kept), key=distance, default=None)


class ActivityChange(Protocol[Outcome]):
    @property
    def activity(self) -> Activity: ...

    def apply(self, state: ActivityState, now: int) -> tuple[Occurrences, Outcome]:
        """The activity's next occurrences. This has no other effect, as a store may ask again."""

    @property
    def too_old(self) -> Outcome: ...


@dataclass(frozen=True, slots=True)
class Addition:
    """An event on its way in."""

    activity: Activity
    event: Event
    posted: bool
    """A post without a time is dated on arrival. A file's row stays undated."""
    place: int
    """Its place in its batch, which keeps views that arrive together in their order."""
    too_old: EventResult = "stale"

    def apply(self, state: ActivityState, now: int) -> tuple[Occurrences, EventResult]:
        event = self.event
        if event.time is None and event.type != "purchase":
            now += self.place
        return with_added(state, event.type, Occurrence.of(event, now, self.posted))


@dataclass(frozen=True, slots=True)
class Pruning:
    """Removes and counts the occurrences that a deletion refuses, and any that are chosen."""

    activity: Activity
    choose: Callable[[Occurrences, int], Iterable[Occurrence]] = lambda kept, now: ()
    too_old: int = 0

    def apply(self, state: ActivityState, now: int) -> tuple[Occurrences, int]:
        chosen = set(self.choose(state.occurrences, now))
        kept = tuple(e for e in state.occurrences if not (e in chosen or state.refuses(e)))
        return kept, len(state.occurrences) - len(kept)
