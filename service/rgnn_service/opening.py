"""Opening the store that settings name."""

from rgnn_service.recommender import Recommender
from rgnn_service.settings import StoreSettings


def open_recommender(
    settings: StoreSettings, *, least_timeout: float = 0, sample: bool = False
) -> Recommender:
    return Recommender(
        settings.store,
        prefix=settings.prefix,
        durability=settings.durability,
        timeout=max(settings.store_timeout, least_timeout),
        sample=sample,
    )
