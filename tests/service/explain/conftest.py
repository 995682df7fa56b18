import pytest

from rgnn.review import Review
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender


@pytest.fixture(scope="package")
def recommender(tmp_path_factory, shop, trained):
    """Shared: a test that writes uses ids of its own."""
    with Recommender(tmp_path_factory.mktemp("explaining") / "shop.db") as recommender:
        recommender.add_reviews(shop)
        publishing.publish(recommender.store, trained)
        yield recommender


@pytest.fixture
def reviewed(recommender, request):
    """Makes an item of (rating, text) pairs, which is deleted after the test."""
    item = f"item of {request.node.name}"

    def write(*reviews, lang="en"):
        recommender.add_reviews(
            [
                Review(f"author-{lang}-{n}", item, rating, text=text, lang=lang, id=f"{lang}{n}")
                for n, (rating, text) in enumerate(reviews)
            ]
        )
        return item

    yield write
    recommender.delete_item(item)
