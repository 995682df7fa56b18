"""What a model learns from the catalogue, in a shop where one brand is plainly the best."""

from dataclasses import replace

import numpy as np
import pytest

from rgnn.item import Item
from rgnn.model.entry_terms import EntryTerms
from rgnn.model.runtime import Window
from rgnn.review import Review, newest_first, other
from rgnn.scale import Scale
from rgnn_service.explain.effects import Effects
from rgnn_service.explain.mentions import Mentions
from rgnn_training.evaluation.replay import Replay
from rgnn_training.settings import Settings
from rgnn_training.train import train

BRANDS = {"Fine": 0.7, "Fair": 0.0, "Poor": -0.7}
WORDS = {"Tea": "fragrant leaves brew", "Coffee": "bitter beans roast"}


def entry(item, brand, category):
    return Item(item, brand=brand, categories=(f"Drinks > {category}",), attributes={"sku": item})


@pytest.fixture(scope="module")
def drinks():
    """Even users prefer tea, and odd ones coffee. No entry has a word that reviewers use."""
    rng, reviews = np.random.default_rng(0), []
    made = {f"sku-{k}": ([*BRANDS][k % 3], [*WORDS][k % 2]) for k in range(60)}
    for user in range(300):
        for item in rng.choice([*made], 12, replace=False).tolist():
            brand, category = made[item]
            taste = 0.5 if category == [*WORDS][user % 2] else -0.5
            rating = np.clip(3 + BRANDS[brand] + taste + rng.normal(0, 0.4), 1, 5)
            reviews.append(Review(f"user-{user}", item, rating, text=WORDS[category], lang="en"))
    entries = [entry(item, *kind) for item, kind in made.items()]
    trained = train(reviews, Scale(), Settings(steps=8), items=entries)
    return Replay(trained, reviews, items=entries), reviews, entries


def new(replay, *kind):
    return replay.model.rebuild("item", [Window([], [], 0, entry=entry("new", *kind))])[0]


def test_a_new_item_is_rated_like_those_of_its_brand(drinks):
    replay, _, _ = drinks
    stranger = replay.model.cold("user")
    found = [replay.model.predict(stranger, new(replay, brand, "Tea")) for brand in BRANDS]
    assert found == pytest.approx([3.7, 3, 2.3], abs=0.35)


def test_a_new_item_has_the_topic_and_the_fans_of_its_category(drinks):
    replay, _, _ = drinks
    tea, coffee = (new(replay, "Fair", category) for category in WORDS)
    items, users = replay.profiles["item"], replay.profiles["user"]
    assert tea.topic @ items["sku-0"].topic > 0.5 > -0.5 > tea.topic @ items["sku-1"].topic
    for k in range(10):
        user = users[f"user-{k}"]
        lead = replay.model.predict(user, tea) - replay.model.predict(user, coffee)
        assert lead * (-1) ** k > 0.3


@pytest.mark.parametrize(("side", "id_"), [("item", "sku-7"), ("user", "user-7")])
def test_a_live_profile_equals_the_published_one(drinks, side, id_):
    replay, reviews, entries = drinks
    own = newest_first(review for review in reviews if review.owner(side) == id_)
    neighbours = [replay.profile(other(side), review) for review in own]
    window = Window(own, neighbours, len(own), entry=entries[7] if side == "item" else None)
    [live], published = replay.model.rebuild(side, [window]), replay.profiles[side][id_]
    assert live.offset == pytest.approx(published.offset, abs=1e-4)
    np.testing.assert_allclose(live.vector, published.vector, atol=1e-4)


def test_the_regulars_teach_that_tastes_vary_most_between_the_categories(drinks):
    replay, _, _ = drinks
    root, items = replay.model.basis.root, replay.profiles["item"]

    def stretch(first, second):
        way = (items[first].vector - items[second].vector)[-len(root) :]
        return np.linalg.norm(way @ root) / np.linalg.norm(way)

    assert stretch("sku-0", "sku-3") > 1.5 * stretch("sku-0", "sku-2")


def test_the_effect_of_an_items_words_leaves_what_its_entry_says(drinks):
    replay, reviews, entries = drinks
    model, user = replay.model, replay.profiles["user"]["user-0"]
    own = [replace(review, text=WORDS["Coffee"]) for review in reviews[:12]]
    worded, silent = (
        model.rebuild("item", [Window(each, [None] * 12, 12, entry=entries[0])])[0]
        for each in (own, [replace(review, text="") for review in own])
    )
    effects = Effects.of(Mentions(model, model.encode("item", own, entry=entries[0])), [])
    expected = model.parts(user, worded)["taste"] - model.parts(user, silent)["taste"]
    assert expected < -0.1
    assert effects.on(user, worded)[-1] == pytest.approx(expected, abs=0.03)


def test_the_bundle_keeps_no_term_that_names_one_item(drinks):
    replay, _, entries = drinks
    serials = [Item(each.item, attributes=each.attributes) for each in entries]
    keys = EntryTerms.of(serials, replay.model.analyser).keys
    assert len(keys) == len(entries)
    assert not np.isin(keys, replay.model.bundle.arrays["describer.keys"]).any()


def test_close_numbers_share_terms_and_the_case_of_a_label_does_not_matter(drinks):
    def keys(**fields):
        terms = EntryTerms.of([replace(Item("any"), **fields)], drinks[0].model.analyser)
        return set(terms.keys.tolist())

    five, near, far, below = (keys(attributes={"abv": x}) for x in (5, 5.2, 500, -5))
    assert five == near
    assert not five & (far | below)
    assert keys(brand=" ACME", categories=["A>B"]) == keys(brand="Acme", categories=["a > b"])
