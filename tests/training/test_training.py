import inspect
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

from benchmarks.real_sets import errors, keyword_ratios, load
from rgnn.errors import InvalidInputError, TooFewReviewsError
from rgnn.model.config import TasteConfig
from rgnn.model.fm import Half
from rgnn.model.ratings import Ratings
from rgnn.model.runtime import Model
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.progress import silent
from rgnn.review import SIDES, Review, newest_first
from rgnn.scale import Scale
from rgnn_cli.sample import SampleShop
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import plan_folds
from rgnn_training.data.languages import stop_words
from rgnn_training.data.vocabulary import fit_vocabulary
from rgnn_training.evaluation.replay import Replay
from rgnn_training.evaluation.trial import Trial
from rgnn_training.export.weights import fm_arrays
from rgnn_training.fit.batching import Task
from rgnn_training.fit.descent import find_gradients
from rgnn_training.fit.linear import BIAS, Linear, evidence
from rgnn_training.fit.loss import assess, batch_loss
from rgnn_training.fit.preparation import Preparation
from rgnn_training.network.rgnn import RGNN, STATISTICS_SIZE
from rgnn_training.ranking import measure_ranking
from rgnn_training.settings import MIN_REVIEWS, Settings
from rgnn_training.train import train

QUICK = Settings(steps=8, validation="random", device="cpu")


def dataset(reviews):
    return Dataset(PartitionedReviews.of(reviews, QUICK.graph.analyser(stop_words())), Scale())


def predictions(reviews, settings):
    return Replay(train(reviews, Scale(), settings), reviews).predict(reviews)


def test_the_model_recovers_the_planted_tastes(trained, shop):
    planted, replay = SampleShop.generate(), Replay(trained, shop)
    reviewed = {(review.user, review.item) for review in shop}
    users, items = replay.profiles["user"], replay.profiles["item"]
    pairs = [
        (u, i) for u in users for i in items if (u, i) not in reviewed and users[u].reviews > 9
    ]
    found = [replay.model.parts(users[u], items[i])["taste"] for u, i in pairs]
    assert spearmanr(found, [planted.affinity(*pair) for pair in pairs]).statistic > 0.3
    validation = trained.bundle.manifest.validation
    assert validation.mse < 0.97 * validation.bias_mse < validation.mean_mse
    # The taste must also reach the rating that is served.
    served = replay.model.predict_many([users[u] for u, _ in pairs], [items[i] for _, i in pairs])
    biases = [users[u].bias + items[i].bias for u, i in pairs]
    assert spearmanr(served - biases, [planted.affinity(*pair) for pair in pairs]).statistic > 0.2


def test_a_training_on_a_flood_of_one_star_reviews_sinks_their_item(shop, tmp_path):
    reviews = shop[:600]
    target = Counter(review.item for review in reviews if review.rating == 5).most_common(1)[0][0]
    users = sorted({r.user for r in shop} - {r.user for r in reviews if r.item == target})
    reviews += [Review(user, target, 1, time=datetime.now(UTC)) for user in users[:100]]
    with Recommender(tmp_path / "store.db") as recommender:
        recommender.add_reviews(reviews)
        publishing.publish(recommender.store, train(reviews, Scale(), QUICK))
        for user in [None, *users[100:110]]:
            assert target in [pick.item for pick in recommender.recommend(user, k=1_000).items[-5:]]


def test_a_few_low_ratings_sway_a_fit_less_than_as_many_ordinary_errors():
    ordinary = np.random.default_rng(0).normal(size=3_000)
    five_stars = np.where(np.arange(3_000) < 30, -4, 0.04)
    assert evidence(ordinary) > 0.96
    assert evidence(five_stars) == pytest.approx(0.5, abs=0.02)
    assert evidence(np.zeros(10)) == 0


def test_a_small_shops_stern_regulars_do_not_lift_what_strangers_get(shop):
    reviews = shop[:400]
    regulars = {user for user, _ in Counter(review.user for review in reviews).most_common(6)}
    reviews = [replace(review, rating=1 if review.user in regulars else 5) for review in reviews]
    model = Model(train(reviews, Scale(), QUICK).bundle)
    strangers = model.predict(model.cold("user"), model.cold("item"))
    assert strangers == pytest.approx(model.average, abs=0.08)


