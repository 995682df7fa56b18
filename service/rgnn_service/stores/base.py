"""The one interface that every store gives. All of it is synchronous and thread-safe.

Every change to an id's reviews raises the id's *revision*, which is the time in microseconds but
never repeats. A profile is stored with the revision that it was built from, so that an older one
never replaces a newer.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from rgnn.review import Review, Side
from rgnn_service.errors import StoreError
from rgnn_service.stores.changes import Change, Outcome
from rgnn_service.stores.records import Marker, Owner, Pair, State

logger = logging.getLogger(__name__)

FORMAT = 2

Durability = Literal["strict", "managed", "disposable"]


def check_format(location: str, found: int) -> None:
    if not 1 <= found <= FORMAT:
        raise StoreError(
            f"{location} is in store format {found}, and this release reads formats 1 to "
            f"{FORMAT}; upgrade rgnn"
        )


def report_migration(location: str) -> None:
    logger.warning("%s is now in store format %d, which earlier releases refuse", location, FORMAT)


class Counts(NamedTuple):
    reviews: int
    users: int
    items: int


@dataclass(frozen=True, slots=True)
class History:
    revision: int
    """0 for an id without reviews."""
    count: int
    reviews: list[Review]
    """The newest, in the order of `newest_first`."""


Cached = tuple[int, int, bytes | None]
"""An id's revision (0 without reviews), the revision that its profile has, and that profile."""


@dataclass(frozen=True, slots=True)
class ItemChanges:
    cursor: Any
    """Opaque: pass it to the next call."""
    changed: list[str]
    gone: list[int]
    """The `fingerprint` of each item that lost its last review. Apply these before `changed`."""
    reload: bool = False
    """Read every item: the log has lost the cursor, the store was restored, or the model is new."""


class Reviews(Protocol):
    """Reviews and deletions: the data that cannot be recomputed.

    A hidden review is in no history, count, scan or search, unless the method says so.
    """

    def apply(
        self, changes: Sequence[Change[Outcome]], serving: str | None = None
    ) -> list[Outcome]:
        """Apply in order, durably. A changed id loses its profile in every version but `serving`,
        whose profile answers readers until the caller has rebuilt it."""

    def states(self, pairs: Sequence[Pair]) -> list[State]: ...

    def begin_erasure(self, owner: Owner, date: int) -> None:
        """Refuse the id's reviews up to this date, and forget what was learned for it."""

    def end_erasure(self, owner: Owner) -> None:
        """Forget the last of the id, once the caller has removed its reviews."""

    def erasures(self) -> list[tuple[Owner, int]]:
        """The erasures that have begun and not ended, each with its date."""

    def mend(self, age: float) -> int:
        """Finish the writes that reached only one side, over `age` seconds ago. Count them."""

    def unfinished(self) -> int:
        """How many writes and erasures are under way, or wait for repair."""

    def histories(self, owners: Sequence[Owner], limit: int) -> list[History]: ...

    def mean_rating(self, item: str) -> float | None:
        """Over all of the item's reviews, not only its window."""

    def counterparts(self, owner: Owner) -> list[str]:
        """The other side of each of an id's reviews, hidden ones too."""

    def reviewed(self, user: str, items: Sequence[str]) -> set[str]:
        """Which of these items the user reviewed."""

    def scan(self) -> Iterator[Review]:
        """Every shown review once, in no set order. One that changes meanwhile may be left out."""

    def hidden(self) -> Iterator[Pair]:
        """The pair of every hidden review."""

    def markers(self) -> Iterator[tuple[bytes, Marker]]:
        """Every marker, with its name. A name may come more than once."""

    def add_markers(self, markers: Sequence[tuple[bytes, Marker]]) -> None:
        """Merge these with the markers of the same names. They remove nothing by themselves."""

    def revisions(self, side: Side) -> Iterator[tuple[str, int]]:
        """Every id that has reviews, with its revision."""

    def search(self, side: Side, prefix: str, limit: int) -> list[str]:
        """The first ids that have reviews and start with the prefix, in code point order."""

    def search_hidden(self, prefix: str, limit: int) -> list[str]:
        """The same for users who have hidden reviews."""

    def counts(self) -> Counts: ...


