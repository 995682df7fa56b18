from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from rgnn.errors import InvalidInputError
from rgnn.event import Event
from rgnn.model.runtime import Model
from rgnn.review import Review
from rgnn.scale import Scale
from rgnn_service.errors import NoModelError, StoreFullError
from rgnn_service.models.profiles import ProfileCache
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.stores.sharding import shard_of
from tests.redis_servers import wait_until
from tests.service.recommender.models import assert_fresh, variant
from tests.service.stores.steps import ODD_IDS

COMPLAINTS = [
    "The zipper broke on the first day.",
    "Terrible. The zipper broke and it leaks.",
    "Flimsy zipper, a waste of money.",
    "It leaks, and the zipper is stuck.",
    "Awful zipper. I returned it.",
]


@pytest.fixture
def reads(monkeypatch):
    """The side and window size of each graph that is built from now on."""
    seen, rebuild = [], Model.rebuild_packed

    def counted(self, side, packed, windows):
        seen.extend((side, len(window.rows)) for window in windows if len(window.rows))
        return rebuild(self, side, packed, windows)

    monkeypatch.setattr(Model, "rebuild_packed", counted)
    return seen


def die_before_refreshing(recommender, review, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ProfileCache, "refresh", lambda *_: 1 / 0)
        recommender.add_review(review)


def test_the_main_job_on_every_store(any_location, few, trained):
    with Recommender(any_location, timeout=20) as one, Recommender(any_location) as replica:
        assert {receipt.model for receipt in one.add_reviews(few)} == {None}
        with pytest.raises(NoModelError, match="rgnn train"):
            replica.predict("ann", "bag")
        version = publish(one.store, trained).version
        assert replica.ready().version == version

        cold = replica.predict("ann", "bag")
        assert (cold.model, cold.user_reviews, cold.item_reviews) == (version, 0, 0)
        for k, text in enumerate(COMPLAINTS):
            one.add_review(Review(f"new-{k}", "bag", 1, text=text))
            assert replica.predict("ann", "bag").item_reviews == k + 1
        assert replica.predict("ann", "bag").rating <= cold.rating - 0.3
        assert "zipper" in replica.lookup(items=["bag"]).items[0].keywords

        status = replica.status()
        assert (status.reviews, status.backlog, status.model.version) == (len(few) + 5, 0, version)
        assert one.delete_item("bag") == 5
        assert replica.predict("ann", "bag") == cold


def test_live_rebuilds_equal_a_bulk_build(empty, few, trained):
    publish(empty.store, trained)
    for start in range(0, len(few), 30):
        empty.add_reviews(few[start : start + 30])
    assert_fresh(empty)


def test_a_rebuild_among_published_neighbours_gives_the_published_rating(live, few):
    pair = few[0].user, few[0].item
    published = live.predict(*pair).rating
    live.add_review(replace(few[0], id="only the id is new"))
    assert live.predict(*pair).rating == pytest.approx(published, abs=2e-3)


def test_a_receipt_has_the_result_and_the_earlier_prediction(live, few):
    review = Review("ann", few[0].item, 1, text="Broke.")
    expected = live.predict(review.user, review.item).rating
    posts = [review, review, replace(review, rating=2), replace(review, time=few[0].time)]
    receipts = [live.add_review(post) for post in posts]
    assert [r.result for r in receipts] == ["created", "unchanged", "updated", "stale"]
    assert [r.predicted for r in receipts] == [expected, None, None, None]


def test_a_batch_rebuilds_each_id_once_and_a_repeat_none(live, reads):
    batch = [Review(f"new-{k % 2}", f"bag-{k // 2}", 3, text="Fine.") for k in range(6)]
    live.add_reviews(batch)
    live.add_reviews(batch)
    assert reads == [("item", 2)] * 3 + [("user", 3)] * 2


def test_a_write_reads_one_window_however_many_reviews_there_are(empty, trained, reads):
    window = trained.bundle.manifest.config.graph.window
    empty.add_reviews([Review(f"user-{k}", "bag", 4) for k in range(window + 50)])
    publish(empty.store, trained)
    empty.add_review(Review("ann", "bag", 1))
    assert reads == [("item", window), ("user", 1)]
    assert empty.predict("ann", "bag").item_reviews == window + 51


def test_one_rating_off_the_scale_refuses_the_batch(empty):
    with pytest.raises(InvalidInputError, match=r"reviews\.1\.rating is 9"):
        empty.add_reviews([Review("ann", "bag", 4), Review("bob", "bag", 9)])
    assert (empty.status().reviews, empty.known_scale) == (0, None)
    empty.set_scale(Scale(0, 10))
    empty.add_review(Review("bob", "bag", 9))
    with pytest.raises(InvalidInputError, match="holds a rating of 9"):
        empty.set_scale(Scale(1, 5))


def test_odd_ids_keep_their_own_profiles(live):
    live.add_reviews([Review(u, i, 3) for k, u in enumerate(ODD_IDS) for i in ODD_IDS[: k + 1]])
    found = live.predict_many([(id_, id_) for id_ in ODD_IDS])
    counts = [(id_, k + 1, len(ODD_IDS) - k) for k, id_ in enumerate(ODD_IDS)]
    assert [(p.user, p.user_reviews, p.item_reviews) for p in found] == counts
    for bad in ("", " ", "x" * 513, "a\0b", "\ud800"):
        with pytest.raises(InvalidInputError, match="item"):
            live.predict_many([("ann", "kettle"), ("ann", bad), ("ann", "!")])


