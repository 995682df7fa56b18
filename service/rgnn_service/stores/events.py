"""The part of a store that holds views, carts and purchases."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rgnn.batches import batched
from rgnn.event import Event
from rgnn.review import Side
from rgnn_service.results import EventResult
from rgnn_service.stores.changes import Outcome
from rgnn_service.stores.deletions import DeletionStore, Markers, activity_marker
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.occurrences import (
    Activity,
    ActivityChange,
    ActivityState,
    Addition,
    Occurrence,
    Occurrences,
    Pruning,
    find,
    happened_by,
    marker_for,
)
from rgnn_service.stores.records import NEVER, Marker, Owner
from rgnn_service.stores.sharding import SHARDS, Partition

PURCHASES_READ = 500
"""A user's history has this many of their purchases, the newest."""

_CHANGED_AT_ONCE = 1_000


class EventCounts(NamedTuple):
    events: int
    purchases: int
    users: int
    items: int


class ActivityRecord(NamedTuple):
    activity: Activity
    occurrences: Occurrences


class EventStore(ABC):
    def __init__(self, entries: EntryStore, now: Callable[[], int]) -> None:
        self._entries, self._now = entries, now
        self._deletions = DeletionStore(entries, now)

    @abstractmethod
    def apply(self, changes: Sequence[ActivityChange[Outcome]]) -> list[Outcome]:
        """Apply in order, durably, and then keep each user's newest MAX_RECENT views and carts.

        A change whose new view or cart is too old to be among them has its `too_old` outcome.
        """

    @abstractmethod
    def get(self, activities: Sequence[Activity]) -> list[Occurrences]: ...

    @abstractmethod
    def recent(self, user: str, limit: int) -> list[ActivityRecord]:
        """Up to `limit` of the user's activities of each type, the newest, in one round trip."""

    @abstractmethod
    def activities(self, owner: Owner) -> list[Activity]:
        """All that a user or an item has."""

    @abstractmethod
    def records(self, partition: Partition = SHARDS) -> Iterator[ActivityRecord]:
        """The activities of the partition's users, once each, with a user's together."""

    @abstractmethod
    def buyers(self, items: Sequence[str]) -> list[int]:
        """How many different users bought each item."""

    @abstractmethod
    def customers(self, users: Sequence[str]) -> set[str]:
        """Which of these users have bought anything."""

    @abstractmethod
    def having(self, items: Sequence[str]) -> set[str]:
        """Which of these items have any event."""

    @abstractmethod
    def ids(self, side: Side, partition: Partition = SHARDS) -> Iterator[str]:
        """Each id of the partition that has events, once."""

    @abstractmethod
    def search(self, prefix: str, limit: int) -> list[str]:
        """The first users with events who start with the prefix, in code point order."""

    @abstractmethod
    def counts(self) -> EventCounts: ...

    @abstractmethod
    def digest(self) -> int:
        """It changes whenever an event does."""

    def stamps(self, users: Sequence[str]) -> list[int]:
        """Each changes whenever an event of its user does, and may with other users' too."""
        return [self.digest()] * len(users)

    def mend(self, age: float) -> int:
        """Finish the writes that reached only one side over `age` seconds ago, and count them."""
        return 0

    def unfinished(self) -> int:
        return 0

    def add(self, events: Sequence[Event], *, posted: bool = False) -> list[EventResult]:
        """A `posted` event without a time is dated now. A file's row stays undated."""
        return self.apply([Addition(Activity.of(e), e, posted, k) for k, e in enumerate(events)])

    def remove(self, events: Sequence[Event], *, for_good: bool = True) -> list[int]:
        """Take events back, and count what each removed.

        One without a time or an order stands for all of its activity's. `for_good` leaves a marker,
        even where nothing is stored yet, so that no retry or older export brings the event in.
        """
        activities = [Activity.of(event) for event in events]
        if for_good and events:
            now, markers = self._now(), []
            for event, activity, kept in zip(events, activities, self.get(activities), strict=True):
                named = Occurrence.of(event, now)
                date = now if named.is_bare else NEVER
                marker = marker_for(dict.fromkeys([*_named(event, kept, now), named]), now, date)
                markers.append((activity, marker))
            self._mark(markers)
        named_by = (partial(_named, event) for event in events)
        return self.apply(list(map(Pruning, activities, named_by)))

    def erase(self, owner: Owner, date: int) -> int:
        """Remove and count the events of an id whose erasure began at this date."""
        removed = 0
        for activities in batched(self.activities(owner), _CHANGED_AT_ONCE):
            stored, now = zip(activities, self.get(activities), strict=True), self._now()
            going = [(activity, happened_by(date, kept, now)) for activity, kept in stored]
            self._mark((activity, marker_for(old, date)) for activity, old in going if old)
            removed += sum(self.apply([Pruning(a, partial(happened_by, date)) for a in activities]))
        return removed

    def _mark(self, markers: Iterable[tuple[Activity, Marker]]) -> None:
        self._deletions.merge((activity_marker(activity), marker) for activity, marker in markers)

    def of_user(self, user: str) -> list[Event]:
        """The user's newest PURCHASES_READ purchases and all kept views and carts, newest first."""
        found = [
            (occurrence.placed, activity, k, occurrence)
            for activity, occurrences in self.recent(user, PURCHASES_READ)
            for k, occurrence in enumerate(occurrences)
        ]
        events, purchases = [], 0
        for _, activity, _, occurrence in sorted(found, reverse=True):
            purchases += activity.type == "purchase"
            if activity.type != "purchase" or purchases <= PURCHASES_READ:
                events.append(occurrence.event(activity))
        return events

    def bought(self, user: str, items: Sequence[str]) -> set[str]:
        """Which of these items the user ever bought."""
        kept = self.get([Activity(user, item, "purchase") for item in items])
        return {item for item, purchases in zip(items, kept, strict=True) if purchases}

    def scan(self, partition: Partition = SHARDS) -> Iterator[Event]:
        """Each event of the partition's users, once, with a user's together."""
        for activity, occurrences in self.records(partition):
            yield from (occurrence.event(activity) for occurrence in occurrences)

    def users(self, partition: Partition = SHARDS) -> Iterator[str]:
        return self.ids("user", partition)

    def items(self, partition: Partition = SHARDS) -> Iterator[str]:
        return self.ids("item", partition)


def decide(
    changes: Iterable[ActivityChange[Outcome]],
    stored: dict[Activity, Occurrences],
    markers: Markers,
    now: int,
) -> tuple[dict[Activity, Occurrences], list[Outcome]]:
    """What the changes make of the stored activities, and their outcomes."""
    new, outcomes = dict(stored), []
    for change in changes:
        activity = change.activity
        state = ActivityState(new[activity], *markers.against(activity))
        new[activity], outcome = change.apply(state, now)
        outcomes.append(outcome)
    return new, outcomes


def _named(event: Event, kept: Occurrences, now: int) -> Occurrences:
    named = Occurrence.of(event, now)
    if named.is_bare:
        return kept
    # One whose time lay ahead is read back with its arrival's.
    read_back = (each for each in kept if (each.placed, each.order) == (named.time, named.order))
    return (found,) if (found := next(read_back, None) or find(kept, named)) else ()
