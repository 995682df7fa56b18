"""What `insights` answers. Every count is of reviews, and a user has one review of an item."""

from dataclasses import dataclass, field
from datetime import date

from rgnn_service.opinions.quotes import Quote


@dataclass(frozen=True, slots=True)
class Evidence:
    item: str
    written: date | None
    quote: Quote


@dataclass(frozen=True, slots=True)
class PeriodCounts:
    period: str
    """A calendar month in UTC, as in 2026-05."""
    reviews: int
    praise: int
    complaints: int


@dataclass(frozen=True, slots=True)
class ItemCounts:
    item: str
    reviews: int
    praise: int
    complaints: int


@dataclass(frozen=True, slots=True)
class AspectInsight:
    aspect: str
    praise: int
    complaints: int
    periods: list[PeriodCounts]
    """Each month that has reviews, oldest first."""
    most_praised: list[ItemCounts]
    most_criticised: list[ItemCounts]
    praise_quotes: list[Evidence]
    complaint_quotes: list[Evidence]


@dataclass(frozen=True, slots=True)
class AspectComplaints:
    aspect: str
    complaints: int


@dataclass(frozen=True, slots=True)
class CriticisedItem:
    """An item whose opinions are complaints clearly more often than is usual in the shop."""

    item: str
    reviews: int
    praise: int
    """This and `complaints` count votes on all aspects, of which a review may have several."""
    complaints: int
    aspects: list[AspectComplaints]
    """Up to three, by how far their complaints exceed the shop's rate."""


@dataclass(frozen=True, slots=True)
class PeriodComplaints:
    period: str
    reviews: int
    complaints: int


@dataclass(frozen=True, slots=True)
class RisingComplaint:
    item: str | None
    """None if it rises in the shop as a whole."""
    topic: str
    """The aspect, or the words that the complaints share."""
    aspect: str | None
    since: date
    """`complaints` and `reviews` count from this day on, and the `earlier_` ones before it."""
    complaints: int
    reviews: int
    earlier_complaints: int
    earlier_reviews: int
    p_value: float
    """Fisher's exact test, one-sided, before it is corrected for the number of tests."""
    quotes: list[Evidence]
    periods: list[PeriodComplaints]
    """Each month that has reviews, oldest first."""


@dataclass(frozen=True, slots=True)
class Burst:
    """Alike ratings of one item, from far more new accounts than is usual in the shop."""

    item: str
    first: date | None
    """Both days are None if the new accounts' reviews have no dates."""
    last: date | None
    reviews: int
    """All the item's reviews of those days with alike ratings, whoever wrote them."""
    mean_rating: float
    new_accounts: int
    """Those among them that lists count as one: by newcomers with no recorded purchase."""
    buyers: int


@dataclass(frozen=True, slots=True)
class Insights:
    model: str
    item: str | None
    category: str | None
    since: date | None
    until: date | None
    reviews: int = 0
    """How many were counted."""
    undated: int = 0
    """Those among them that have no date, or one in the future. They are in no period."""
    latest: date | None = None
    """The day on which the windows of `rising` end."""
    aspects: list[AspectInsight] = field(default_factory=list)
    """The k most criticised and the k most praised, the most criticised first."""
    rising: list[RisingComplaint] = field(default_factory=list)
    """Up to k, the surest first."""
    attention: list[CriticisedItem] = field(default_factory=list)
    """Up to k, starting with the item that has the most complaints beyond the usual."""
    bursts: list[Burst] = field(default_factory=list)
    """Up to k, starting with the item that has the most doubted reviews."""
    titles: dict[str, str] = field(default_factory=dict)
    """The catalogue's title for each item that is named above and has one."""
    advice: str | None = None
    """Why nothing was counted, if the model cannot read opinions."""
