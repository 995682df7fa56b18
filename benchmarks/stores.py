"""Giving a store a model, in this process."""

from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_training.settings import Settings
from rgnn_training.train import train


def retrain(shop: Recommender, settings: Settings | None = None) -> None:
    """Train on the store's reviews and events, and publish the model however good it is."""
    trained = train(list(shop.export()), shop.scale, settings, events=shop.store.events.scan())
    publish(shop.store, trained, force=True)
