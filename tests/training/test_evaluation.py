import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from rgnn.event import Event
from rgnn.files import to_json_line
from rgnn.item import Item
from rgnn.model.ratings import Ratings
from rgnn.model.runtime import Model
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import SIDES, Review, newest_first
from rgnn.scale import Scale
from rgnn_cli.main import run
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender
from rgnn_training.evaluation.baselines import Baselines
from rgnn_training.evaluation.events import EventSet
from rgnn_training.evaluation.figures import Answers, compare, paired_test
from rgnn_training.evaluation.keywords import keyword_lifts
from rgnn_training.evaluation.replay import Replay
from rgnn_training.evaluation.trial import ReviewSet
from rgnn_training.evaluation.verdict import verdict


def test_the_paired_test_is_students_when_each_user_has_one_review():
    ours, theirs = np.random.default_rng(0).random((2, 40))
    found, expected = paired_test(ours, theirs, np.arange(40)), stats.ttest_rel(ours, theirs)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.ratio == pytest.approx(ours.mean() / theirs.mean())
    assert found.high == pytest.approx(1 + expected.confidence_interval().high / theirs.mean())


def test_counting_the_same_reviews_again_makes_it_no_surer():
    ours, theirs = np.random.default_rng(0).random((2, 40))
    thrice = paired_test(np.tile(ours, 3), np.tile(theirs, 3), np.tile(np.arange(40), 3))
    assert thrice.p_value == pytest.approx(paired_test(ours, theirs, np.arange(40)).p_value)


@pytest.mark.parametrize(("noise", "outcome"), [(0.5, "better"), (1, "same"), (2, "worse")])
def test_the_verdict_goes_by_the_best_baseline(noise, outcome):
    rng, rows = np.random.default_rng(1), np.arange(400)
    ratings = Ratings.of([Review(f"u{k}", "i", 3) for k in rows])
    sizes = {"rgnn": noise, "mean": 3, "biases": 1}
    predicted = {method: rng.normal(3, size, len(rows)) for method, size in sizes.items()}
    comparison = compare([Answers(rows, predicted, dict.fromkeys(SIDES, rows % 20))], ratings)
    assert verdict({"random": comparison}, {}, {}, {}).ratings == outcome
    counts = {group.history: group.reviews for group in comparison.by_history["user"]}
    assert counts == {"0": 20, "1–2": 40, "3–9": 140, "10+": 200}


def test_a_win_on_random_splits_does_not_outweigh_trailing_on_the_stream():
    rng, rows = np.random.default_rng(0), np.arange(50)
    ratings = Ratings.of([Review(f"u{k}", "i", 0) for k in rows])
    missed, history = rng.normal(size=50), dict.fromkeys(SIDES, rows)

    def split(ours):
        return compare([Answers(rows, {"rgnn": ours, "biases": missed}, history)], ratings)

    splits = {"random": split(missed / 2), "streamed": split(missed[::-1] * 1.01)}
    assert verdict(splits, {}, {}, {}).ratings == "same"


def test_factorisation_finds_a_planted_factor_and_reads_no_held_out_rating():
    rng = np.random.default_rng(0)
    users, items = rng.choice([-1, 1], (2, 60))
    reviews = [
        Review(f"u{u}", f"i{i}", 3 + users[u] * items[i]) for u in range(60) for i in range(60)
    ]
    ratings, known = Ratings.of(reviews), rng.random(len(reviews)) < 0.8
    held = np.flatnonzero(~known)
    truth = ratings.values[held]
    ratings.values[held] = np.nan
    found = Baselines(ratings, known, seed=0).predict(held)
    assert np.square(found["factorisation"] - truth).mean() < 0.1
    assert np.square(found["biases"] - truth).mean() > 0.9


def pairs(records):
    return {(record.user, record.item) for record in records}


def test_a_random_split_keeps_each_pairs_events_on_the_side_of_its_review(shop, shop_events):
    data = ReviewSet.of(shop, Scale())
    train, test = map(data.take, data.random_split(0))
    split = EventSet.of(shop_events, []).random_split(0, train, test)
    assert pairs(train) < pairs(split.train)
    assert not pairs(split.train) & pairs([*test, *split.test])
    unreviewed = pairs(shop_events) - pairs(shop)
    assert pairs(split.test) < unreviewed
    assert len(pairs(split.test)) == len(unreviewed) // 5


