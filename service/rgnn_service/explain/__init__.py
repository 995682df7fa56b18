"""Explanations that a person can read: keywords, quotes, matches, opinions and graphs."""

from rgnn_service.explain.explainer import Explainer
from rgnn_service.explain.questions import MAX_KEYWORDS, MAX_RECENT, Question
from rgnn_service.explain.results import (
    Explanation,
    GraphView,
    ItemSummary,
    Keyword,
    Match,
)
from rgnn_service.opinions.quotes import Quote
from rgnn_service.opinions.results import Opinion

__all__ = [
    "MAX_KEYWORDS",
    "MAX_RECENT",
    "Explainer",
    "Explanation",
    "GraphView",
    "ItemSummary",
    "Keyword",
    "Match",
    "Opinion",
    "Question",
    "Quote",
]
