from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rgnn.event import Event
from rgnn.ranking.approval import Standings
from rgnn.ranking.history import GLANCES, HISTORY, History, Relation
from rgnn.ranking.items import Described, Evidence, describe_items
from rgnn.ranking.learned import AUDIENCE, LINKED, PAST_RECORD, STRENGTHS, TOPICS
from rgnn.ranking.signals import MAX_LINKED, Interests, Ranker, best, fingerprint
from rgnn.review import Review
from rgnn.scale import Scale

WEIGHTS = np.array([0.7, 0.2, 1.5, 3.0, 0.5, 1.2, 2.0, 0.6, -0.4])
RANKER = Ranker(np.array([1.0, 0.5, 2.0]), WEIGHTS, np.array(1.0))
STANDINGS = Standings(Scale(), mean=4, damping=2)
START = datetime(2024, 1, 1, tzinfo=UTC)


def wide(rows, size=TOPICS):
    rows = np.array(rows, np.float32)
    return np.pad(rows, [(0, 0), (0, size - rows.shape[1])])


def described(reviews, means, topics, buyers=0, promise=0, shelves=0, standings=STANDINGS, **past):
    size = len(reviews)
    records = np.zeros(size, PAST_RECORD)
    for name, values in past.items():
        records[name] = values
    records["outlook"]["demand"] = promise
    shelves = np.broadcast_to(shelves, (size, 2)).astype(np.uint32)
    counts = map(np.array, (reviews, means, buyers))
    return describe_items(standings, Evidence(*counts, wide(topics), records, shelves))


def links(strengths):
    return {
        LINKED: np.array(list(strengths), np.uint64),
        STRENGTHS: np.array(list(strengths.values()), np.float16),
    }


def scores(items, interests):
    """Items have the fingerprints 70, 71 and so on. Both ways to score them must agree."""
    products = np.arange(70, 70 + len(items.signals), dtype=np.uint64)
    found = RANKER.scores(items, lambda wanted: np.nonzero(products[:, None] == wanted), interests)
    assert found == pytest.approx(RANKER.parts(items, products, interests).sum(axis=1), abs=1e-5)
    return found


def history(*steps, given=()):
    """Steps are (item, an event's type or a rating), oldest first."""
    records = [
        Event("ann", item, what, START + timedelta(days=k))
        if isinstance(what, str)
        else Review("ann", item, what, time=START + timedelta(days=k))
        for k, (item, what) in enumerate(steps)
    ]
    reviews, events = ([r for r in records if isinstance(r, kind)] for kind in (Review, Event))
    return History.of(given, reviews, events)


def test_a_fingerprint_never_changes_because_stores_keep_it():
    assert fingerprint("") == 0x2D06800538D394C2  # XXH3's own test vector


def test_a_score_is_the_weighted_sum_of_the_nine_signals():
    audience = wide([[1, 0], [0, 1]], AUDIENCE)
    known = {"choosers": 9, "audience": audience, "shelves": [[5, 8], [6, 8]]}
    items = described([10, 3], [5, 4], np.eye(2), [0, 20], faded_approval=[4, 0], **known)
    learned = [links({70: 1.0, 99: 4.0}), links({70: 0.5}), None]
    interests = Interests.of(
        np.array([1.0, 2, 1]), items.take([0, 0, 1]), learned, wide([[0.4]])[0]
    )

    votes = 1.5 + 20 * (1.5 + 6) / 13
    first = [np.log(3), np.log(7), (50 + 8) / 12 - 3, 3 / 5, 0.4, 0.75**2 * 3 / 5]
    first += [np.arcsinh((1 + 2 * 0.5) / 2), np.log(4), np.log(5)]
    second = [np.log1p(votes / 5), np.log1p(votes), 4 - 3, 1 / 5, 0, 0.75**2 / 5]
    second += [0, np.log(2), np.log(5)]
    assert scores(items, interests) == pytest.approx(np.array([first, second]) @ WEIGHTS, abs=1e-5)
    general = np.array([first[:3], second[:3]]) @ RANKER.general
    assert scores(items, None) == pytest.approx(general, abs=1e-5)


def test_only_the_most_strongly_linked_items_count():
    learned = [links(dict.fromkeys(range(MAX_LINKED + 50), 1.0))]
    learned.append(links(dict.fromkeys(range(50, MAX_LINKED + 50), 0.5)))
    own = described([1, 1], [5, 5], np.eye(2))
    interests = Interests.of(np.ones(2), own, learned, np.zeros(TOPICS))
    assert interests.linked.tolist() == list(range(50, MAX_LINKED + 50))


