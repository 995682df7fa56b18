import struct
from collections import defaultdict

import numpy as np
import pytest

from rgnn.arrays import pack_arrays, unpack_arrays
from rgnn.model.bundle import Bundle
from rgnn.model.config import TasteConfig
from rgnn.model.graph import build_graphs
from rgnn.model.profile import NOBODY, Concern, Praise, Profile, is_current, table
from rgnn.model.ratings import Histories
from rgnn.model.review_table import ReviewTable
from rgnn.model.runtime import Model, Window
from rgnn.model.shop_profiles import all_profiles
from rgnn.model.taste import tastes
from rgnn.review import SIDES, Review, newest_first, other
from tests.core.model.profiles import altered


@pytest.fixture(scope="module")
def model(trained):
    return Model(Bundle.from_bytes(trained.bundle.to_bytes()))


@pytest.fixture(scope="module")
def profiles(model, shop, trained):
    table = ReviewTable.of(newest_first(shop), model.analyser)
    return {(side, id_): p for side, id_, p in all_profiles(model, table, trained.learned)}


@pytest.fixture(scope="module")
def histories(shop):
    found = defaultdict(list)
    for review in newest_first(shop):
        for side in SIDES:
            found[side, review.owner(side)].append(review)
    return found


@pytest.mark.parametrize("side", SIDES)
def test_a_live_rebuild_gives_trainings_graph(model, shop, histories, side):
    config = model.config.graph.model_copy(update={"window": model.window})
    data = ReviewTable.of(newest_first(shop), model.analyser)
    windows = data.ratings.histories(side, model.window)
    graphs = build_graphs(data.corpus, data.ratings.values, windows, model.vocabulary, config)
    for k, id_ in list(enumerate(data.ratings.ids[side]))[::3]:
        window, trainings = model.encode(side, histories[side, id_]), graphs.take(np.array([k]))
        live = window.encoding.graphs
        assert np.array_equal(
            window.texts.corpus.keys[live.nodes["word"]], data.corpus.keys[trainings.nodes["word"]]
        )
        assert np.array_equal(window.encoding.words, data.corpus.spellings[trainings.nodes["form"]])
        assert np.array_equal(live.links, trainings.links)
        for field in set(live.nodes.dtype.names) - {"word", "form"}:
            assert np.array_equal(live.nodes[field], trainings.nodes[field])


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("together", [True, False])
def test_a_live_profile_equals_the_published_one(model, profiles, histories, side, together):
    owners = [owner for owner in histories if owner[0] == side][:: 1 if together else 5]
    windows = [
        Window(
            reviews, [profiles[other(side), r.owner(other(side))] for r in reviews], len(reviews)
        )
        for reviews in map(histories.get, owners)
    ]
    batches = [windows] if together else [[window] for window in windows]
    rebuilt = [profile for batch in batches for profile in model.rebuild(side, batch)]
    for owner, live in zip(owners, rebuilt, strict=True):
        published, reviews = profiles[owner], histories[owner]
        assert live.reviews == published.reviews == len(reviews)
        mean = np.mean([review.rating for review in reviews]) if side == "item" else None
        assert live.mean_rating == published.mean_rating == pytest.approx(mean)
        assert live.keywords[:5] == published.keywords[:5]
        if side == "item":
            assert live.praised == published.praised
            assert [*map(live.praisers, live.praised)] == [*map(published.praisers, live.praised)]
        else:
            np.testing.assert_allclose(live.concerns, published.concerns, atol=1e-4)
        assert live.offset == pytest.approx(published.offset, abs=1e-4)
        np.testing.assert_allclose(live.vector, published.vector, atol=1e-4)


def test_parts_sum_to_the_rating_also_at_the_scales_end(model, profiles, shop):
    user, item = profiles["user", shop[0].user], profiles["item", shop[0].item]
    for shown in (item, altered(item, offset=9.0), model.cold("item")):
        assert sum(model.parts(user, shown).values()) == pytest.approx(model.predict(user, shown))
    assert model.predict(user, altered(item, offset=9.0)) == 5


def test_each_part_is_what_its_name_says(model, profiles, shop):
    user, item = profiles["user", shop[0].user], profiles["item", shop[0].item]
    parts = model.parts(user, item)
    assert parts["mean"] == pytest.approx(np.mean([review.rating for review in shop]))
    assert (parts["user_bias"], parts["item_bias"]) == (user.bias, item.bias)
    assert parts["taste"] == pytest.approx(user.topic @ item.topic, abs=1e-6)
    another = model.parts(user, model.cold("item"))
    same = {name for name in parts if parts[name] == another[name]} - {"scale_limit"}
    assert same == {"mean", "constant", "user_bias", "user_profile"}