def test_a_seed_repeats_the_model_whatever_the_order_of_the_reviews(shop):
    reviews = shop[:400]
    first = predictions(reviews, QUICK)
    assert np.array_equal(first, predictions(reviews[::-1], QUICK)[::-1])
    assert not np.array_equal(first, predictions(reviews, QUICK.model_copy(update={"seed": 1})))


@pytest.mark.parametrize("method", ["time", "random"])
def test_no_fold_sees_its_targets_and_training_sees_no_validation(shop, method):
    rng, ratings = np.random.default_rng(0), Ratings.of(newest_first(shop))
    plan = plan_folds(len(shop), method, rng)
    training = [fold.with_newcomers(ratings, rng) for fold in plan.training]
    held = np.concatenate([fold.targets for fold in plan.validation])
    for fold in training + plan.validation:
        assert np.array_equal(np.concatenate([step.targets for step in fold.steps()]), fold.targets)
        for step in [fold, *fold.steps()]:
            assert not step.known[step.targets].any()
            assert method == "random" or np.flatnonzero(step.known).min() > step.targets.max()
    for step in (step for fold in training for step in fold.steps()):
        assert not step.known[held].any()
        assert not np.isin(step.targets, held).any()


@torch.no_grad()
def test_the_bundles_fm_is_the_linear_part_plus_the_scaled_network():
    rng = np.random.default_rng(0)
    network = RGNN(Settings(), np.ones((3, 32), np.float32), {})
    for weights in network.fm.parameters():
        weights.normal_(0, 0.3)
    linear = Linear(TasteConfig(damping=1), 1, rng.normal(size=2 * STATISTICS_SIZE + 5), 0.25)
    p, q = rng.normal(size=(2, 7, len(network.fm.w) // 2)).astype(np.float32)
    user, item = p[:, -STATISTICS_SIZE:], q[:, -STATISTICS_SIZE:]
    columns = np.column_stack([user, item, user[:, BIAS] * item[:, BIAS]])
    added = network.fm(torch.from_numpy(p), torch.from_numpy(q)).numpy()

    arrays = fm_arrays(network, linear, gain=0.6)
    halves = [Half(arrays[f"fm.{side}.weights"], arrays[f"fm.{side}.factors"]) for side in SIDES]
    (c_u, a_u), (c_i, a_i) = halves[0](p), halves[1](q)
    served = arrays["fm.intercept"] + c_u + c_i + np.vecdot(a_u, a_i)
    np.testing.assert_allclose(
        served, columns @ linear.weights[:-4] + 0.25 + 0.6 * added, atol=1e-3
    )


@pytest.mark.parametrize("validation", ["time", "random"])
@pytest.mark.parametrize(
    "change",
    [
        lambda k, review: replace(review, title="", text=""),
        lambda k, review: replace(review, title="", text="Fine"),
        lambda k, review: replace(review, rating=5.0),
        lambda k, review: replace(review, user=f"guest-{k}", item="only"),
        lambda k, review: replace(review, user="only", item=f"item-{k}"),
        lambda k, review: replace(review, time=None),
    ],
    ids=["no text", "one word", "all fives", "one item", "one user", "no dates"],
)
def test_the_smallest_and_oddest_shops_train(shop, change, validation):
    reviews = [change(k, review) for k, review in enumerate(shop[:MIN_REVIEWS])]
    found = predictions(reviews, QUICK.model_copy(update={"validation": validation}))
    given = np.array([review.rating for review in reviews])
    assert found.mean() == pytest.approx(given.mean(), abs=0.25)
    # Each profile holds the very rating, so the model must do better than any constant can.
    assert np.square(found - given).mean() <= 0.99 * given.var() + 1e-4


def test_the_rating_scale_changes_nothing_but_the_unit(shop):
    wide = [replace(review, rating=review.rating * 20_000) for review in shop[:1_000]]
    found = Replay(train(wide, Scale(20_000, 100_000), QUICK), wide).predict(wide)
    assert found.std() > 0.2 * np.std([review.rating for review in wide])
    np.testing.assert_allclose(found / 20_000, predictions(shop[:1_000], QUICK), atol=0.02)


def test_a_word_is_as_common_in_a_mixed_shop_as_in_its_own_language():
    said = [("guitar", "en")] * 90 + [("película", "es")] * 10
    reviews = [Review(f"u{k}", "i", 5, text=text, lang=lang) for k, (text, lang) in enumerate(said)]
    data = dataset(reviews)
    norms = data.norms(np.ones(100, bool), dict.fromkeys(SIDES, 1.0), QUICK.window)
    assert fit_vocabulary(data, norms, QUICK.graph)[0].frequency.tolist() == [0, 100, 100]


def test_a_preset_is_a_starting_point_however_settings_are_made():
    assert Settings(preset="paper") == Settings.of("paper")
    assert Settings(preset="paper", layers=3).id_embeddings


def test_too_few_reviews_and_bad_settings_are_refused_by_name(shop):
    with pytest.raises(TooFewReviewsError, match="at least 50 reviews, and there are 49"):
        train(shop[:49], Scale())
    with pytest.raises(InvalidInputError, match="alpha"):
        Settings.of(alpha="2")
    with pytest.raises(InvalidInputError, match="colour is no setting"):
        Settings.of(colour="red")
    with pytest.raises(InvalidInputError, match="cuda:99"):
        train(shop, Scale(), Settings(device="cuda:99"))


def test_the_papers_preset_is_served_with_its_id_weights_and_their_mean(shop, tmp_path):
    reviews = shop[:600]
    trained = train(reviews, Scale(), Settings.of("paper", steps=20, validation="random"))
    learned = trained.learned["user"]
    user, item = next(iter(learned)), reviews[0].item
    with Recommender(str(tmp_path / "store.db")) as recommender:
        recommender.add_reviews(reviews)
        publishing.publish(recommender.store, trained, force=True)
        recommender.add_reviews(
            [Review(who, "new", 1, text="It broke") for who in (user, "unseen")]
        )
        known, unseen = recommender.lookup([user, "unseen"]).users
        assert known.bias == pytest.approx(float(learned[user]["bias"]))
        assert unseen.bias == pytest.approx(
            np.mean([x["bias"] for x in learned.values()]), abs=1e-6
        )
        assert recommender.explain(user, item).item_keywords


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_gives_the_same_model_within_tolerance(shop):
    on_gpu = predictions(shop, QUICK.model_copy(update={"device": "cuda"}))
    np.testing.assert_allclose(on_gpu, predictions(shop, QUICK), atol=0.02)


def test_on_real_reviews_it_beats_the_biases_tf_idf_and_ease(data_dir):
    music = load("music")
    trial = Trial(music, music.random_split(7), Settings(steps=100, validation="random"))
    ours, biases = errors(music, trial)
    assert ours / biases < 0.998
    assert min(keyword_ratios(trial).values()) > 1.05
    lists = measure_ranking(trial.replay.storefront, trial.test, [], "random")
    assert lists.rgnn > max(lists.ease, lists.popularity)


def test_a_batch_has_the_loss_and_gradients_of_its_pairs_taken_one_by_one(shop):
    prepared = Preparation.of(dataset(shop[:600]), {}, QUICK, silent)
    torch.manual_seed(0)  # With some weights, rounding decides which of two nodes PGP keeps.
    [fold], network = prepared.validation, RGNN(QUICK, prepared.vocabulary.vectors, {})
    task, pairs = Task(fold, fold.ratings - fold.by_biases, QUICK.graph), np.arange(len(fold))
    assert len(task.batch(pairs, network.device)["item"].ids) < len(pairs)
    losses, added = zip(
        *(
            batch_loss(network, task.batch(pair, network.device), task.left[pair], QUICK)
            for pair in pairs[:, None]
        ),
        strict=True,
    )
    expected, weights = sum(losses) / len(pairs), list(network.parameters())
    found, found_added = assess(network, [task], QUICK)
    assert found == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(found_added, torch.cat(added).detach(), atol=1e-5)
    find_gradients(network, task, pairs, QUICK, 0, np.random.default_rng(0))
    gradients = torch.autograd.grad(expected, weights)
    torch.testing.assert_close([w.grad for w in weights], list(gradients), atol=1e-5, rtol=1e-3)


def test_the_layers_leave_no_generated_code_in_the_temporary_folder():
    network = RGNN(QUICK, np.ones((3, 32), np.float32), {})
    layers = [module for module in network.modules() if hasattr(module, "propagate")]
    assert len(layers) == 8
    for layer in layers:
        assert Path(inspect.getfile(layer.propagate)).parent != Path(tempfile.gettempdir())
