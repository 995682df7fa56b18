from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from rgnn.event import Event
from rgnn.item import Item
from rgnn.model.entry_terms import EntryTerms
from rgnn.model.ratings import Ratings
from rgnn.ranking.approval import Standings
from rgnn.ranking.learned import FANS, LINKED, STRENGTHS, TOGETHER, TOPICS, pasts
from rgnn.ranking.signals import MIX, PERSONAL_WEIGHTS, SIGNALS, fingerprint
from rgnn.review import Review, newest_first
from rgnn.scale import Scale
from rgnn.text.analysis import Analyser
from rgnn_training.ranking import (
    Activity,
    Entries,
    Events,
    Reviews,
    Traits,
    fit_ranking,
    links,
    measuring,
)
from rgnn_training.ranking.choices import Choice, Offer
from rgnn_training.ranking.fitting import _standing_out
from rgnn_training.ranking.weights import likeliest_weights

START = datetime(2024, 1, 1, tzinfo=UTC)


def activity_of(rows, dated=True, items=(), doubted=()):
    """Rows are (user, item, a rating or an event's type), oldest first, and may add an order."""
    reviews, events = [], []
    for k, (user, item, what, *order) in enumerate(rows):
        time = START + timedelta(hours=k) if dated else None
        if isinstance(what, str):
            events.append(Event(str(user), str(item), what, time, *order))
        else:
            reviews.append(Review(str(user), str(item), what, time=time))
    reviews = newest_first(reviews)
    written = np.array([review.written for review in reviews], np.int64)
    credence = np.array([0.01 if review.user in doubted else 1 for review in reviews])
    catalogue = {item.item: item for item in items}
    return Activity.of(
        Reviews(Ratings.of(reviews), written, credence), catalogue, Events.of(events)
    )


def fit(rows, validation="random", topics=None, spy=None, **shop):
    activity = activity_of(rows, **shop)
    vectors = np.zeros((len(activity.items), TOPICS))
    vectors[:, :2] = [topics(item) if topics else [0, 0] for item in activity.items]

    def traits(known):
        if spy is not None:
            spy.append(known)
        return Traits(vectors, np.zeros((0, TOPICS)))

    standings = Standings(Scale(), mean=4, damping=5)
    entries = Entries.of(activity, lambda items: EntryTerms.of(items, Analyser({})))
    arrays, learned = fit_ranking(activity, traits, entries, standings, validation, seed=0)
    return dict(zip(SIGNALS, arrays[PERSONAL_WEIGHTS], strict=True), mix=arrays[MIX]), learned


def past(own, field):
    return pasts([own])[field][0]


def linked(own, name=STRENGTHS):
    return dict(zip(own[LINKED].tolist(), own[name].tolist(), strict=True))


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
    return [(-1) ** int(item), 0]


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
        assert past(after[item], "faded_approval") == pytest.approx(past(own, "faded_approval"))
        assert linked(after[item]) == pytest.approx(linked(own), rel=2e-3)


def test_purchases_teach_the_links_that_reviews_would():
    rows = two_aisles(loyal=True)
    (_, reviewed), (_, bought) = fit(rows), fit([(*row[:2], "purchase") for row in rows])
    for item, own in reviewed.items():
        assert linked(bought[item]) == pytest.approx(linked(own), rel=2e-3)
        assert linked(bought[item], FANS) == linked(own, FANS)


def test_a_doubted_burst_makes_almost_no_link_and_no_fan():
    burst = [(f"new {k}", item, 5) for k in range(50) for item in (0, 1)]
    rows, other = two_aisles(loyal=True) + burst, fingerprint("1")
    (_, believed), (_, doubted) = fit(rows), fit(rows, doubted={user for user, *_ in burst})
    assert linked(believed["0"], FANS)[other] == 50
    assert linked(doubted["0"]).get(other, 0) < linked(believed["0"])[other] / 10
    assert not linked(doubted["0"], FANS).get(other)


