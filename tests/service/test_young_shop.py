"""A shop with a catalogue or orders, and too few reviews to fit ratings to."""

import io

import pytest

from rgnn.event import Event
from rgnn.files import ReadOptions, to_json_line
from rgnn.item import Item
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_cli.sample.shop import kind_of
from rgnn_service.models.publishing import publish
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.recommender import Recommender
from rgnn_training.train import train
from tests.production.processes import successor
from tests.service.http.servers import fill, in_process


@pytest.fixture(scope="module")
def orders(shop_events):
    return [event for event in shop_events if event.user.startswith("buyer")]


@pytest.fixture(scope="module")
def plain(shop_items, orders):
    return train([], Scale(), items=shop_items, events=orders)


@pytest.fixture
def young(tmp_path, shop_items, orders, plain):
    store = fill(tmp_path / "young.db", [], plain, shop_items, orders)
    with Recommender(store, timeout=30) as recommender:
        yield recommender


def listed(ranking):
    return [pick.item for pick in ranking.items]


def test_the_manifest_counts_what_there_is_and_claims_no_validation(young, shop_items, orders):
    manifest = young.status().model
    assert (manifest.reviews, manifest.validation, manifest.advice) == (0, None, None)
    assert (manifest.catalogue, manifest.events) == (len(shop_items), len(orders))
    assert young.known_scale is None


def test_buyers_are_found_by_their_ids_on_request(young):
    young.add_review(Review("buyer-002", "kettle-01", 5))
    assert young.search("user", "buyer") == ["buyer-002"]
    assert young.search("user", "buyer", 2, events=True) == ["buyer-001", "buyer-002"]


def test_orders_alone_teach_what_goes_together(young):
    assert "filters-01" in listed(young.bought_with("coffeemaker-01", k=3))
    assert young.recommend("buyer-001").personal


@pytest.mark.parametrize("has", ["items", "events", "items reviews"])
def test_every_route_answers(tmp_path, shop, shop_items, orders, has):
    records = {"reviews": shop[:9], "items": shop_items, "events": orders[:300]}
    records = {kind: own if kind in has else [] for kind, own in records.items()}
    store = fill(tmp_path / "shop.db", trained=train(scale=Scale(), **records), **records)
    user, item = {"user": orders[0].user}, {"item": shop[0].item}
    asked = {
        "/readyz /status /metrics /insights /blocks": {},
        "/recommend /graph /reviews /users": user,
        "/similar /bought-with /items /graph /reviews": item,
        "/explain": user | item,
    }
    with in_process(store) as api:
        for routes, query in asked.items():
            for route in routes.split():
                answer = api.get(route, params=query)
                assert answer.status_code == 200, (route, answer.text)
        picks = api.post("/recommend", json=user).json()["items"]
        assert len(picks) == 10
        assert all(3 < pick["rating"] < 5 and pick["reason"]["text"] for pick in picks)
        assert "validation_mse" not in api.get("/metrics").text


def test_a_catalogue_alone_gives_similar_items_filters_and_search(tmp_path, shop_items):
    store = fill(tmp_path / "shop.db", [], train([], Scale(), items=shop_items), shop_items)
    with Recommender(store, timeout=30) as recommender:
        assert set(map(kind_of, listed(recommender.similar("toaster-02", k=3)))) == {"toaster"}
        supplies = recommender.recommend(filter={"category": "Supplies"})
        assert set(listed(supplies)) == {"beans-01", "descaler-01", "filters-01"}
        assert listed(recommender.recommend(query="limescale")) == ["descaler-01"]


@pytest.mark.parametrize(
    "records",
    [
        {"items": [Item("mug", price=3)]},
        {"events": [Event("ann", "mug", "view")]},
        {"events": [Event("ann", "mug", "purchase")]},
    ],
)
def test_one_record_is_enough(tmp_path, records):
    store = fill(tmp_path / "shop.db", [], train([], Scale(), **records), **records)
    with Recommender(store, timeout=30) as recommender:
        assert listed(recommender.recommend("bob")) == ["mug"]


def test_the_language_is_the_catalogues():
    text = "Esta cafetera prepara un café muy bueno en pocos minutos, y se limpia con facilidad."
    items = [Item(f"cafetera-{n}", description=text) for n in range(3)]
    assert train([], Scale(), items=items).bundle.manifest.config.languages == ("es",)


def test_a_first_review_moves_the_damped_biases_at_once(young):
    assert young.predict("ann", "kettle-01").rating == 4
    young.add_review(Review("bob", "kettle-01", 1, text="The lid cracked."))
    explained = young.explain("ann", "kettle-01")
    assert explained.rating == pytest.approx(4 + (1 - 4) / (1 + 5))
    assert {name for name, part in explained.parts.items() if part} == {"mean", "item_bias"}
    assert {keyword.word for keyword in explained.item_keywords} == {"lid", "cracked"}


def test_the_model_follows_the_scale_that_the_first_reviews_settle(young):
    before = listed(young.bought_with("coffeemaker-01", k=3))
    file = io.BytesIO(to_json_line(Review("bob", "kettle-01", 100)))
    young.import_reviews(file, ReadOptions(scale=Scale(0, 100)))
    assert young.predict("ann", "toaster-01").rating == 75
    assert young.predict("ann", "kettle-01").rating == pytest.approx(75 + 25 / 7)  # Bob shares it.
    assert listed(young.bought_with("coffeemaker-01", k=3)) == before


def test_a_fitted_model_replaces_it(young, trained):
    publish(young.store, trained)
    assert young.status().model.validation


def test_what_was_learned_of_a_bought_item_erased_during_training_is_left_out(young, plain):
    snapshot = Snapshot.of(young.store)
    young.delete_item("filters-01")
    young.update_item("filters-01", title="Another product")
    publish(young.store, successor(plain), snapshot=snapshot)
    owners = [("item", "filters-01"), ("item", "beans-01")]
    erased, kept = young.profiles.learned(young.model(), owners)
    assert erased is None
    assert kept
