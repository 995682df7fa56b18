"""The part of a store that holds reviews.

Every change to an id's reviews raises the id's *revision*, which is the time in microseconds but
never repeats. So does a change to what describes an item in the catalogue. A hidden review is in no
history, count, scan or search, unless the method says so.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rgnn.batches import batched
from rgnn.review import Review, Side
from rgnn_service.stores.changes import Change, Outcome
from rgnn_service.stores.deletions import Markers
from rgnn_service.stores.entries import EntryStore
from rgnn_service.stores.records import Owner, Pair, Record, State
from rgnn_service.stores.sharding import SHARDS, Partition

_LISTED_AT_ONCE = 256
_READ_AT_ONCE = 1_000

Listing = Side | Literal["hidden"]
"""The ids of a side that have reviews, or the users who have hidden ones."""


class Counts(NamedTuple):
    reviews: int
    users: int
    items: int


@dataclass(frozen=True, slots=True)
class History:
    revision: int
    """It is 0 for an id without reviews or a description."""
    count: int
    reviews: list[Review]
    """The newest, in the order of `newest_first`."""


class Outline(NamedTuple):
    """A history without its reviews: only the other side of each, and when it was written."""

    revision: int
    total: int
    counterparts: list[str]
    written: list[int]


class Position(NamedTuple):
    """A review's place in a history. It still marks that place once the review is gone."""

    written: int
    counterpart: str


class Links(NamedTuple):
    """The ids on the other side of an id's reviews."""

    shown: list[str]
    hidden: list[str]


class ReviewStore(ABC):
    def __init__(self, entries: EntryStore, now: Callable[[], int]) -> None:
        self._entries, self._now = entries, now

    @abstractmethod
    def apply(
        self, changes: Sequence[Change[Outcome]], serving: str | None = None
    ) -> list[Outcome]:
        """Apply in order, durably. A changed id loses its profile in every version but `serving`,
        whose profile answers readers until the caller has rebuilt it. Its packed windows stay if
        the review is new, or now has a later place in its histories."""

    @abstractmethod
    def get(self, pairs: Sequence[Pair]) -> list[Record | None]:
        """Each pair's record, shown or hidden."""

    @abstractmethod
    def links(self, owners: Sequence[Owner]) -> list[Links]: ...

    @abstractmethod
    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]: ...

    @abstractmethod
    def outlines(self, owners: Sequence[Owner], limit: int) -> list[Outline]: ...

    @abstractmethod
    def older(self, owner: Owner, position: Position, limit: int) -> list[Review]:
        """The reviews that follow a position in the id's history, however far down it lies."""

    @abstractmethod
    def mean_rating(self, item: str) -> float | None:
        """The mean of all of the item's reviews, not only of its window."""

    @abstractmethod
    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        """Which of these items the user reviewed."""

    @abstractmethod
    def revisions(self, side: Side, partition: Partition = SHARDS) -> Iterator[tuple[str, int]]:
        """Each id of the partition that has reviews or a description, once, with its revision."""

    @abstractmethod
    def search(self, listing: Listing, prefix: str, limit: int) -> list[str]:
        """The first ids that start with the prefix, in code point order."""

    @abstractmethod
    def counts(self) -> Counts: ...

    def mend(self, age: float) -> int:
        """Finish the writes that reached only one side over `age` seconds ago, and count them.

        A backend that changes both sides in one transaction has none.
        """
        return 0

    def unfinished(self) -> int:
        """How many writes have reached only one side so far."""
        return 0

    def scan(self, partition: Partition = SHARDS) -> Iterator[Review]:
        """Each shown review of the partition's items, once, with an item's reviews together.

        One that is added, removed or hidden meanwhile may be left out, but none comes twice.
        """
        pairs = ((user, item) for item, links in self._items(partition) for user in links.shown)
        return (record.review for record in self.records(pairs) if record.shown)

    def pairs(self) -> Iterator[Pair]:
        """Every pair that has a review, shown or hidden, without reading the reviews.

        One that is hidden meanwhile may come twice.
        """
        # An item whose reviews are all hidden is not listed, and may become so during the walk.
        hidden = set(self.hidden())
        yield from hidden
        for item, links in self._items(SHARDS):
            pairs = ((user, item) for user in (*links.shown, *links.hidden))
            yield from (pair for pair in pairs if pair not in hidden)
        yield from set(self.hidden()) - hidden

    def hidden(self) -> Iterator[Pair]:
        """The pair of every hidden review."""
        users = self.search("hidden", "", sys.maxsize)
        for user, links in self._linked("user", users):
            yield from ((user, item) for item in links.hidden)

    def counterparts(self, owner: Owner) -> list[str]:
        """The other side of each of an id's reviews, hidden ones too."""
        [(shown, hidden)] = self.links([owner])
        return shown + hidden

    def records(self, pairs: Iterable[Pair]) -> Iterator[Record]:
        """The records that these pairs still have, as a stream."""
        for batch in batched(pairs, _READ_AT_ONCE):
            yield from filter(None, self.get(batch))

    def preview(self, changes: Iterable[Change[Outcome]]) -> Iterator[tuple[State, State, Outcome]]:
        """Each change's pair before and after it, and its outcome, if it alone were applied."""
        for batch in batched(changes, _READ_AT_ONCE):
            pairs, now = [change.pair for change in batch], self._now()
            markers = Markers(pairs)
            markers.load(self._entries.get(markers.wanted), now)
            for change, record in zip(batch, self.get(pairs), strict=True):
                state = markers.state(change.pair, record)
                yield state, *change.apply(state, now)

    def _items(self, partition: Partition) -> Iterator[tuple[str, Links]]:
        return self._linked("item", (item for item, _ in self.revisions("item", partition)))

    def _linked(self, side: Side, ids: Iterable[str]) -> Iterator[tuple[str, Links]]:
        for batch in batched(ids, _LISTED_AT_ONCE):
            yield from zip(batch, self.links([(side, id_) for id_ in batch]), strict=True)