def test_together_counts_the_people_who_had_both_in_one_order():
    rows = two_aisles(loyal=True)
    rows += [(f"u{k}", item, "purchase", f"o{k}") for k in range(4) for item in ("mill", "pot")]
    rows += [(f"u{k}", "jug", "purchase", f"later {k}") for k in range(4)]
    rows += [("ann", item, "purchase", f"a{k}") for k in range(9) for item in ("tea", "milk")]
    rows += [(f"apart {k}", item, "purchase", item) for k in range(4) for item in ("tea", "milk")]
    _, learned = fit(rows)
    assert linked(learned["mill"], TOGETHER) == {fingerprint("pot"): 4, fingerprint("jug"): 0}
    assert linked(learned["tea"], TOGETHER) == {fingerprint("milk"): 1}


@pytest.mark.parametrize(("apart", "expected"), [(100, 3), (200, 0)])
def test_a_few_orders_among_many_buyers_are_not_often(apart, expected):
    rows = two_aisles(loyal=True)
    rows += [(f"u{k}", i, "purchase", i if k >= 3 else "both") for k in range(apart) for i in "ab"]
    _, learned = fit(rows)
    assert linked(learned["a"], TOGETHER) == {fingerprint("b"): expected}


def test_the_carts_of_users_who_never_buy_weigh_little_however_many_they_are():
    rows = [(*row[:2], "purchase") for row in two_aisles(loyal=True)]
    rows += [(f"bot {k}", item, "cart") for k in range(2_000) for item in (0, "spam")]
    _, learned = fit(rows)
    assert 0 < past(learned["spam"], "other_demand") < past(learned["spam"], "choosers") < 1
    strengths = linked(learned["0"])
    assert strengths[fingerprint("spam")] < max(strengths.values())


def test_views_that_are_newer_than_every_order_leave_orders_to_hold_out():
    rows = [(*row[:2], "purchase") for row in two_aisles(loyal=True)]
    activity = activity_of(rows + [(f"guest {k}", k % 60, "view") for k in range(2_000)])
    known, held = next(activity.folds("time", np.random.default_rng(0)))
    assert [activity.occasions[part].sum() for part in (known, held)] == [810, 90]


def test_a_long_tail_does_not_make_every_fair_seller_a_best_seller():
    assert _standing_out(np.repeat([1, 8, 500], [50_000, 3_000, 100])) == 500
    assert _standing_out(np.repeat([1, 9], [30, 10])) == 6


def test_variants_share_their_products_links_and_buyers():
    items = [Item(name, group="shirt") for name in ("small", "large", "unsold")]
    rows = two_aisles(loyal=True)
    rows += [(f"u{k}", "small" if k < 2 else "large", "purchase") for k in range(5)]
    rows += [(f"u{k}", "tie", "purchase") for k in range(5)]
    _, learned = fit(rows, items=items)
    assert linked(learned["tie"], FANS) == {fingerprint("shirt"): 5}
    assert all(linked(learned[item.item], FANS) == {fingerprint("tie"): 5} for item in items)
    assert [past(learned[item.item], "other_demand") for item in items] == [3, 2, 5]


def test_buying_again_is_learned_from_other_days_and_shared_within_a_category():
    def bought(item, users):
        return [(user, item, "purchase") for user in range(users)]

    twins = [row for row in bought("chair", 30) for _ in range(2)]  # two orders, hours apart
    rows = twins + bought("beans", 30) + bought("pot", 60) + bought("new beans", 1)
    rows += bought("beans", 15) + bought("pot", 3)
    rows += bought("tea", 30) + bought("new pot", 1) + bought("tea", 20)
    items = [Item(name, categories=("Coffee",)) for name in ("beans", "new beans")]
    items += [Item(name, categories=("Tea",)) for name in ("tea", "pot", "new pot")]
    _, learned = fit(rows, items=items)
    again = {item for item, own in learned.items() if past(own, "again")}
    assert again == {"beans", "new beans", "tea"}


