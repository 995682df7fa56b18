"""Packed windows spare the analysis of old reviews, and change no answer."""

from dataclasses import replace
from operator import attrgetter

import numpy as np
import pytest

from rgnn.model.runtime import Model, Window
from rgnn.review import SIDES, Review
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.models import windows
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.stores.changes import Deletion, Write
from rgnn_service.stores.models import derived_name
from tests.service.stores.steps import day, raw_contents

ANN, BAG = ("user", "ann"), ("item", "bag")
SECRET = Review("ann", "bag", 1, text="The xylophonic zipper broke.", time=day(10))


@pytest.fixture
def dense(empty, shop, trained):
    """Ann and the bag each have a window that is long enough to be packed."""
    said = iter(shop)
    for n in range(windows.MIN_PACKED + 3):
        by_ann = replace(next(said), user="ann", item=f"item-{n}", time=day(n), updated=None)
        of_bag = replace(next(said), user=f"user-{n}", item="bag", time=day(n), updated=None)
        empty.store.reviews.apply([Write(by_ann), Write(of_bag)])
    empty.add_review(SECRET)
    publish(empty.store, trained)
    return empty


@pytest.fixture
def packed(monkeypatch):
    """The reviews whose text is read from now on for a window."""
    seen, pack = [], Model.pack
    monkeypatch.setattr(Model, "pack", lambda self, own: seen.extend(own) or pack(self, own))
    return seen


def stored(recommender):
    name = derived_name(recommender.model().version, "window")
    return [blob for _, _, blob in recommender.store.profiles.get(name, [ANN, BAG])[1]]


def answers(location):
    with Recommender(location, timeout=20) as cold:
        return cold.explain("ann", "bag"), cold.item("bag"), cold.graph("user", "ann")


def assert_as_from_text(recommender):
    model = recommender.model()
    for (side, id_), opposite in zip((ANN, BAG), reversed(SIDES), strict=True):
        [history] = recommender.store.reviews.histories([(side, id_)], model.window)
        others = recommender.lookup(
            **{f"{opposite}s": [r.owner(opposite) for r in history.reviews]}
        )
        window = Window(history.reviews, others.users + others.items, history.count)
        [rebuilt] = model.rebuild(side, [window])
        live = recommender.lookup(["ann"], ["bag"]).profile((side, id_))
        assert (live.reviews, live.keywords) == (rebuilt.reviews, rebuilt.keywords)
        aspects = attrgetter("praised" if side == "item" else "concerns")
        assert aspects(live)
        np.testing.assert_array_equal(aspects(live), aspects(rebuilt))
        graphs = recommender.graph(side, id_), model.encode(side, history.reviews).encoding
        assert [n.score for n in graphs[0].nodes] == sorted(graphs[1].encoded.scores, reverse=True)


def test_a_write_reads_only_the_reviews_since_its_windows_were_stored(dense, packed):
    before = stored(dense)
    assert all(before)
    added = []
    for n in range(windows.MAX_UNPACKED):
        assert stored(dense) == before
        packed.clear()
        added.append(Review(f"new-{n}", "bag", 2, text="It leaks.", time=day(7 * n)))
        dense.add_review(added[-1])
        assert set(packed) == set(added)
    assert stored(dense)[1] not in (before[1], None)
    packed.clear()
    dense.add_review(hat := Review("ann", "hat", 5, text="Warm.", time=day(99)))
    dense.explain("ann", "bag")
    assert set(packed) == {hat}
    assert_as_from_text(dense)


@pytest.mark.parametrize("date", [day(90), day(10), day(0)], ids=["later", "same", "earlier"])
def test_an_edit_replaces_its_words_wherever_it_lands(dense, date):
    assert all(b"xylophonic" in blob for blob in stored(dense))
    dense.add_review(replace(SECRET, text="A marimba strap.", time=date, updated=day(99)))
    assert all(b"marimba" in blob and b"xylophonic" not in blob for blob in stored(dense))
    assert_as_from_text(dense)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_removal_drops_both_windows_in_the_same_step(dense, location, monkeypatch, hidden):
    with monkeypatch.context() as dying:
        dying.setattr(dense.profiles, "refresh_if_able", lambda _: None)
        dense.set_hidden("ann", "bag", True) if hidden else dense.delete_review("ann", "bag")
    assert stored(dense) == [None, None]
    assert_as_from_text(dense)
    assert all(b"xylophonic" not in blob for blob in stored(dense))
    assert hidden or b"xylophonic" not in raw_contents(str(location))


def test_a_window_that_was_read_before_a_deletion_is_refused_after_it(dense):
    cache = windows.WindowCache(dense.store, dense.model())
    found = cache.read([ANN, BAG])
    dense.store.reviews.apply([Deletion(("ann", "bag"))])
    cache.put(found.packed, dict(zip([ANN, BAG], found.own, strict=True)))
    assert stored(dense) == [None, None]


def test_answers_are_the_same_from_packed_corrupt_and_no_windows(dense, location, monkeypatch):
    dense.add_reviews([Review("ann", "hat", 5, text="Warm."), Review("bob", "bag", 5, "Roomy")])
    from_packed, name = answers(location), derived_name(dense.model().version, "window")
    assert from_packed[0].matches[0].quote
    revisions = [outline.revision for outline in dense.store.reviews.outlines([ANN, BAG], 0)]
    torn = [blob[:-100] for blob in stored(dense)]
    dense.store.profiles.put(name, list(zip([ANN, BAG], revisions, torn, strict=True)))
    assert answers(location) == from_packed
    monkeypatch.setattr(windows, "MIN_PACKED", 1_000)
    assert answers(location) == from_packed


@pytest.mark.parametrize("text", [None, "Meh."], ids=["deleted", "edited"])
def test_an_explanation_starts_again_if_its_reviews_change_under_it(dense, monkeypatch, text):
    reviews, encode = [r for r in dense.export() if r.item == "bag"][1:], Model.encode_packed

    def overtaken(self, side, *rest):
        while reviews:
            old = reviews.pop()
            edit = Write(replace(old, title="", text=text or "", updated=day(99)))
            dense.store.reviews.apply([edit if text else Deletion(edit.pair)])
        return encode(self, side, *rest)

    monkeypatch.setattr(Model, "encode_packed", overtaken)
    summary = dense.item("bag")
    [history] = dense.store.reviews.histories([BAG], 99)
    said = " ".join(f"{review.title} {review.text}" for review in history.reviews).lower()
    assert summary.reviews == history.count
    assert all(word in said for found in summary.keywords for word in found.word.split())


def test_a_store_that_takes_no_writes_still_explains(dense, location, monkeypatch):
    def refuse(*_):
        refusals.append(1)
        raise StoreUnavailableError("locked")

    refusals, expected = [], answers(location)
    monkeypatch.setattr(windows, "_RELEASE", b"another")
    monkeypatch.setattr(windows.DerivedCache, "put", refuse)
    assert answers(location) == expected and refusals
