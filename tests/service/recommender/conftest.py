import pytest

from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender


@pytest.fixture
def few(shop):
    """Enough reviews to share users and items, and few enough to publish in a moment."""
    items = sorted({review.item for review in shop})[:8]
    return [review for review in shop if review.item in items][:120]


@pytest.fixture
def empty(location):
    with Recommender(location, timeout=20) as recommender:
        yield recommender


@pytest.fixture
def live(empty, few, trained):
    empty.add_reviews(few)
    publish(empty.store, trained)
    return empty


@pytest.fixture
def several_parts(monkeypatch):
    monkeypatch.setattr("rgnn.partitions.reviews._REVIEWS_A_PIECE", 20)
