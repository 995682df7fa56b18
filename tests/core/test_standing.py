"""Which reviews lose credence, in invented shops of several shapes."""

from datetime import UTC, datetime, timedelta
from random import Random

import numpy as np
import pytest
from scipy.stats import betabinom

from rgnn.model.profile import Concern, Doubt, Praise, Profile, is_current
from rgnn.model.ratings import Ratings
from rgnn.ranking.standing import Evidence, NewcomerNorms, _chance, credited
from rgnn.review import Review, newest_first
from rgnn.scale import Scale

TODAY = datetime(2026, 1, 1, tzinfo=UTC)
WINDOW = 300


def ago(days):
    return None if days is None else TODAY - timedelta(days)


def invented(one_timers=0.2, items=100, each=20):
    """This share of the reviews is by people who wrote no other; the rest by 200 regulars."""
    random = Random(0)
    return [
        Review(
            f"once-{item}-{regular}" if random.random() < one_timers else f"regular-{regular}",
            f"item-{item}",
            random.choice([1, 3, 4, 5, 5, 5]),
            time=ago(random.uniform(30, 1_000)),
        )
        for item in range(items)
        for regular in random.sample(range(max(200, each)), each)
    ]


def burst(days, rating=5, item="item-0", name="fake"):
    return [Review(f"{name}-{k}", item, rating, time=ago(day)) for k, day in enumerate(days)]


def evidence_of(reviews, purchases=()):
    ratings = Ratings.of(reviews)
    written = np.array([review.written for review in reviews], np.int64)
    return Evidence.of(ratings, written, {user for user, _ in purchases})


def lost(reviews, purchases=()):
    """The credence of each review that has less than 1, by norms that are fitted to them all."""
    reviews = newest_first(reviews)
    evidence = evidence_of(reviews, purchases)
    credences = NewcomerNorms.fit(evidence, Scale(), WINDOW).credences(evidence)
    return {review: own for review, own in zip(reviews, credences, strict=True) if own < 1}


def pairs(reviews):
    return [(review.user, review.item) for review in reviews]


@pytest.mark.parametrize("one_timers", [0, 0.2, 0.7, 1])
def test_an_honest_shop_loses_nothing_however_many_review_once(one_timers):
    assert not lost(invented(one_timers))


@pytest.mark.parametrize("size", [0, 1, 9])
def test_a_tiny_shop_loses_nothing(size):
    assert not lost(burst([0] * size))


def test_a_shop_that_had_no_reviews_believes_its_first_ones():
    norms = NewcomerNorms.fit(evidence_of([]), Scale(), WINDOW)
    assert (norms.credences(evidence_of(burst([0] * 500))) == 1).all()


@pytest.mark.parametrize("rating", [1, 3, 5])
@pytest.mark.parametrize(
    "days",
    [[0] * 50, [None] * 50, [2_000] * 50, np.linspace(0, 25, 50), [0] * 500],
    ids=["today", "undated", "backdated", "spread", "five hundred"],
)
def test_a_burst_counts_as_one_review_and_other_newcomers_keep_their_credence(days, rating):
    fakes = burst(days, rating)
    found = lost(invented() + fakes)
    assert set(found) == set(fakes)
    assert sum(found.values()) == pytest.approx(1)


def test_bursts_far_apart_are_all_found():
    fakes = burst([0] * 70 + [1_500] * 20 + [3_000] * 12)
    assert set(lost(invented() + fakes)) == set(fakes)


@pytest.mark.parametrize("cover", [3, 8])
def test_reviews_of_other_items_in_the_same_weeks_are_no_cover(cover):
    random, fakes = Random(1), burst([0] * 50)
    others = [
        Review(fake.user, f"item-{item}", 5, time=ago(random.uniform(0, 40)))
        for fake in fakes
        for item in random.sample(range(1, 100), cover)
    ]
    assert set(fakes) <= set(lost(invented() + fakes + others))


def test_regulars_and_buyers_are_believed():
    shop, buyers = invented(), burst([0] * 50)
    assert not lost(shop + burst([0] * 50, item="hit", name="regular"))
    assert not lost(shop + buyers, pairs(buyers))
    assert set(lost(shop + buyers, pairs(buyers[:10]))) == set(buyers[10:])


def test_where_everybody_reviews_once_only_purchases_tell_a_burst():
    shop, fakes = invented(one_timers=1), burst([0] * 50)
    assert not lost(shop + fakes)
    assert set(lost(shop + fakes, pairs(shop))) == set(fakes)


def test_items_older_than_the_shops_orders_are_not_doubted():
    shop = invented(one_timers=1, each=60)
    assert not lost(shop, pairs(review for review in shop if review.item < "item-8"))


def test_a_long_past_does_not_hide_a_burst():
    past = burst(np.linspace(30, 1_000, 3_000), name="past")
    evidence = evidence_of(burst([0] * 150) + past, pairs(past[k] for k in range(3_000) if k % 5))
    norms = NewcomerNorms.fit(evidence_of(invented()), Scale(), WINDOW)
    assert np.flatnonzero(norms.credences(evidence) < 1).tolist() == list(range(150))


def test_bursts_on_several_items_do_not_make_bursts_usual():
    fakes = [r for item in range(25) for r in burst([0] * 60, 5, f"item-{item}", f"ring-{item}")]
    assert set(lost(invented() + fakes)) == set(fakes)


@pytest.mark.parametrize(("new", "others"), [(0, 5), (8, 0), (50, 7), (900, 2_100)])
def test_the_chance_is_the_beta_binomial_tail(new, others):
    expected = betabinom.sf(new - 1, new + others, 9.5, 30)
    assert _chance(new, others, 9.5, 30) == pytest.approx(expected, rel=1e-4, abs=1e-12)


@pytest.mark.parametrize("keywords", [(), ("lid", "zoë")])
def test_standing_leaves_the_rest_of_a_profile_as_it_was(keywords):
    numbers = 60, 0.5, 0.75, 1, np.arange(4), 2, keywords
    praised, concerns = [Praise(3, 9, 1, 0, 1)], [Concern(3, 2, 0.5)]
    plain = Profile.of(*numbers, 4.5, praised, ["ann", "bo"])
    cold = Profile.of(0, 0, 0.25, 1, np.full(4, 9), 2, ())
    item = plain.with_doubt(Doubt(1, 1), 0, cold).with_doubt(Doubt(50, 5), -0.25, cold)
    assert item.vector.tolist() == [9, 9, 2, 3]
    assert (item.doubt, item.bias, item.offset) == ((50, 5), -0.25, 0)
    assert (item.reviews, item.mean_rating, item.keywords) == (60, 4.5, keywords)
    assert (item.praised, item.praisers(praised[0])) == (praised, ["ann", "bo"])
    for own in ([], concerns):
        user = Profile.of(*numbers, None, own).with_tenure(400)
        assert (user.tenure, user.keywords, user.concerns) == (400, keywords, own)
        assert is_current(user)

    assert plain.doubt is None
    counts, means = credited([plain, item], np.array([4.5, 4.5]), Scale())
    assert (counts.tolist(), means.tolist()) == ([60, 10], [4.5, 2])
