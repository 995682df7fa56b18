"""The bodies of requests, and the answers that the Recommender has no class for."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, WithJsonSchema
from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12.

from rgnn.errors import InvalidInputError
from rgnn.review import (
    MAX_ID_LENGTH,
    MAX_LANG_LENGTH,
    MAX_TEXT_LENGTH,
    MAX_TITLE_LENGTH,
    Review,
    as_id,
)
from rgnn_service.http.limits import MAX_BATCH
from rgnn_service.recommend import MAX_CANDIDATES, MAX_EXCLUDED, MAX_K, MAX_OFFSET, MAX_VIEWED
from rgnn_service.results import Prediction, Receipt
from rgnn_service.search.query import MAX_QUERY_LENGTH

T = TypeVar("T")
Record = TypeVar("Record")


def _id(value: Any) -> str:
    if type(value) is str and len(value) <= MAX_ID_LENGTH and value.isprintable() and value.strip():
        return value  # This quick check passes nearly every id.
    return as_id("id", value)


def _date(value: Any) -> datetime:
    try:
        date = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("must be an ISO 8601 date, such as 2026-05-01T09:30:00Z") from None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def at_most(length: int) -> WithJsonSchema:
    """Only documents the limit: the record checks it."""
    return WithJsonSchema({"type": "string", "maxLength": length})


_TEXT_ID = {"type": "string", "minLength": 1, "maxLength": MAX_ID_LENGTH}
_ANY_ID = WithJsonSchema({"anyOf": [_TEXT_ID, {"type": "integer"}]})

Id = Annotated[str, PlainValidator(_id), _ANY_ID]
UrlId = Annotated[str, AfterValidator(_id), WithJsonSchema(_TEXT_ID)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Date = Annotated[
    datetime, PlainValidator(_date), WithJsonSchema({"type": "string", "format": "date-time"})
]
Batch = Annotated[list[T], Field(max_length=MAX_BATCH, fail_fast=True)]
Viewed = Annotated[
    list[Id],
    Field(max_length=MAX_VIEWED, description="What the visitor viewed or bought, newest first"),
]
Excluded = Annotated[
    list[Id], Field(max_length=MAX_EXCLUDED, description="Items or groups to leave out")
]
Offset = Annotated[int, Field(ge=0, le=MAX_OFFSET, description="How many picks to skip")]
ListLength = Annotated[int, Field(ge=1, le=MAX_K, description="How many items")]
FILTER_HELP = (
    "A JSON object of `category`, `brand`, `price` and attributes. Every key must hold. "
    "A value is text, a number, true, false, `{min, max}`, or a list of which any will do"
)
SearchQuery = Annotated[
    str | None,
    Field(max_length=MAX_QUERY_LENGTH, description="Words to find in reviews and the catalogue"),
]
Lang = Annotated[
    str | None,
    Field(max_length=MAX_LANG_LENGTH, description="The language of the reasons, such as de"),
]


def checked(name: str, posted: Iterable[T], record: Callable[[T], Record]) -> list[Record]:
    """The records of a batch. An error names the place of the one that is invalid."""
    records: list[Record] = []
    try:
        for each in posted:
            records.append(record(each))
    except InvalidInputError as error:
        raise error.within(name, len(records)) from None
    return records


@contextmanager
def batch_of(name: str) -> Iterator[None]:
    """The Recommender words the error in a batch of one as that of a single record."""
    try:
        yield
    except InvalidInputError as error:
        raise (error if error.field.startswith(f"{name}.") else error.within(name, 0)) from None


class Body(BaseModel):
    # A misspelt `text` that was ignored would be a review quietly lost.
    model_config = ConfigDict(extra="forbid", strict=True)


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Pair(Body):
    model_config = example(user="shopper-017", item="kettle-03")

    user: Id
    item: Id


class PairEntry(TypedDict):
    """A pair within a batch."""

    # It is a dict because a thousand models take long to make.
    user: Id
    item: Id


class Pairs(Body):
    model_config = example(pairs=[{"user": "shopper-017", "item": "kettle-03"}])

    pairs: Batch[PairEntry]


class NewReview(Pair):
    model_config = example(user="ann", item="kettle-03", rating=2, text="The lid broke in a week.")

    rating: Number = Field(description="On the shop's scale")
    title: Annotated[str, at_most(MAX_TITLE_LENGTH)] | None = None
    text: Annotated[str, at_most(MAX_TEXT_LENGTH)] | None = None
    time: Date | None = Field(None, description="When it was written; now, by default")
    updated: Date | None = Field(None, description="When it was last edited")
    lang: Annotated[str, at_most(MAX_LANG_LENGTH)] | None = None
    id: Annotated[Any, _ANY_ID] | None = Field(
        None, description="The shop's own id, echoed on quotes"
    )

    def review(self) -> Review:
        return Review(**{name: value for name, value in self if value not in (None, "")})


class NewReviews(Body):
    model_config = example(reviews=[{"user": "ann", "item": "kettle-01", "rating": 5}])

    reviews: Batch[NewReview]


class ReviewVisibility(Pair):
    model_config = example(user="ann", item="kettle-03", hidden=False)

    hidden: bool


class ListRequest(Body):
    filter: dict[str, Any] | None = Field(None, description=FILTER_HELP)
    exclude: Excluded = Field(default_factory=list)
    offset: Offset = 0
    k: ListLength = 10
    lang: Lang = None


class Visitor(ListRequest):
    model_config = example(items=["kettle-03"], filter={"price": {"max": 50}}, k=5)

    user: Id | None = None
    query: SearchQuery = None
    items: Viewed = Field(default_factory=list)
    min_rating: Number | None = Field(None, description="The least predicted rating of a pick")


class Candidates(ListRequest):
    model_config = example(user="shopper-017", candidates=["kettle-01", "kettle-02", "kettle-03"])

    user: Id | None = None
    items: Viewed = Field(default_factory=list)
    candidates: list[Id] = Field(max_length=MAX_CANDIDATES)
    k: ListLength = MAX_K


class BesideItem(ListRequest):
    model_config = example(item="kettle-03", exclude=["kettle-01"], k=5)

    item: Id


@dataclass(frozen=True, slots=True)
class Predictions:
    predictions: list[Prediction]


@dataclass(frozen=True, slots=True)
class Receipts:
    results: list[Receipt]


@dataclass(frozen=True, slots=True)
class Deleted:
    """How many reviews, or for `/events` how many events, were removed.

    Deleting what is not there removes 0.
    """

    deleted: int


@dataclass(frozen=True, slots=True)
class Found:
    """Whether the pair has a review, hidden or not."""

    found: bool


@dataclass(frozen=True, slots=True)
class Ids:
    ids: list[str]


@dataclass(frozen=True, slots=True)
class Health:
    status: Literal["ok"] = "ok"
