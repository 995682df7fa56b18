"""Learning what to recommend, and measuring it."""

from rgnn_training.ranking.activity import Activity, Reviews
from rgnn_training.ranking.audience import Entries
from rgnn_training.ranking.events import Events, EventSource
from rgnn_training.ranking.fitting import fit_ranking
from rgnn_training.ranking.measuring import RankingFigures, measure_ranking
from rgnn_training.ranking.storefront import Storefront
from rgnn_training.ranking.traits import Traits, read_traits

__all__ = [
    "Activity",
    "Entries",
    "EventSource",
    "Events",
    "RankingFigures",
    "Reviews",
    "Storefront",
    "Traits",
    "fit_ranking",
    "measure_ranking",
    "read_traits",
]