def test_a_time_split_knows_nothing_later_nor_a_held_out_reviews_purchase(shop, shop_events):
    data = ReviewSet.of(shop, Scale())
    test = data.take(data.time_split()[1])
    moment = test[0].written
    split = EventSet.of(shop_events, []).time_split(moment, test)
    earlier = [event for event in shop_events if event.happened < moment]
    assert pairs(earlier) & pairs(test)
    assert split.train == [event for event in earlier if not pairs([event]) & pairs(test)]
    assert min(event.happened for event in split.test) >= moment


def test_the_purchase_of_a_variant_does_not_give_its_products_review_away():
    bought = [Event(user, "mug-red", "purchase") for user in ("ann", "bob")]
    events = EventSet.of(bought, [Item("mug-red", group="mug")])
    assert events.random_split(0, [], [Review("ann", "mug", 5)]) == (bought[1:], [])


def test_the_replay_answers_as_the_service_does(trained, shop, tmp_path):
    new, old = newest_first(shop)[:30], newest_first(shop)[30:]
    read = PartitionedReviews.of(old, Model(trained.bundle).analyser)
    replay = Replay(replace(trained, reviews=read), old)
    with Recommender(str(tmp_path / "store.db")) as recommender:
        recommender.add_reviews(old)
        publishing.publish(recommender.store, trained)
        for learner in (recommender.add_reviews, replay.learn):
            learner(new[10:])
        served = recommender.predict_many([(review.user, review.item) for review in new])
    assert np.std([found.rating for found in served]) > 0.2
    np.testing.assert_allclose([found.rating for found in served], replay.predict(new), atol=0.01)


def test_a_keyword_keeps_its_lift_when_another_language_has_its_spelling(trained, shop):
    held, known = newest_first(shop)[:100], newest_first(shop)[100:700]
    words = sorted({word for review in known for word in re.findall(r"\w+s\b", review.text)})
    text = "Das ist nicht gut, und ich habe es auch nicht gewollt. " * 30 + " ".join(words)

    def lift(reviews):
        read = PartitionedReviews.of(reviews, Model(trained.bundle).analyser)
        replay = Replay(replace(trained, reviews=read), reviews)
        return keyword_lifts(replay, reviews, held)["item"]["rgnn"]

    foreign = Review("gast", "kessel", 2, text=text, lang="de")
    assert lift([*known, foreign]) == pytest.approx(lift(known), rel=0.01)


def test_the_command_prints_tables_and_writes_both_reports(shop, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "<b>.jsonl").write_bytes(b"".join(map(to_json_line, shop[:500])))
    assert run(["evaluate", "<b>.jsonl", "--seeds", "2", "--set", "steps=8", "--out", "out"]) == 0
    printed = capsys.readouterr().out
    report = json.loads((tmp_path / "out/evaluation.json").read_text())
    page = (tmp_path / "out/evaluation.html").read_text()

    assert {path.name for path in tmp_path.iterdir()} == {"<b>.jsonl", "out"}
    assert list(report["splits"]) == ["random", "frozen", "streamed"]
    random, frozen, streamed = (split["errors"] for split in report["splits"].values())
    assert list(random) == ["rgnn", "mean", "biases", "factorisation"]
    assert random["rgnn"]["mse_spread"] > 0
    assert streamed["rgnn"]["mse"] != frozen["rgnn"]["mse"]
    assert report["keywords"]["item"]["tfidf"] > report["keywords"]["item"]["random"]
    assert set(report["ranking"]) == {"rgnn", "popularity", "ease"}
    methods = report["reasons"]["methods"]
    lead = methods["rgnn"]["written"] - methods["top_praise"]["written"]
    assert 0 < report["reasons"]["by_aspect"] <= report["reasons"]["personal"] < 1
    assert f"{lead:+.3f} ± {methods['top_praise']['standard_error']:.3f}" in printed
    assert printed.endswith(report["verdict"]["text"] + "\n")
    assert f"{random['rgnn']['mse']:.4f}" in printed
    assert f"{random['rgnn']['mse']:.4f}" in page
    assert "<b>" not in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
