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

__all__ = ["MAX_CANDIDATES", "MAX_EXCLUDED", "MAX_K", "MAX_VIEWED", "Lists", "Pick", "Ranking"]
