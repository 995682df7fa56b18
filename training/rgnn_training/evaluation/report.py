"""What an evaluation found. Its JSON is this, field for field."""

from typing import Literal

from rgnn.model.config import Frozen
from rgnn.review import Side
from rgnn.scale import Scale
from rgnn_training.settings import Settings


class Errors(Frozen):
    mse: float
    mae: float
    mse_spread: float | None = None  # the standard deviation over several splits


class Difference(Frozen):
    """The model's MSE beside one baseline's, from a paired test on the same reviews."""

    ratio: float
    low: float  # `low` and `high` bound the ratio's 95% interval.
    high: float
    p_value: float


class Group(Frozen):
    """The held-out reviews whose user, or item, had a history of this length."""

    history: str
    reviews: int
    errors: dict[str, Errors]


class Comparison(Frozen):
    runs: int
    reviews: int  # held out in each run
    errors: dict[str, Errors]
    against: dict[str, Difference]
    by_history: dict[Side, list[Group]]

    @property
    def best_baseline(self) -> str:
        return min(self.against, key=lambda method: self.errors[method].mse)


class Foretold(Frozen):
    """How well one way of choosing an aspect foretells the held-out review."""

    written: float  # the share of the reviews that mention the chosen aspect
    chance: float  # the share that would, if the reviews were anybody's, of any item
    lead: float  # the reason's `written`, less this one's
    standard_error: float  # of `lead`


class ReasonFigures(Frozen):
    pairs: int
    personal: float  # the share of them that got a personal reason
    by_aspect: float  # the share whose reason names an aspect of the user's; `methods` is of these
    methods: dict[str, Foretold]


class Verdict(Frozen):
    ratings: Literal["better", "same", "worse"] | None  # None where there are too few reviews
    text: str


class Report(Frozen):
    reviews: int
    events: int
    users: int
    items: int
    scale: Scale
    settings: Settings
    splits: dict[str, Comparison]  # "random", and "frozen" and "streamed" if there are dates
    keywords: dict[Side, dict[str, float]]  # each method's lift
    ranking: dict[str, float]  # each method's NDCG@10 on the random splits
    ranking_by_time: dict[str, float]
    reasons: ReasonFigures | None
    verdict: Verdict
