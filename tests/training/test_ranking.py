from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from rgnn.model.ratings import Ratings
from rgnn.ranking.approval import Standings
from rgnn.ranking.signals import (
    FADED,
    FANS,
    LINKED,
    PERSONAL_WEIGHTS,
    SIGNALS,
    STRENGTHS,
    Interests,
    fingerprint,
)
from rgnn.review import Review, newest_first
from rgnn.scale import Scale
from rgnn_training.ranking import Traits, fit_ranking, links, measuring
from rgnn_training.ranking.choices import Offer, likeliest_weights

START = datetime(2024, 1, 1, tzinfo=UTC)


def fit(rows, validation="random", topics=None, dated=True, spy=None):
    """Rows are (user, item, rating), oldest first."""
    reviews = newest_first(
        Review(str(user), str(item), rating, time=START + timedelta(hours=k) if dated else None)
        for k, (user, item, rating) in enumerate(rows)
    )
    ratings = Ratings.of(reviews)
    users, items = ratings.ids["user"], ratings.ids["item"]
    vectors = np.array([topics(item) if topics else [0.0, 0.0] for item in items])

    def traits(known):
        if spy is not None:
            spy.append(known)
        return Traits(vectors, np.zeros((len(users), 2)))

    written = np.array([review.written for review in reviews])
    standings = Standings(Scale(), mean=4, damping=5)
    arrays, learned = fit_ranking(ratings, written, traits, standings, validation, seed=0)
    return dict(zip(SIGNALS, arrays[PERSONAL_WEIGHTS], strict=True)), learned


def two_aisles(loyal):
    """Users who keep to the even or the odd items, or who take any."""
    rng = np.random.default_rng(0)
    rows = [
        (user, item, 5)
        for user in range(150)
        for item in rng.choice(np.arange(user % 2, 60, 2) if loyal else 60, 6, replace=False)
    ]
    return [rows[k] for k in rng.permutation(len(rows))]


def aisle(item):
    return np.eye(2)[int(item) % 2]


def test_items_link_to_those_that_share_their_reviewers_and_not_to_themselves():
    _, learned = fit(two_aisles(loyal=True))
    aisle_mates = {fingerprint(str(item)) for item in range(2, 60, 2)}
    assert len(learned["0"][LINKED]) > 10
    assert set(learned["0"][LINKED].tolist()) <= aisle_mates


def test_links_follow_their_formula_in_any_size_of_block_and_keep_the_strongest(monkeypatch):
    monkeypatch.setattr(links, "_PAIRS_AT_ONCE", 50)
    monkeypatch.setattr(links, "MAX_LINKS", 4)
    rng = np.random.default_rng(1)
    seen = rng.random((80, 25)) < rng.uniform(0.15, 0.5, (80, 1))
    _, learned = fit([(user, item, 4) for user, item in np.argwhere(seen)])

    together = seen.T @ (seen / np.sqrt(np.maximum(seen.sum(1, keepdims=True), 1)))
    np.fill_diagonal(together, 0)
    excess = together - np.outer(together.sum(0), together.sum(0)) / together.sum()
    expected = excess / np.sqrt(np.outer(seen.sum(0) + 10, seen.sum(0) + 10))
    expected /= expected.max(1).mean()
    for item, row in enumerate(expected):
        own = learned[str(item)]
        found = dict(zip(own[LINKED].tolist(), own[STRENGTHS].tolist(), strict=True))
        strongest = {fingerprint(str(other)): row[other] for other in np.argsort(-row)[:4]}
        assert found == pytest.approx(strongest, rel=2e-3)


def test_a_link_counts_the_people_who_liked_the_item_and_chose_the_other(monkeypatch):
    monkeypatch.setattr(links, "_PAIRS_AT_ONCE", 50)
    monkeypatch.setattr(links, "MAX_LINKS", 4)
    rng = np.random.default_rng(2)
    stars = rng.integers(1, 6, (80, 25)) * (rng.random((80, 25)) < 0.4)
    _, learned = fit([(user, item, stars[user, item]) for user, item in np.argwhere(stars)])

    expected = (stars >= 4).T.astype(int) @ (stars >= 3)
    column = {fingerprint(str(item)): item for item in range(25)}
    for item, row in enumerate(expected):
        own = learned[str(item)]
        assert own[FANS].tolist() == [row[column[other]] for other in own[LINKED].tolist()]


