"""A training's reading of the store serves its publishing too, whatever changed meanwhile."""

from dataclasses import replace

import pytest

from rgnn.partitions.reviews import PartitionedReviews
from rgnn.review import Review
from rgnn.text import analysis
from rgnn_service.models.publishing import publish
from rgnn_service.models.snapshot import Snapshot
from rgnn_service.stores import StoredReviews
from tests.service.recommender.models import assert_fresh, assert_settled, variant

pytestmark = pytest.mark.usefixtures("several_parts")


def as_if_trained(live, trained):
    snapshot = Snapshot.of(live.store)
    reviews = PartitionedReviews.of(StoredReviews(live.store), live.model().analyser)
    return replace(variant(trained, "v2"), reviews=reviews, newcomers=None), snapshot


def stranger_to(item, reviews):
    return min({r.user for r in reviews} - {r.user for r in reviews if r.item == item})


def test_what_changed_during_a_training_is_published_as_if_it_had_been_read(live, few, trained):
    model, snapshot = as_if_trained(live, trained)
    live.add_review(Review("ann", few[0].item, 1, text="The zipper broke."))
    live.add_review(replace(few[1], rating=1, text="Rusty", time=None, updated=None))
    live.delete_review(few[2].user, few[2].item)
    live.set_hidden(few[3].user, few[3].item, True)
    live.delete_user(few[4].user)
    live.delete_item(few[-1].item)
    live.add_review(Review(few[5].user, "bag", 5, text="Roomy."))
    assert Snapshot.of(live.store).digest() != snapshot.digest()
    publish(live.store, model, snapshot=snapshot)
    assert_settled(live)
    assert live.predict(few[4].user, few[-1].item).user_reviews == 0


def test_ids_that_came_and_went_during_a_training_leave_no_trace(live, few, trained):
    snapshot = Snapshot.of(live.store)
    live.add_reviews([Review("ann", few[0].item, 1), Review(few[0].user, "bag", 1)])
    model, _ = as_if_trained(live, trained)
    live.delete_user("ann")
    live.delete_item("bag")
    publish(live.store, model, snapshot=snapshot)
    assert_settled(live)


@pytest.mark.parametrize("after", ["item", "user"])
def test_a_write_amid_the_second_snapshot_is_not_missed(live, few, trained, monkeypatch, after):
    model, snapshot = as_if_trained(live, trained)
    revisions = live.store.reviews.revisions

    def interrupted(side, *partition):
        yield from revisions(side, *partition)
        if side == after:
            live.add_review(Review("ann", few[0].item, 1, text="The zipper broke."))

    with monkeypatch.context() as patch:
        patch.setattr(live.store.reviews, "revisions", interrupted)
        publish(live.store, model, snapshot=snapshot)
    assert_fresh(live)


def test_publishing_analyses_only_the_reviews_that_changed(live, few, trained, monkeypatch):
    model, snapshot = as_if_trained(live, trained)
    assert Snapshot.of(live.store).digest() == snapshot.digest()
    live.add_review(Review("ann", few[0].item, 1, text="The zipper broke."))
    live.add_review(Review(stranger_to(few[0].item, few), "bag", 1, text="The zipper broke."))
    read, masked = [], analysis.masked
    monkeypatch.setattr(analysis, "masked", lambda text: read.append(text) or masked(text))
    publish(live.store, model, snapshot=snapshot)
    assert list(filter(None, read)) == ["The zipper broke."] * 2


def test_a_deleted_reviews_analysis_leaves_the_cache(live):
    review = Review("ann", "bag", 1, text="The zipper broke.")
    live.add_review(review)
    cached = live.model().analyses(review)
    live.delete_review("ann", "bag")
    assert live.model().analyses(review) is not cached
