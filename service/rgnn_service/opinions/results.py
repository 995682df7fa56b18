"""What customers say, as answers hold it. Offsets count Unicode code points."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from rgnn.opinions.tally import Verdict
from rgnn_service.opinions.quotes import Quote

OpinionTone = Literal["praise", "complaint"]

PRAISE, COMPLAINT = 1, -1
TONES: dict[int, OpinionTone] = {PRAISE: "praise", COMPLAINT: "complaint"}
"""The names of the tones that `Opinions` has as numbers."""


@dataclass(frozen=True)
class Opinion:
    """An aspect that is praised or complained of, with the count and mean rating of who does."""

    word: str
    """The aspect's name, with its opinion word where one is fit to show."""
    reviews: int
    rating: float
    quote: Quote
    aspect: str | None
    """Its name in `aspects`. It is None under a model that knows no aspects."""


@dataclass(frozen=True)
class Description:
    """An aspect with an opinion word, such as "small room", and how many reviewers say so."""

    text: str
    reviews: int


@dataclass(frozen=True)
class Stance:
    """The reviewers who are for an aspect, or those who are against it."""

    reviews: int
    words: tuple[Description, ...]
    quotes: tuple[Quote, ...]


@dataclass(frozen=True)
class AspectSummary:
    name: str
    lang: str
    verdict: Verdict
    fault: bool
    """It is bad in itself, as noise is, so its praise says that it is absent."""
    praise: Stance
    complaints: Stance


@dataclass(frozen=True)
class OpinionSpan:
    """Where a text names an aspect that it judges, or holds the word or quote asked for."""

    start: int
    end: int
    aspect: str | None
    tone: OpinionTone | None


@dataclass(frozen=True)
class ScreenedText:
    text: str
    spans: tuple[OpinionSpan, ...]


@dataclass(frozen=True)
class Moderation:
    """What it takes to block or hide a review, and whether that has been done."""

    user: str
    blocked: bool
    hidden: bool


@dataclass(frozen=True)
class ListedReview:
    """A masked review. It names the author only if `moderation` was asked for."""

    item: str
    rating: float
    time: datetime | None
    lang: str
    id: str | None
    title: ScreenedText
    text: ScreenedText
    withheld: bool
    """Some or all of its words are not fit to show, and are left out."""
    counted: bool
    """It is one of the page's `total`."""
    moderation: Moderation | None = None


@dataclass(frozen=True)
class ReviewPage:
    model: str
    total: int
    """All the reviews or, with a filter, those among the newest `reviews_read` that pass it."""
    reviews_read: int
    reviews: tuple[ListedReview, ...]
    next: str | None
    """The cursor of the next page, or None at the end. A short or empty page is not the end."""