def test_poor_ratings_make_no_link_and_age_no_other_review():
    rows = two_aisles(loyal=True)
    poor = [(user, 0, 1 + user % 2) for user in range(1, 150, 2)]  # from the other aisle
    (_, before), (_, after) = fit(rows), fit(rows + poor)
    for item, own in before.items():
        assert after[item][FADED] == pytest.approx(own[FADED])
        links, kept = (dict(zip(x[LINKED], x[STRENGTHS], strict=True)) for x in (own, after[item]))
        assert kept == pytest.approx(links, rel=2e-3)


def test_topics_weigh_most_where_they_foretell_choices():
    loyal, _ = fit(two_aisles(loyal=True), topics=aisle)
    fickle, _ = fit(two_aisles(loyal=False), topics=aisle)
    assert loyal["topic"] > 3 * fickle["topic"] > 0


def test_the_trend_outweighs_popularity_where_fashions_pass():
    rng = np.random.default_rng(0)
    rows = {(rng.integers(200), k // 40 + rng.integers(8)): 5 for k in range(1600)}
    weights, learned = fit([(*pair, 5) for pair in rows], "time")
    assert weights["recent_approval"] > 5 * weights["approval"]
    assert learned["8"][FADED] > 3 * learned["45"][FADED]


def test_without_dates_no_review_fades():
    _, learned = fit(two_aisles(loyal=True), dated=False)
    assert not any(own[FADED] for own in learned.values())


def test_validating_by_time_never_reads_a_review_newer_than_those_held_out():
    masks = []
    fit(two_aisles(loyal=True), "time", spy=masks)
    assert masks
    for known in masks:  # rows are newest first
        assert not known[0]
        assert known[known.argmax() :].all()


@pytest.mark.parametrize("validation", ["time", "random"])
@pytest.mark.parametrize(
    "rows",
    [
        [("ann", "kettle", 5)],
        [(user, user, 5) for user in range(40)],
        [(user, "kettle", 5) for user in range(40)],
        [("ann", item, 5) for item in range(40)],
        [(user, item, 1) for user in range(8) for item in range(8)],
    ],
    ids=["one review", "nothing shared", "one item", "one user", "nothing liked"],
)
def test_a_shop_with_nothing_to_learn_from_gets_usable_weights(rows, validation):
    weights, learned = fit(rows, validation)
    assert np.isfinite(list(weights.values())).all()
    assert min(weights[name] for name in ("approval", "quality", "topic", "links")) > 0
    assert set(learned) == {str(item) for _, item, _ in rows}


def test_sampled_candidates_recover_the_weights_behind_the_choices_in_a_large_catalogue():
    rng = np.random.default_rng(0)
    reviews = rng.zipf(2.0, 20_000).clip(max=500)
    items = np.column_stack([np.log1p(reviews), rng.normal(size=(len(reviews), 3))])
    true = np.array([1.2, 0.0, 0.8])
    odds = np.exp(items[:, :3] @ true)
    offer = Offer(items, reviews, rng)
    nobody = Interests(np.zeros(1), np.zeros(1), np.empty(0, np.uint64), np.empty(0))
    picked = rng.choice(len(reviews), (800, 1), p=odds / odds.sum())
    choices = [offer.choice(nobody, np.empty(0, int), liked) for liked in picked]

    found = likeliest_weights(choices, np.full(3, 0.5), np.zeros(3), np.ones(3))

    assert found == pytest.approx(true, abs=0.1)


def test_the_ease_baseline_is_a_ridge_regression_of_each_item_on_the_others():
    reviews = [Review(str(user), str(item), 5) for user, item, _ in two_aisles(loyal=True)]
    task = measuring._Task(reviews, [], Scale())
    users = task.ratings.index["user"]
    seen = np.zeros((users.max() + 1, len(task.counts)))
    seen[users, task.items] = 1
    target = seen[0].argmin()
    others = np.delete(seen, target, axis=1)
    weights = np.linalg.solve(others.T @ others + 10 * np.eye(59), others.T @ seen[:, target])

    scores = measuring._ease(task, 10)(0, np.flatnonzero(users == 0))

    assert scores[target] == pytest.approx(others[0] @ weights)