def test_writers_on_one_item_each_see_their_write(live, location):
    with Recommender(location, timeout=20) as replica:

        def post(k):
            writer, reader = (live, replica) if k % 2 else (replica, live)
            writer.add_review(Review(f"new-{k}", "bag", 1 + k % 5, text=COMPLAINTS[k % 5]))
            acknowledged.append(k)
            least = len(acknowledged)
            assert reader.predict("ann", "bag").item_reviews >= least

        acknowledged = []
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(post, range(48)))
    assert live.backlog() == 0
    assert_fresh(live)


def lose_profile(recommender, item):
    version = recommender.model().version
    if hasattr(recommender.store, "_db"):
        recommender.store._db.rows("DELETE FROM profiles WHERE owner = ?", f"i:{item}")
    else:
        recommender.store._shards.one(shard_of(("item", item)), "DEL", f"p:{version}:i:{item}")


def test_a_lost_profile_is_rebuilt_once(live, few, reads):
    before = live.predict("ann", few[0].item)
    lose_profile(live, few[0].item)
    after = [live.predict("ann", few[0].item) for _ in range(2)]
    assert after == [replace(before, rating=pytest.approx(before.rating, abs=2e-3))] * 2
    assert reads == [("item", before.item_reviews)]


@pytest.mark.parametrize(
    "spoil", [lambda p: b"", lambda p: p[:9], lambda p: p[:99], lambda p: p[1:]]
)
def test_a_corrupt_profile_is_rebuilt(live, few, spoil):
    before, owner = live.lookup(items=[few[0].item]), ("item", few[0].item)
    row = owner, before.revision(owner), spoil(before.items[0])
    live.store.profiles.put(before.model.version, [row])
    [after] = live.lookup(items=[few[0].item]).items
    assert (after.reviews, after.keywords) == (before.items[0].reviews, before.items[0].keywords)


def test_a_full_store_still_answers_for_a_lost_profile(live, few, monkeypatch):
    def full(*_):
        raise StoreFullError

    lose_profile(live, few[0].item)
    monkeypatch.setattr(live.store.profiles, "put", full)
    assert live.predict("ann", few[0].item).item_reviews > 0


def test_a_retry_refreshes_what_the_first_attempt_did_not(live, few, monkeypatch):
    review = Review("ann", few[0].item, 1, text=COMPLAINTS[0])
    die_before_refreshing(live, review, monkeypatch)
    assert live.backlog() == 2
    assert live.add_review(review).result == "unchanged"
    assert live.backlog() == 0
    assert_fresh(live)


def test_a_reader_refreshes_what_a_dead_writer_left(live, few, monkeypatch):
    die_before_refreshing(live, Review("ann", few[0].item, 1), monkeypatch)
    monkeypatch.setattr("rgnn_service.models.profiles.PATIENCE", 0)
    assert_fresh(live)


def test_repairs_run_without_anyone_asking(live, few, monkeypatch):
    die_before_refreshing(live, Review("ann", few[0].item, 1), monkeypatch)
    monkeypatch.setattr("rgnn_service.models.repair.PATIENCE", 0)
    live.start_repairs(every=0.05)
    wait_until(lambda: live.backlog() == 0)
    assert_fresh(live)


def test_a_whole_number_is_the_id_of_its_digits_in_every_verb(live):
    assert live.add_review(Review(42, np.int64(7), 5, text="Fine.", id=9)).user == "42"
    assert live.predict(42, np.int64(7)) == live.predict_many([(42.0, "7")])[0]
    assert live.predict("42", "7").item_reviews == live.explain(42, 7).user_reviews == 1
    assert live.item(7).reviews == live.graph("user", 42).reviews == 1
    assert live.recommend(42, items=[7], exclude=np.array([7])).personal
    assert [pick.item for pick in live.rank([7], 42, items=[7]).items] == ["7"]
    assert live.similar(7, exclude=[8]) == live.similar("7")
    assert (live.search("user", 4), live.user(42).reviews[0].id) == (["42"], "9")
    live.set_available({7: False})
    assert not live.item("7").available and live.set_hidden(42, 7, True)
    assert [live.delete_review(42, 7), live.delete_user(42), live.delete_item(7)] == [1, 0, 0]


@pytest.mark.parametrize("bad", [None, True, 1.5, float("nan"), 2.0**60, b"ann", ["ann"]])
def test_any_other_value_is_refused_by_name(empty, bad):
    for call in (
        lambda: empty.predict("ann", bad),
        lambda: empty.delete_item(bad),
        lambda: Review("ann", bad, 5),
    ):
        with pytest.raises(InvalidInputError, match="item must be text or a whole number"):
            call()
    with pytest.raises(InvalidInputError, match="text must be text"):
        Review("ann", "bag", 5, text=bad)


def test_events_leave_ratings_and_profiles_alone(live, few):
    user, item = few[0].user, few[0].item
    owners = [("user", user), ("item", item), ("user", "new"), ("item", "new")]

    def answers():
        cached = live.store.profiles.get(live.model().version, owners)
        return live.predict(user, item), live.item(item), live.store.reviews.counts(), cached

    before = answers()
    live.add_events([Event(u, i, "purchase") for u in (user, "new") for i in (item, "new")])
    assert (answers(), live.backlog()) == (before, 0)


def test_an_item_with_only_a_description_has_a_profile_in_each_model(live, trained):
    live.update_item("new", title="A quiet kettle")
    assert live.backlog() == 0
    publish(live.store, variant(trained, "next"))
    assert (live.backlog(), live.predict("ann", "new").item_reviews) == (0, 0)
    _, [(revision, built, _)] = live.store.profiles.get("next", [("item", "new")])
    assert built == revision > 0
    assert live.insights().reviews == live.status().reviews
