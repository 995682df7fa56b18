import pytest

from rgnn.item import ItemUpdate
from rgnn.review import Review
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender

SAID = {
    "calm": ["The room was very quiet.", "A quiet hotel near the beach.", "Quiet, and clean too."],
    "seaside": ["It is not far from the beach.", "The beach is lovely.", "A great breakfast."],
    "never": ["This hotel is never quiet.", "The room was not clean.", "The bar was awful."],
    "far": ["The street is far from quiet.", "The breakfast was terrible.", "A great bar."],
    "wished": ["I wish the room were quiet.", "Is it clean?"],
    "disco": ["Noisy all night.", "So much noise.", "Our hotel was noisy.", "One night was quiet."],
    "hushed": ["There was no noise at all.", "The hotel is not noisy.", "Free wi-fi. Dampness."],
    "posada": ["La habitación es muy tranquila y las camas son cómodas."],
    "ruidosa": ["La habitación no es tranquila, y las camas son pequeñas."],
}
LISTED = {
    "calm": {"title": "Hotel Calm", "price": 200},
    "seaside": {"title": "Beach", "price": 50},
    "lodge": {
        "title": "Café Lodge 66",
        "description": "Log cabins with a sauna. There is no pool.",
        "categories": ["Stays > Mountains"],
        "attributes": {"pets": True, "garden": False},
    },
}


def stock_hotels(recommender, trained):
    recommender.update_items([ItemUpdate(*entry) for entry in LISTED.items()])
    recommender.add_reviews(
        [
            Review(f"{item}-{n}", item, 4, text=text)
            for item, texts in SAID.items()
            for n, text in enumerate(texts)
        ]
    )
    publish(recommender.store, trained)


def found(recommender, query, *user, **asked):
    return [pick.item for pick in recommender.recommend(*user, query=query, **asked).items]


@pytest.fixture(scope="package")
def hotels(tmp_path_factory, trained):
    """Tests only read it."""
    with Recommender(tmp_path_factory.mktemp("search") / "shop.db") as recommender:
        stock_hotels(recommender, trained)
        yield recommender


@pytest.fixture
def live(location, trained):
    with Recommender(location, timeout=20) as recommender:
        stock_hotels(recommender, trained)
        yield recommender


@pytest.fixture
def local(tmp_path, trained):
    with Recommender(tmp_path / "shop.db") as recommender:
        stock_hotels(recommender, trained)
        yield recommender
