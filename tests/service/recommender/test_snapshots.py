"""A training's reading of the store serves its publishing too, whatever changed meanwhile."""

from dataclasses import replace

import pytest

from rgnn.model.review_table import ReviewTable
from rgnn.model.shop_profiles import all_profiles
from rgnn.review import Review, newest_first
from rgnn.text import analysis
from rgnn_service.models.publishing import publish
from rgnn_service.models.snapshot import Snapshot
from tests.service.recommender.models import assert_fresh, variant


def as_if_trained(live, trained):
    snapshot = Snapshot.of(live.store)
    reviews = ReviewTable.of(live.export(), live.model().analyser)
    return replace(variant(trained, "v2"), reviews=reviews), snapshot


def test_what_changed_during_a_training_is_published_as_if_it_had_been_read(live, few, trained):
    model, snapshot = as_if_trained(live, trained)
    live.add_review(Review("ann", few[0].item, 1, text="The zipper broke."))
    live.add_review(replace(few[1], rating=1, text="Rusty", time=None, updated=None))
    live.delete_review(few[2].user, few[2].item)
    live.set_hidden(few[3].user, few[3].item, True)
    live.delete_user(few[4].user)
    live.delete_item(few[-1].item)
    assert Snapshot.of(live.store).digest() != snapshot.digest()
    publish(live.store, model, snapshot=snapshot)

    reread = ReviewTable.of(newest_first(live.export()), live.model().analyser)
    for side, id_, profile in all_profiles(live.model(), reread, {}):
        found = live.lookup(**{f"{side}s": [id_]})
        [served] = found.users + found.items
        assert (served.reviews, served.keywords) == (profile.reviews, profile.keywords)
        assert served.offset == pytest.approx(profile.offset, abs=1e-5)
    assert live.predict(few[4].user, few[-1].item).user_reviews == 0


@pytest.mark.parametrize("after", ["item", "user"])
def test_a_write_amid_the_second_snapshot_is_not_missed(live, few, trained, monkeypatch, after):
    model, snapshot = as_if_trained(live, trained)
    revisions = live.store.reviews.revisions

    def interrupted(side):
        yield from revisions(side)
        if side == after:
            live.add_review(Review("ann", few[0].item, 1, text="The zipper broke."))

    with monkeypatch.context() as patch:
        patch.setattr(live.store.reviews, "revisions", interrupted)
        publish(live.store, model, snapshot=snapshot)
    assert_fresh(live)


def test_publishing_analyses_only_the_users_who_changed(live, trained, monkeypatch):
    model, snapshot = as_if_trained(live, trained)
    assert Snapshot.of(live.store).digest() == snapshot.digest()
    live.add_review(Review("ann", "bag", 1, text="The zipper broke."))
    read, masked = [], analysis.masked
    monkeypatch.setattr(analysis, "masked", lambda text: read.append(text) or masked(text))
    publish(live.store, model, snapshot=snapshot)
    assert read == ["", "The zipper broke."]


def test_a_deleted_reviews_analysis_leaves_the_cache(live):
    review = Review("ann", "bag", 1, text="The zipper broke.")
    live.add_review(review)
    cached = live.model().analyses(review)
    live.delete_review("ann", "bag")
    assert live.model().analyses(review) is not cached