def test_the_mix_follows_how_often_people_choose_more_of_the_same():
    def one_of_each():
        rng = np.random.default_rng(0)
        return [(user, 2 * rng.integers(30) + side, 5) for user in range(400) for side in (0, 1)]

    collectors, _ = fit(two_aisles(loyal=True), topics=aisle)
    furnishers, _ = fit(one_of_each(), topics=aisle)
    assert collectors["mix"] >= 1
    assert furnishers["mix"] < 0.25


def test_topics_weigh_most_where_they_foretell_choices():
    loyal, _ = fit(two_aisles(loyal=True), topics=aisle)
    fickle, _ = fit(two_aisles(loyal=False), topics=aisle)
    assert loyal["topic"] > 3 * fickle["topic"] > 0


def test_the_trend_outweighs_popularity_where_fashions_pass():
    rng = np.random.default_rng(0)
    rows = {(rng.integers(200), k // 40 + rng.integers(8)): 5 for k in range(1600)}
    weights, learned = fit([(*pair, 5) for pair in rows], "time")
    assert weights["recent_approval"] > 5 * weights["approval"]
    assert past(learned["8"], "faded_approval") > 3 * past(learned["45"], "faded_approval")


def test_without_dates_no_review_fades():
    _, learned = fit(two_aisles(loyal=True), dated=False)
    assert not any(past(own, "faded_approval") for own in learned.values())


def test_validating_by_time_never_reads_a_review_newer_than_those_held_out():
    masks = []
    fit(two_aisles(loyal=True), "time", spy=masks)
    assert len(masks) > 1
    for known in masks[:-1]:  # The last reads all, for what is published. Rows are newest first.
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
        [("ann", "kettle", "purchase")],
        [(user, item, "view") for user in range(8) for item in range(8)],
    ],
    ids=[
        "one review",
        "nothing shared",
        "one item",
        "one user",
        "nothing liked",
        "one order",
        "views",
    ],
)
def test_a_shop_with_nothing_to_learn_from_gets_usable_weights(rows, validation):
    weights, learned = fit(rows, validation)
    assert np.isfinite(np.hstack(list(weights.values()))).all()
    assert min(weights[name] for name in ("approval", "quality", "topic", "links")) > 0
    assert set(learned) == {str(item) for _, item, _ in rows}


def test_sampled_candidates_recover_the_weights_behind_the_choices_in_a_large_catalogue():
    rng = np.random.default_rng(0)
    reviews = rng.zipf(2.0, 20_000).clip(max=500)
    items = np.column_stack([np.log1p(reviews), rng.normal(size=(len(reviews), 3))])
    true = np.array([1.2, 0.0, 0.8])
    odds = np.exp(items[:, :3] @ true)
    offer = Offer(reviews, rng)
    picked = rng.choice(len(reviews), (800, 1), p=odds / odds.sum())
    samples = [offer.sample(None, np.empty(0, int), liked) for liked in picked]
    choices = [Choice(items[rows], stands_for, np.ones(1)) for rows, stands_for in samples]

    found = likeliest_weights(choices, np.full(3, 0.5), np.zeros(3), np.ones(3))

    assert found == pytest.approx(true, abs=0.1)


def test_the_ease_baseline_is_a_ridge_regression_of_each_item_on_the_others():
    activity = activity_of(two_aisles(loyal=True))
    owned = measuring._owned(activity, np.ones(len(activity.pairs), bool))
    seen = owned.toarray()
    target = seen[0].argmin()
    others = np.delete(seen, target, axis=1)
    weights = np.linalg.solve(others.T @ others + 10 * np.eye(59), others.T @ seen[:, target])

    scores = measuring._ease(owned, 10)(0)

    assert scores[target] == pytest.approx(others[0] @ weights)