class Profiles(Protocol):
    """What a model version holds for each id."""

    def get(self, version: str, owners: Sequence[Owner]) -> tuple[str | None, list[Cached]]:
        """In one round trip: the live version, and what is cached under the version asked for."""

    def put(
        self, version: str, profiles: Sequence[tuple[Owner, int, bytes]], *, announce: bool = True
    ) -> None:
        """Store each profile if its revision is the id's, or no older than the stored profile's.

        With `announce`, items go into the log of changes.
        """

    def outdated(self, version: str, age: float = 0) -> Iterator[Owner]:
        """Ids that changed over `age` seconds ago and were not rebuilt since; items first."""

    def count_outdated(self, version: str) -> int: ...

    def learned(self, version: str, owners: Sequence[Owner]) -> list[bytes | None]: ...

    def put_learned(self, version: str, learned: Sequence[tuple[Owner, bytes]], read: int) -> None:
        """Leave out ids without reviews, and those erased since training `read` its reviews."""


class Catalogue(Protocol):
    """What a replica needs to keep its list of items current."""

    def set_available(self, items: Sequence[tuple[str, bool]]) -> None: ...

    def available(self, items: Sequence[str]) -> list[bool]: ...

    def unavailable(self) -> Iterator[str]: ...

    def changes(self, cursor: Any = None) -> ItemChanges:
        """Items whose reviews, profile or availability changed. With no cursor: `reload`."""


class Models(Protocol):
    """Bundles, and which of them is live. Only the holder of the lease changes them."""

    def live(self) -> str | None: ...

    def manifests(self) -> dict[str, bytes]:
        """The versions that can be published, the one that was live longest ago first."""

    def leftovers(self) -> list[str]:
        """Versions that were staged and never went live, or were withdrawn and not yet swept."""

    def bundle(self, version: str) -> bytes | None: ...

    def lease(self, holder: str, seconds: float, *, renewing: bool = False) -> bool:
        """Take or extend the lease, unless another holds it. Zero seconds gives it up.

        `renewing` also fails if another has held it since, and may have swept the holder's work.
        """

    def stage(self, version: str, manifest: bytes, bundle: bytes) -> None: ...

    def track(self, version: str) -> None:
        """Accept the version's profiles, and from now on list its `outdated` ids."""

    def switch(self, version: str, holder: str) -> bool:
        """Make a version live, if the holder still has the lease."""

    def withdraw(self, version: str, holder: str) -> bool:
        """Make a version a leftover, if it is not live and the holder still has the lease."""

    def retire(self, version: str) -> None:
        """Undo `track`, and drop the version's profiles."""

    def sweep(self, version: str) -> None:
        """Drop all that the store holds of a leftover."""


class Store(Protocol):
    @property
    def location(self) -> str:
        """For people to read: it holds no password."""

    @property
    def reviews(self) -> Reviews: ...

    @property
    def profiles(self) -> Profiles: ...

    @property
    def catalogue(self) -> Catalogue: ...

    @property
    def models(self) -> Models: ...

    def setting(self, name: str) -> str | None: ...

    def set_setting(self, name: str, value: str) -> None: ...

    def now(self) -> int:
        """The one clock that dates posts and deletions, whichever replica takes them."""

    def check(self) -> None:
        """Raise a StoreError unless the store answers and is safe to use. Migrate an older one."""

    def compact(self) -> None:
        """Have the store's files written anew, without the remains of deleted reviews."""

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class StoredReviews:
    """A store's reviews, read afresh on each pass, and never all held."""

    store: Store

    def __len__(self) -> int:
        return self.store.reviews.counts().reviews

    def __iter__(self) -> Iterator[Review]:
        return self.store.reviews.scan()
