"""A reviewer's own words about an aspect."""

from dataclasses import dataclass

from rgnn.arrays import Array
from rgnn.review import Review
from rgnn.text.analysis import Analysis
from rgnn_service.opinions.excerpts import excerpt


@dataclass(frozen=True)
class Quote:
    """A reviewer's own words, with `text[start:end]` the word shown. It never names the author."""

    text: str
    start: int
    end: int
    rating: float
    lang: str
    id: str | None


def quote_of(review: Review, analysis: Analysis, named: Array, quoted: Array) -> Quote:
    """From one row's spans in `Opinions`. It marks the aspect, and is not screened yet."""
    passage, start, end = analysis.span(*named.tolist())
    _, left, right = analysis.span(*quoted.tolist())
    text, start, end, _ = excerpt(passage, start, end, (left, right))
    return Quote(text, start, end, float(review.rating), analysis.lang, review.id)
