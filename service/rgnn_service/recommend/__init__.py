"""Lists of items: recommended, ranked, similar and bought together."""

from rgnn_service.recommend.campaign import ModelChangedError, every_list
from rgnn_service.recommend.lists import MAX_CANDIDATES, MAX_VIEWED, Lists, Pick, Ranking
from rgnn_service.recommend.reasons import Reason, Reasons
from rgnn_service.recommend.selection import MAX_EXCLUDED, MAX_K, MAX_OFFSET, Selection

__all__ = [
    "MAX_CANDIDATES",
    "MAX_EXCLUDED",
    "MAX_K",
    "MAX_OFFSET",
    "MAX_VIEWED",
    "Lists",
    "ModelChangedError",
    "Pick",
    "Ranking",
    "Reason",
    "Reasons",
    "Selection",
    "every_list",
]
