import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.ranking.approval import Standings
from rgnn.ranking.signals import (
    LINKED,
    MAX_LINKED,
    STRENGTHS,
    Interests,
    Ranker,
    attention,
    best,
    describe_items,
    fingerprint,
)
from rgnn.scale import Scale

RANKER = Ranker(np.array([1.0, 0.5, 2.0]), np.array([0.7, 0.2, 1.5, 3.0, 0.5, 2.0]))
STANDINGS = Standings(Scale(), mean=4, damping=2)


def described(reviews, means, faded, topics, standings=STANDINGS):
    return describe_items(standings, *map(np.array, (reviews, means, faded, topics)))


def links(strengths):
    return {
        LINKED: np.array(list(strengths), np.uint64),
        STRENGTHS: np.array(list(strengths.values()), np.float16),
    }


def test_a_fingerprint_never_changes_because_stores_keep_it():
    assert fingerprint("") == 0x2D06800538D394C2  # XXH3's own test vector


def test_a_score_is_the_weighted_sum_of_the_six_signals():
    items = described([10, 3], [5, 4], [4, 0], np.eye(2))
    learned = [links({70: 1.0, 99: 4.0}), links({70: 0.5}), None]
    topics, taste = np.array([[1.0, 0], [1, 0], [0, 1]]), np.array([0.4, 0])
    interests = Interests.of(np.array([1.0, 2, 1]), topics, learned, taste)

    scores = RANKER.scores(items, {70: 0, 71: 1}, interests)

    first = [np.log(3), np.log(7), (50 + 8) / 12 - 3, 0.75, 0.4, np.arcsinh((1 + 2 * 0.5) / 2)]
    second = [np.log(1.3), np.log(2.5), 4 - 3, 0.25, 0, 0]
    assert scores == pytest.approx(np.array([first, second]) @ RANKER.personal, abs=1e-5)
    general = np.array([first[:3], second[:3]]) @ RANKER.general
    assert RANKER.scores(items, {}, None) == pytest.approx(general, abs=1e-5)


def test_only_the_most_strongly_linked_items_count():
    learned = [links(dict.fromkeys(range(MAX_LINKED + 50), 1.0))]
    learned.append(links(dict.fromkeys(range(50, MAX_LINKED + 50), 0.5)))
    interests = Interests.of(np.ones(2), np.eye(2), learned, np.zeros(2))
    assert interests.linked.tolist() == list(range(50, MAX_LINKED + 50))


def test_likeness_ignores_approval_and_quality():
    items = described([1, 5000], [3, 5], [0, 0], np.ones((2, 1)))
    interests = Interests.of(np.ones(1), np.ones((1, 1)), [None], np.zeros(1))
    rare, famous = RANKER.likeness().scores(items, {}, interests)
    assert rare == famous > 0


def test_deleting_reviews_after_training_leaves_a_finite_trend():
    assert np.isfinite(described([1], [4], [40], np.eye(1))).all()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    scale=st.sampled_from([Scale(), Scale(0, 1), Scale(0.5, 5), Scale(-10, 10), Scale(0, 100)]),
    shares=st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0, 0.49)),
    reviews=st.sampled_from([0, 1, 5, 300, 40_000]),
    added=st.sampled_from([1, 3, 200]),
    faded=st.floats(-1, 1),
    damping=st.sampled_from([0.5, 7, 40]),
)
def test_poor_ratings_raise_no_signal_and_the_best_lower_none(
    scale, shares, reviews, added, faded, damping
):
    shop, own, poor = scale.low + np.array(shares) * (scale.high - scale.low)
    counts = np.array([reviews + added, reviews, reviews + added])
    means = (reviews * own + added * np.array([poor, 0, scale.high])) / np.maximum(counts, 1)
    signals = Standings(scale, shop, damping).signals(counts, means, faded * reviews)
    rises = np.diff(signals, axis=0)
    assert (rises >= -1e-5 * (scale.high - scale.low)).all()
    assert (rises[1, 0] > 0) and (rises[0, 0] > -1e-5)


def test_neither_words_nor_links_raise_a_disliked_item():
    items = described([1, 1, 1, 0], [2, 2, 4, 4], [0] * 4, [[1.0], [0], [1], [0]])
    interests = Interests.of(np.ones(1), np.ones((1, 1)), [links({70: 9.0})], np.ones(1))
    matching, unrelated, liked, unknown = RANKER.scores(items, {70: 0}, interests)
    assert matching == pytest.approx(unrelated)
    assert matching < unknown < liked - RANKER.personal[3]


def test_ratings_that_balance_are_no_dislike_in_single_precision():
    standings = Standings(Scale(0.1, 1.3), mean=1, damping=2)
    assert described([2], [float(np.float32(0.7))], [0], [[0]], standings)[0, 0] == 0


def test_better_ratings_draw_more_attention_and_poor_ones_still_some():
    low, middle, high = attention(np.array([0.0, 5, 10]), Scale(0, 10))
    assert 0 < low < middle < high


def test_one_view_weighs_as_much_as_a_long_history():
    view, *rated = attention(np.full(80, 5.0), Scale(), viewed=1)
    assert view == sum(rated)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 3000), st.integers(1, 40), st.floats(0, 1), st.integers(1, 500))
def test_best_agrees_with_a_full_sort(size, k, barred, levels):
    rng = np.random.default_rng(size)
    scores = rng.integers(levels, size=size).astype(np.float32)
    scores[rng.random(size) < barred] = -np.inf
    fingerprints = rng.permutation(size).astype(np.uint64)
    allowed = np.flatnonzero(np.isfinite(scores))
    expected = sorted(allowed, key=lambda row: (-scores[row], fingerprints[row]))[:k]
    assert best(scores, fingerprints, k).tolist() == expected
