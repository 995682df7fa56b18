"""The JSON that the service answers with, as types for the client. docs/api.md explains it."""

from typing import Any, Literal, TypedDict


class Prediction(TypedDict):
    user: str
    item: str
    rating: float
    model: str
    user_reviews: int
    item_reviews: int


class Receipt(TypedDict):
    user: str
    item: str
    result: Literal["created", "updated", "unchanged", "stale", "hidden"]
    model: str | None
    predicted: float | None


class Quote(TypedDict):
    text: str
    start: int
    end: int
    rating: float
    lang: str
    id: str | None


class Keyword(TypedDict):
    word: str
    score: float
    layer: int
    reviews: int
    rating: float
    tone: Literal["praise", "complaint", "neutral"]
    quote: Quote | None


class Match(TypedDict):
    word: str
    effect: float
    quote: Quote | None


class Explanation(Prediction):
    parts: dict[str, float]
    user_keywords: list[Keyword]
    item_keywords: list[Keyword]
    matches: list[Match]
    text_effect: float
    text_matters: bool


class Opinion(TypedDict):
    word: str
    reviews: int
    rating: float
    quote: Quote


class ItemSummary(TypedDict):
    item: str
    model: str
    available: bool
    reviews: int
    rating: float | None
    reviews_read: int
    keywords: list[Keyword]
    praise: list[Opinion]
    complaints: list[Opinion]


class Pick(TypedDict):
    item: str
    score: float
    rating: float
    because: list[str]


class Ranking(TypedDict):
    items: list[Pick]
    model: str
    personal: bool


class UserData(TypedDict):
    user: str
    reviews: list[dict[str, Any]]
    profiles: list[dict[str, Any]]


class ShopStatus(TypedDict):
    sample: bool
    scale: dict[Literal["low", "high"], float]
    reviews: int
    users: int
    items: int
    backlog: int
    model: dict[str, Any] | None
    advice: str | None