def test_a_cold_start_is_near_the_shops_mean_and_one_review_moves_it(model, shop):
    reviews = [[Review("ann", "new", rating)] for rating in (1, 5)]
    poor, good = model.rebuild("item", [Window(own, [None], 1) for own in reviews])
    low, cold, high = model.predict_many([model.cold("user")] * 3, [poor, model.cold("item"), good])
    assert cold == pytest.approx(np.mean([review.rating for review in shop]), abs=0.15)
    assert low + 0.1 < cold < high


def test_a_word_that_training_never_saw_can_be_the_best_keyword(model):
    texts = [
        "The Zorblax broke",
        "Zorblax is flimsy",
        "My zorblax leaks",
        "Poor Zorblax",
        "zorblax!",
    ]
    reviews = [Review(f"u{k}", "new", 1, text=text) for k, text in enumerate(texts)]
    [profile] = model.rebuild("item", [Window(reviews, [None] * 5, 5)])
    assert profile.keywords[0] == "zorblax"


def test_a_word_that_reviewers_negate_is_no_keyword_on_its_own(model):
    reviews = [Review(f"u{k}", "new", 1, text="The lid is not durable") for k in range(3)]
    assert model.rebuild("item", [Window(reviews, [None] * 3, 3)])[0].keywords == ("lid",)


@pytest.mark.parametrize("keywords", [(), ("lid", "niño")])
@pytest.mark.parametrize("mean", [None, 0, 4.25])
def test_a_profile_reads_the_same_alone_and_in_a_table(keywords, mean):
    vector = np.array([1.5, -2, 0])  # its last bytes are zeros, which NumPy's strings drop
    profile = Profile.of(7, 0.25, -0.5, 2, vector, 2, keywords, mean)
    assert (profile.keywords, profile.mean_rating) == (keywords, mean)
    row = table([altered(profile, reviews=1), profile])[1]
    assert row["reliability"] == 2
    expected = {"reviews": 7, "bias": 0.25, "offset": -0.5, "vector": vector, "topic": [-2, 0]}
    for name, value in expected.items():
        assert np.array_equal(getattr(profile, name), value)
        assert np.array_equal(row[name], value)


@pytest.mark.parametrize("keywords", [(), ("lid", "niño")])
def test_a_profile_carries_aspects_and_who_to_quote(keywords):
    numbers = 7, 0.25, -0.5, 2, np.ones(3), 2
    praised = [Praise(255, 3, 1, 1, 0), Praise(7, 65_535, 0, 1, NOBODY)]
    item = Profile.of(*numbers, keywords, 4.25, praised, ["zoë@example.com", "a b"])
    assert item.praised == praised
    assert list(map(item.praisers, praised)) == [["a b", "zoë@example.com"], ["a b"]]
    assert (item.keywords, item.mean_rating, is_current(item)) == (keywords, 4.25, True)
    concerns = [Concern(255, 2, -1.5)]
    assert Profile.of(*numbers, keywords, None, concerns).concerns == concerns
    assert Profile.of(*numbers, keywords, 4.25).praised == []


def test_a_profile_of_format_1_reads_as_it_did():
    vector = np.array([1, 2, np.frombuffer(b"\0\0\xff\x3f", "<f4")[0]], "<f4")  # holds the mark
    stored = Profile(struct.pack("<IfffHH", 7, 0.25, -0.5, 2, 3, 2) + vector.tobytes() + b"lid")
    assert (stored.reviews, stored.offset, stored.keywords) == (7, -0.5, ("lid",))
    assert (stored.mean_rating, stored.praised) == (None, [])
    assert np.array_equal(stored.vector, vector)


def test_learned_arrays_survive_the_store():
    arrays = {"one": np.array(1.5), "none": np.empty((0, 3)), "keys": np.arange(3, dtype=np.uint64)}
    for name, array in unpack_arrays(pack_arrays(arrays)).items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)


@pytest.mark.parametrize("reviews", [2, 9])
def test_taste_is_the_weighted_ridge_regression(reviews):
    rng = np.random.default_rng(0)
    x, y, weights = (
        rng.normal(size=(reviews, 4)),
        rng.normal(size=reviews),
        0.9 ** np.arange(reviews),
    )
    expected = np.linalg.inv(x.T * weights @ x + 2 * np.eye(4)) @ (x.T * weights @ y)
    config = TasteConfig(damping=2, decay=0.9)
    found = tastes(Histories.in_turn([reviews]), np.arange(reviews), x, y, config)
    np.testing.assert_allclose(found[0], expected, rtol=1e-5)
