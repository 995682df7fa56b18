"""Lists of items: recommended, ranked and similar."""

from rgnn_service.recommend.lists import (
    MAX_CANDIDATES,
    MAX_EXCLUDED,
    MAX_K,
    MAX_VIEWED,
    Lists,
    Pick,
    Ranking,
)
from rgnn_service.recommend.reasons import Reason, Reasons

__all__ = [
    "MAX_CANDIDATES",
    "MAX_EXCLUDED",
    "MAX_K",
    "MAX_VIEWED",
    "Lists",
    "Pick",
    "Ranking",
    "Reason",
    "Reasons",
]
