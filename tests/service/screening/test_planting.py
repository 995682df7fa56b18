"""One reviewer writes names and abuse on many items. No answer for shoppers repeats them."""

from dataclasses import replace

import pytest

from benchmarks.screening import PLANTED, PLANTS, planted_reviews, shown_to_shoppers
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.screening import Screen
from rgnn_training.opinions.learning import learn_opinions
from tests.service.recommender.models import variant


@pytest.fixture(scope="module")
def items(shop):
    return sorted({review.item for review in shop})[: len(PLANTS)]


@pytest.fixture(scope="module")
def users(shop):
    return ["vandal", shop[0].user]


@pytest.fixture
def live(tmp_path, shop, trained, items):
    with Recommender(tmp_path / "shop.db") as recommender:
        recommender.add_reviews([review for review in shop if review.item in items])
        publish(recommender.store, trained)
        yield recommender


def everything_shown(live, items, users):
    return "".join(shown_to_shoppers(live, item, users) for item in items)


def test_planted_words_are_not_shown_before_a_training_or_after(
    live, trained, items, users, monkeypatch
):
    planted = list(planted_reviews(live, items))
    # On an item of its own, nothing competes with the planted review.
    planted += [replace(review, item=f"new-{n}") for n, review in enumerate(planted)]
    live.add_reviews(planted)
    items = [review.item for review in planted]
    assert PLANTED.findall(everything_shown(live, items, users)) == []

    # Only the opinions are learned again, since fitting the network takes long.
    model = live.model()
    reader = learn_opinions(PartitionedReviews.of(list(live.export()), model.analyser), model.scale)
    later = variant(trained, "later")
    later.bundle.arrays.update(reader.to_arrays())
    publish(live.store, later)
    assert PLANTED.findall(everything_shown(live, items, users)) == []

    monkeypatch.setattr(Screen, "allows_quote", lambda *_: True)
    live.block_word("anything")  # It outdates the remembered answers.
    assert PLANTED.search(shown_to_shoppers(live, "new-0", users))


def test_a_blocked_word_leaves_every_answer_at_once_and_comes_back(live, items, users):
    word = live.rank(items[:1], users[1]).items[0].because[0]
    before = everything_shown(live, items[:1], users)
    live.block_word(word)
    assert word in before
    assert word not in everything_shown(live, items[:1], users).lower()
    live.unblock_word(word)
    assert everything_shown(live, items[:1], users) == before


def test_a_blocked_review_is_not_quoted_and_still_counts(live, items, users):
    item, aspect = items[0], live.item(items[0]).praise[0].aspect
    text = f"The {aspect} is excellent, as good as a banquet."
    live.add_reviews([Review("ann", each, 5, text=text, lang="en") for each in (item, "new")])
    before = live.item(item)
    assert all("banquet" in shown_to_shoppers(live, each, users) for each in (item, "new"))
    for each in (item, "new"):
        live.block_review("ann", each)
    assert "banquet" not in everything_shown(live, [item, "new"], [*users, "ann"])
    after = live.item(item)
    assert (after.reviews, after.rating) == (before.reviews, before.rating)
    assert [a.praise.reviews for a in after.aspects] == [a.praise.reviews for a in before.aspects]
