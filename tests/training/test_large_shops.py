"""What only a large shop goes through: many parts, shared views and sampled targets."""

import numpy as np
import pytest

from rgnn.model.ratings import Ratings
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.partitions.workers import IN_PROCESS
from rgnn.progress import silent
from rgnn.review import SIDES, newest_first
from rgnn.scale import Scale
from rgnn_service.stores import StoredEvents, open_store
from rgnn_training.data.dataset import Dataset
from rgnn_training.data.folds import plan_folds
from rgnn_training.data.languages import stop_words
from rgnn_training.data.views import known_to
from rgnn_training.fit.preparation import Preparation
from rgnn_training.opinions.learning import learn_opinions
from rgnn_training.ranking import Events
from rgnn_training.settings import Settings


@pytest.fixture
def whole_and_cut(shop, monkeypatch):
    analyser = Settings().graph.analyser(stop_words())
    whole = PartitionedReviews.of(shop[:600], analyser)
    monkeypatch.setattr("rgnn.partitions.reviews._REVIEWS_A_PIECE", 100)
    cut = PartitionedReviews.of(shop[:600], analyser)
    assert [len(reviews.parts["user"]) for reviews in (whole, cut)] == [1, 3]
    return whole, cut


def test_the_number_of_parts_changes_no_example(whole_and_cut, monkeypatch):
    monkeypatch.setattr("rgnn_training.data.views._REVIEWS_IN_ALL_VIEWS", 1_200)
    settings = Settings(sample=200)
    whole, cut = (Preparation.of(Dataset(r, Scale()), {}, settings, silent) for r in whole_and_cut)
    for name, array in whole.vocabulary.to_arrays().items():
        np.testing.assert_allclose(cut.vocabulary.to_arrays()[name], array, atol=1e-4)
    assert len({id(fold.vocabulary) for fold in cut.training + cut.validation}) == 2
    for ours, theirs in zip(cut.training, whole.training, strict=True):
        for own, other in zip(ours.sides.values(), theirs.sides.values(), strict=True):
            assert np.array_equal(own.graphs.nodes["row"], other.graphs.nodes["row"])
            assert np.array_equal(own.graphs.links, other.graphs.links)
            assert own.lift.any()
            np.testing.assert_allclose(own.lift, other.lift, atol=1e-5)
            np.testing.assert_allclose(own.statistics, other.statistics, atol=1e-4)


def test_the_number_of_parts_changes_no_opinion(whole_and_cut):
    whole, cut = (learn_opinions(reviews, Scale()) for reviews in whole_and_cut)
    assert whole.aspects
    assert cut.aspects == whole.aspects
    assert np.array_equal(cut.common, whole.common)


@pytest.mark.parametrize("method", ["time", "random"])
def test_a_shared_view_knows_no_review_that_its_folds_predict(method):
    plan = plan_folds(1_000, method, np.random.default_rng(0))
    folds = plan.validation + plan.training[:3]
    known, targets = known_to(folds), np.concatenate([fold.targets for fold in folds])
    assert not known[targets].any()
    assert known.sum() == 1_000 - len(targets)
    assert np.array_equal(known_to(folds[-1:]), folds[-1].known)


def test_a_sampled_folds_graphs_read_no_more_reviews_than_allowed(shop):
    ratings, rng = Ratings.of(newest_first(shop)), np.random.default_rng(0)
    fold = plan_folds(len(ratings), "random", rng).training[0]
    assert np.array_equal(fold.sampled(ratings, 10, 10**9, rng).targets, fold.targets)
    targets = fold.sampled(ratings, 10, 500, rng).targets
    owners = {side: np.unique(ratings.index[side][targets]) for side in SIDES}
    read = sum(ratings.histories(s, 10, fold.known).lengths[owners[s]].sum() for s in SIDES)
    assert 500 - 2 * 10 < read <= 500
    assert set(targets) < set(fold.targets)


def test_events_read_by_partition_keep_their_orders_apart(shop_events, tmp_path, monkeypatch):
    def lines(events):
        return list(zip(events.pairs.pairs(), events.happened, events.pairs.values, strict=True))

    def orders(events):
        numbers = np.unique(events.orders)
        return sorted(np.flatnonzero(events.orders == number).tolist() for number in numbers)

    monkeypatch.setattr("rgnn_training.ranking.events._EVENTS_A_TASK", 100)
    store = open_store(str(tmp_path / "store.db"))
    store.events.add(shop_events[:500])
    whole, cut = Events.of(store.events.scan()), Events.read(StoredEvents(store), IN_PROCESS)
    store.close()
    assert len(orders(whole)) > 10
    assert (lines(cut), orders(cut)) == (lines(whole), orders(whole))
