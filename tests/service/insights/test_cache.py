from dataclasses import replace
from datetime import UTC, datetime

import pytest

from rgnn.review import Review
from rgnn.text.analysis import Analyser
from rgnn_service.insights.cache import MentionCache
from rgnn_service.models.derived import DerivedCache
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.stores.models import derived_name
from tests.service.recommender.models import variant

UGLY, WRITTEN = "The design is ugly.", datetime(2023, 2, 1, tzinfo=UTC)


def design(recommender, item):
    found = recommender.insights(item=item, k=100)
    [own] = [(a.praise, a.complaints) for a in found.aspects if a.aspect == "design"] or [(0, 0)]
    return found.reviews, *own


def stored(recommender, *owners, version=None):
    name = derived_name(version or recommender.model().version, "mentions")
    return [blob for _, _, blob in recommender.store.profiles.get(name, owners)[1]]


def test_every_change_counts_in_another_replicas_next_answer(live, location, few):
    item = few[0].item
    review = Review("ann", item, 1, text=UGLY, time=WRITTEN)
    with Recommender(location) as other:
        reviews, praise, complaints = before = design(other, item)
        live.add_review(review)
        assert design(other, item) == (reviews + 1, praise, complaints + 1)
        live.add_review(replace(review, rating=5, text="The design is beautiful."))
        assert design(other, item) == (reviews + 1, praise + 1, complaints)
        live.set_hidden("ann", item, True)
        assert design(other, item) == before
        live.set_hidden("ann", item, False)
        assert design(other, item) == (reviews + 1, praise + 1, complaints)
        live.delete_user("ann")
        assert design(other, item) == before
        live.delete_item(item)
        assert other.insights().reviews == len(few) - reviews


def test_a_deletion_itself_drops_what_was_stored_of_the_review(live, few):
    owners = ("user", few[0].user), ("item", few[0].item)
    assert all(stored(live, *owners))
    live.delete_review(few[0].user, few[0].item)
    assert stored(live, *owners) == [None, None]


def test_a_deletion_during_a_rebuild_is_not_stored_again(live, few, monkeypatch):
    item, put = few[0].item, DerivedCache.put
    before = design(live, item)
    live.add_review(Review("ann", item, 1, text=UGLY))
    with monkeypatch.context() as patch:
        patch.setattr(DerivedCache, "put", lambda *a: (live.delete_review("ann", item), put(*a)))
        live.insights()
    assert stored(live, ("user", "ann"), ("item", item)) == [None, None]
    assert design(live, item) == before


def test_after_a_write_only_that_review_is_read(live, few, monkeypatch):
    live.add_review(new := Review("ann", few[0].item, 1, text=UGLY))
    read, analyse = [], Analyser.many
    monkeypatch.setattr(Analyser, "many", lambda *a: read.extend(a[1]) or analyse(*a))
    for _ in range(2):
        MentionCache(live.store, live.model()).read([new.item])
        assert [review.user for review in read] == ["ann"]


@pytest.mark.parametrize("loss", ["corrupt", "gone"])
def test_lost_mentions_are_rebuilt_as_publishing_made_them(live, few, loss):
    name, profiles = derived_name(live.model().version, "mentions"), live.store.profiles
    items = list({("item", review.item) for review in few})
    before, published = live.insights(), stored(live, *items)
    if loss == "gone":
        profiles.drop(name)
        profiles.track(name)
    else:
        owners = [*items, ("user", few[0].user)]
        cached = zip(owners, profiles.get(name, owners)[1], strict=True)
        profiles.put(name, [(owner, revision, blob[8:]) for owner, (revision, _, blob) in cached])
    assert live.insights() == before
    assert stored(live, *items) == published


def test_a_switch_during_an_answer_gives_the_new_models_and_drops_the_old(
    live, few, trained, monkeypatch
):
    old, read = live.insights(), MentionCache.read

    def switch_first(*arguments):
        monkeypatch.setattr(MentionCache, "read", read)
        publish(live.store, variant(trained, "next"))
        return read(*arguments)

    monkeypatch.setattr(MentionCache, "read", switch_first)
    assert live.insights() == replace(old, model="next")
    assert stored(live, ("user", few[0].user), ("item", few[0].item), version=old.model) == [
        None,
        None,
    ]
