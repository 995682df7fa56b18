import shutil

import pytest

from rgnn.review import Review
from rgnn_service.recommender import Recommender


@pytest.fixture(scope="package")
def recommender(tmp_path_factory, published_once):
    """Shared: a test that writes uses ids of its own."""
    with Recommender(shutil.copy(published_once, tmp_path_factory.mktemp("shop"))) as recommender:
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
