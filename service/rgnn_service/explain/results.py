"""What explanations consist of. Offsets count Unicode code points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rgnn.item import Attribute
from rgnn.review import Side
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import AspectSummary, Opinion, OpinionTone
from rgnn_service.recommend import Reason
from rgnn_service.results import Prediction

Tone = Literal["praise", "complaint", "neutral"]
EdgeKind = Literal["forward", "backward", "self"]


@dataclass(frozen=True)
class Keyword:
    word: str
    score: float
    """PGP's first-layer score."""
    layer: int
    """The deepest pooling layer that it survived; 0 if the first one dropped it."""
    reviews: int
    rating: float
    """The mean rating of the reviews that hold it."""
    tone: Tone
    quote: Quote | None


@dataclass(frozen=True)
class Match:
    word: str
    """The name of an aspect."""
    effect: float
    """The rating predicted for this user, less what it would be if no reviewer used the word."""
    quote: Quote | None
    """Praise for an effect above zero, and a complaint for one below; None if nobody says so."""


@dataclass(frozen=True, slots=True)
class Explanation(Prediction):
    parts: dict[str, float]
    user_keywords: tuple[Keyword, ...]
    item_keywords: tuple[Keyword, ...]
    matches: tuple[Match, ...]
    text_effect: float
    """The rating, less what it would be if the item's reviews had no topic or sentiment."""
    text_matters: bool
    """False where neither the whole text nor any one word moves the rating by 1% of the scale."""
    reason: Reason


@dataclass(frozen=True)
class ItemSummary:
    item: str
    model: str | None
    """None before the first training, when only an item with an entry has an answer."""
    available: bool
    reviews: int
    rating: float | None
    """The mean of all its ratings."""
    reviews_read: int
    """How many of the newest reviews the words are drawn from."""
    keywords: tuple[Keyword, ...]
    praise: tuple[Opinion, ...]
    complaints: tuple[Opinion, ...]
    summary: str
    """Two or three sentences on what its reviewers say."""
    summary_lang: str
    aspects: tuple[AspectSummary, ...]
    """All that the summary and the two lists name, the most judged first."""
    title: str | None = None
    description: str | None = None
    categories: tuple[str, ...] = ()
    brand: str | None = None
    price: float | None = None
    url: str | None = None
    image: str | None = None
    group: str | None = None
    attributes: Mapping[str, Attribute] = field(default_factory=dict)


@dataclass(frozen=True)
class Neighbour:
    """An aspect's opinion word, with any negator, and how many reviews use it in that tone."""

    word: str
    tone: OpinionTone
    reviews: int
    node: int | None
    """Its place in the graph's `nodes`, unless the graph had no room for it."""


@dataclass(frozen=True)
class Node:
    word: str
    score: float
    layer: int
    reviews: int
    rating: float
    negator: bool
    aspect: str | None
    """The name of the aspect that this word is, or is the head of."""
    neighbours: tuple[Neighbour, ...]


@dataclass(frozen=True)
class Edge:
    """`source` and `target` are places in the graph's `nodes`."""

    source: int
    target: int
    type: EdgeKind


@dataclass(frozen=True)
class Span:
    """Where a text holds the word of `nodes[node]`."""

    start: int
    end: int
    node: int


@dataclass(frozen=True)
class MarkedText:
    text: str
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class MarkedReview:
    item: str
    rating: float
    time: str | None
    lang: str
    id: str | None
    title: MarkedText
    text: MarkedText


@dataclass(frozen=True)
class GraphView:
    side: Side
    id: str
    model: str
    reviews: int
    layers: int
    """The deepest pooling layer that any node survived."""
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    recent: tuple[MarkedReview, ...]
    keywords: tuple[Keyword, ...] = ()
    """The ten that an explanation gives for this side."""