def test_deleting_reviews_and_purchases_after_training_leaves_a_finite_trend():
    items = described([1], [4], [[1]], faded_approval=40, faded_demand=90, other_demand=-50)
    assert np.isfinite(items.signals).all()
    assert not items.disliked[0]


def test_one_poor_review_does_not_bury_a_best_seller_but_many_do():
    items = described([1, 1, 20], [1, 1, 1.5], np.eye(3), buyers=[0, 100, 100])
    assert items.disliked.tolist() == [True, False, True]


def test_a_promising_entry_lifts_a_new_item_and_not_one_that_reviewers_dislike():
    plain, promising = (described([0, 1], [4, 2], np.eye(2), promise=p).signals for p in (0, 500))
    assert (promising[0, :2] > plain[0, :2]).all()
    assert promising[1] == pytest.approx(plain[1])


@pytest.mark.parametrize(
    ("cosine", "categories", "expected"),
    [
        (0.7, (0, 0), True),
        (0.4, (0, 0), False),
        (0.4, (1, 1), True),
        (0.1, (1, 1), False),
        (0.7, (1, 2), False),
        (0.7, (1, 0), True),
        (0, (1, 1), True),
        (0, (0, 0), False),
    ],
)
def test_substitutes_go_by_words_and_category(cosine, categories, expected):
    one, other = (
        Described(None, np.array([[x]], float), np.array([[0, category]]))
        for x, category in zip((1, cosine), categories, strict=True)
    )
    assert one.substitutes(other)[0, 0] == other.substitutes(one)[0, 0] == expected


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
    signals = Standings(scale, shop, damping).signals(counts, means, faded * reviews, 0, 0)
    rises = np.diff(signals, axis=0)
    assert (rises >= -1e-5 * (scale.high - scale.low)).all()
    assert (rises[1, 0] > 0) and (rises[0, 0] > -1e-5)


def test_neither_words_nor_links_raise_a_disliked_item():
    items = described([1, 1, 1, 0], [2, 2, 4, 4], [[1.0], [0], [1], [0]])
    interests = Interests.of(np.ones(1), items.take([2]), [links({70: 9.0})], np.ones(TOPICS))
    matching, unrelated, liked, unknown = scores(items, interests)
    assert matching == pytest.approx(unrelated)
    assert matching < unknown < liked - WEIGHTS[3] / 2


def test_ratings_that_balance_are_no_dislike_in_single_precision():
    standings = Standings(Scale(0.1, 1.3), mean=1, damping=2)
    items = described([2], [float(np.float32(0.7))], [[0]], standings=standings)
    assert items.signals[0, 0] == 0


def test_better_ratings_and_firmer_acts_draw_more_attention_and_poor_ones_still_some():
    steps = [("a", "view"), ("b", "cart"), ("c", 1), ("d", 3), ("e", "purchase"), ("f", 5)]
    ids, found = history(*steps)
    weights = dict(zip(ids, found.attention(Scale()), strict=True))
    assert 0 < weights["a"] < weights["b"] < weights["e"] < weights["f"]
    assert 0 < weights["c"] < weights["d"] < weights["f"]


@pytest.mark.parametrize("stored", [False, True])
def test_one_view_weighs_as_much_as_a_long_history(stored):
    steps = [(str(k), 5) for k in range(80)] + [("seen", "view")] * stored
    ids, found = history(*steps, given=[] if stored else ["seen"])
    view, *rated = found.attention(Scale())
    assert (ids[0], view) == ("seen", pytest.approx(sum(rated)))


def test_a_history_has_each_item_once_by_what_counts_most_and_when_it_was_chosen():
    steps = [
        ("a", "purchase"),
        ("b", "view"),
        ("b", "cart"),
        ("a", "view"),
        ("b", "view"),
        ("a", 2),
    ]
    ids, found = history(*steps)
    assert ids == ["b", "a"]
    assert found.relations.tolist() == [Relation.CART, Relation.REVIEW]


def test_views_do_not_crowd_purchases_out_of_a_history():
    steps = [(f"{kind} {k}", kind) for kind in ("purchase", "view") for k in range(HISTORY + 50)]
    ids, found = history(*steps)
    assert (found.owned.sum(), len(ids)) == (HISTORY, HISTORY + GLANCES)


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
