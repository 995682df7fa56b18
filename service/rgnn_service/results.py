"""What the Recommender answers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rgnn.bundle import Manifest
from rgnn.scale import Scale

Result = Literal["created", "updated", "unchanged", "stale"]
"""`stale`: the store holds a later version of the pair's review, or a later deletion."""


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
    """Stored reviews that the file marks as spam or unpublished."""


@dataclass(frozen=True, slots=True)
class Version:
    manifest: Manifest
    live: bool


@dataclass(frozen=True, slots=True)
class Status:
    store: str
    """Where the store is, without any password."""
    sample: bool
    scale: Scale
    reviews: int
    users: int
    items: int
    backlog: int
    model: Manifest | None
