"""What the Recommender answers. The HTTP service's JSON and OpenAPI schema are made from these."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from rgnn.event import Event
from rgnn.model.bundle import Manifest
from rgnn.scale import Scale

Result = Literal["created", "updated", "unchanged", "stale", "hidden"]
"""`stale`: the store holds a later version of the pair's review, or a deletion refuses it.
`hidden`: the store holds it, and it stays hidden."""

ItemResult = Literal["created", "updated", "unchanged"]

EventResult = Literal["created", "updated", "unchanged", "stale"]
"""`updated`: it is a later view or cart of the item, or gives a stored purchase its time or order.
`stale`: a deletion refuses it, or it is older than what is kept of that user and item."""


@dataclass(frozen=True, slots=True)
class Prediction:
    user: str
    item: str
    rating: float
    model: str
    user_reviews: int
    item_reviews: int


class Predicted(NamedTuple):
    """Many predictions, as columns: an object for each would cost more than its rating does."""

    model: str
    ratings: list[float]
    user_reviews: list[int]
    item_reviews: list[int]


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of one review."""

    user: str
    item: str
    result: Result
    model: str | None
    """The version whose profiles now include the review; None before the first training."""
    predicted: float | None
    """The rating predicted just before a new review arrived; None for any other result."""


@dataclass(frozen=True, slots=True)
class Imported:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    stale: int = 0
    removed: int = 0
    """Stored reviews that the file marks as hidden, or that a sync found missing from it."""
    hidden: int = 0
    """Rows whose review stays hidden, because `set_hidden` hid it."""
    newer: int = 0
    """Stored reviews that a sync left, since they arrived after the export."""
    linked: int = 0
    """Ids of items that were found to be another name of an item in the catalogue."""


@dataclass(frozen=True, slots=True)
class StoredReview:
    user: str
    item: str
    rating: float
    title: str
    text: str
    time: datetime | None
    updated: datetime | None
    lang: str | None
    id: str | None
    hidden: bool


@dataclass(frozen=True, slots=True)
class Swap:
    swapped: bool
    """False if the pair's review was not `old`, or if a deletion refuses `new`."""
    review: StoredReview | None
    """What the pair has now."""


@dataclass(frozen=True, slots=True)
class UserProfile:
    """What the live model has made of a user's reviews."""

    user: str
    model: str
    bias: float
    keywords: tuple[str, ...]
    aspects: dict[str, int]
    """Those that the user writes about most, each with the number of reviews that mention it."""
    vector: list[float]


@dataclass(frozen=True, slots=True)
class UserData:
    """Everything stored about a user. For an e-mail address, that is under any letter case."""

    user: str
    reviews: list[StoredReview]
    """Newest first, exactly as they were given."""
    events: list[Event]
    """Newest first. One that came without a time, or with one that lay ahead, has its arrival's."""
    profiles: list[UserProfile]


@dataclass(frozen=True, slots=True)
class Version:
    manifest: Manifest
    live: bool


@dataclass(frozen=True, slots=True)
class ShopStatus:
    """`sample` marks the demo's generated shop, and `backlog` counts unfinished steps.

    `advice` says when the model predates this release, and a training would improve its answers.
    """

    sample: bool
    scale: Scale
    reviews: int
    users: int
    items: int
    """Those that have reviews, as `users` do."""
    catalogue: int
    """The items that have an entry."""
    events: int
    purchases: int
    backlog: int
    model: Manifest | None
    advice: str | None


@dataclass(frozen=True, slots=True)
class Status(ShopStatus):
    store: str
    """Where the store is, without any password."""
