"""Lists while the items are loaded again. The store holds the reads of one thread at a gate."""

import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest

from rgnn.event import Event
from rgnn.review import Review
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.http import backend
from rgnn_service.models.publishing import publish
from rgnn_service.recommend import MAX_K, live, reloading, selection
from rgnn_service.recommender import Recommender
from rgnn_service.search import searcher
from rgnn_service.search.cache import DocumentCache
from rgnn_service.stores.catalogue import CatalogueStore
from rgnn_service.stores.sqlite import item_log
from tests.redis_servers import wait_until
from tests.service.http.servers import in_process
from tests.service.recommender.models import variant

QUERY = "good quality"


@contextmanager
def gate(thread, owner=CatalogueStore, name="get"):
    """The thread's reads are made, but do not return. Gives an event for the first one."""
    read, reached, opened = getattr(owner, name), threading.Event(), threading.Event()

    def held(*arguments):
        found = read(*arguments)
        if threading.current_thread().name.startswith(thread):
            reached.set()
            assert opened.wait(20)
        return found

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, held)
        try:
            yield reached
        finally:
            opened.set()


@pytest.fixture(autouse=True)
def any_catalogue_is_large(monkeypatch):
    monkeypatch.setattr(reloading, "SMALL_CATALOGUE", 0)


@pytest.fixture
def writer(store):
    with Recommender(store.store.location) as recommender:
        yield recommender


def ids(ranking):
    return [pick.item for pick in ranking.items]


def offered(recommender, *user, **asked):
    return ids(recommender.recommend(*user, k=MAX_K, **asked))


def answers(recommender, user, item):
    rankings = [
        recommender.recommend(user),
        recommender.recommend(user, offset=3, k=4, exclude=[item], min_rating=3),
        recommender.recommend(items=[item]),
        recommender.recommend(user, query=QUERY),
        recommender.rank([*offered(recommender)[::3], "unknown"], user),
        recommender.similar(item),
        recommender.bought_with(item),
    ]
    return [
        (found.model, [(p.item, round(p.score, 3), p.rating, p.reason) for p in found.items])
        for found in rankings
    ]


def published(writer, trained, monkeypatch):
    publish(writer.store, variant(trained, "next"))


def outrun(writer, trained, monkeypatch):
    """The log loses the reader's place, as it does when the store is put back from a copy."""
    monkeypatch.setattr(item_log, "LOG_LENGTH", 20)
    writer.set_available({f"withdrawn {n}": False for n in range(21)})


def flooded(writer, trained, monkeypatch):
    monkeypatch.setattr(live, "MAX_BEHIND", 8)
    writer.set_available({f"withdrawn {n}": False for n in range(9)})


@pytest.fixture(params=[published, outrun, flooded])
def force_reload(request, writer, trained, monkeypatch):
    return lambda: request.param(writer, trained, monkeypatch)


def test_every_kind_of_list_answers_from_the_live_model_alone(store, writer, shop, force_reload):
    user, item = shop[0].user, shop[0].item
    answers(store, user, item)
    force_reload()
    expected = answers(writer, user, item)
    assert all(picks for _, picks in expected[:-1])
    with gate("rgnn-load") as reached:
        assert answers(store, user, item) == expected
        assert reached.wait(20)
    store.lists.load()
    assert answers(store, user, item) == expected


def test_writes_before_and_during_a_reload_show_at_once(store, writer, force_reload):
    first = offered(store, query=QUERY)[:6]
    changes = [
        writer.delete_item,
        lambda item: writer.set_available({item: False}),
        lambda item: writer.add_event(Event("ann", item, "purchase")),
    ]
    for change, item in zip(changes, first[:3], strict=True):
        change(item)
    force_reload()
    with gate("rgnn-load") as reached:
        assert set(first) & set(offered(store, "ann")) == set(first[3:])
        for change, item in zip(changes, first[3:], strict=True):
            change(item)
        writer.update_item("new", brand="Acme", description="It has a periscope.")

        def check():
            assert not set(first) & set(offered(store, "ann"))
            assert set(first) & set(offered(store, query=QUERY)) == {first[2], first[5]}
            assert offered(store, filter={"brand": "Acme"}) == ["new"]
            assert offered(store, query="periscope") == ["new"]

        check()
        assert reached.wait(20)
    store.lists.load()
    check()


def test_an_item_from_just_before_a_publish_is_listed_during_the_reload(location, shop, trained):
    with Recommender(location, timeout=20) as one:
        one.add_reviews(shop[:20])
        publish(one.store, trained)
        one.lists.load()
        one.update_item("new", brand="Acme")
        publish(one.store, variant(trained, "next"))
        with gate("rgnn-load"):
            assert offered(one, filter={"brand": "Acme"}) == ["new"]


def test_a_list_reads_only_its_shortlist_and_their_groups(store, writer, trained, monkeypatch):
    parent, second = offered(store)[:2]
    writer.update_item("small", group=parent, price=5, available=False)
    assert offered(store)[0] == second
    monkeypatch.setattr(selection, "SHORTLIST", 2)
    publish(writer.store, variant(trained, "next"))
    with gate("rgnn-load"):
        assert ids(store.recommend(k=1)) == [second]
        assert len(store.lists._indexes.current(store.model()).items.rows) == 3
        store.rank([parent])  # It stands only for its variant, which must be read with it.
        assert ids(store.recommend(k=1)) == [second]


@pytest.mark.parametrize("is_reloading", [False, True])
def test_a_stalled_read_holds_up_no_other_list_and_undoes_no_write(
    store, writer, trained, is_reloading
):
    item = offered(store)[0]
    with gate("rgnn-load"), ThreadPoolExecutor(1, "stalled") as pool:
        if is_reloading:
            publish(writer.store, variant(trained, "next"))
            store.rank([])
        else:
            writer.update_item(item, price=1)
        with gate("stalled") as reached:
            stalled = pool.submit(offered, store)
            assert reached.wait(20)
            writer.delete_item(item)
            assert item not in offered(store)
        assert item not in {*stalled.result(), *offered(store)}


def test_a_stalled_query_holds_up_no_other(store, writer):
    item = offered(store, query=QUERY)[0]
    writer.add_review(Review("ann", item, 5, text="It has a periscope."))
    with ThreadPoolExecutor(1, "stalled") as pool:
        with gate("stalled", DocumentCache, "read") as reached:
            stalled = pool.submit(offered, store, query="periscope")
            assert reached.wait(20)
            writer.delete_review("ann", item)
            assert offered(store, query="periscope") == []
        stalled.result()
    assert offered(store, query="periscope") == []


def test_a_query_leaves_a_long_backlog_of_terms_to_a_reload(store, writer, monkeypatch):
    offered(store, query=QUERY)
    monkeypatch.setattr(searcher, "MAX_BEHIND", 1)
    for item in "ab":
        writer.update_item(item, description="It has a periscope.")
    with gate("rgnn-load") as reached:
        assert sorted(offered(store, query="periscope")) == ["a", "b"]
        assert reached.wait(20)


@pytest.mark.parametrize("small", [0, 10_000])
def test_a_failed_reload_fails_no_list_and_is_tried_again(
    store, writer, trained, monkeypatch, small
):
    def fail():
        failures.append(1)
        raise StoreUnavailableError("no answer")

    monkeypatch.setattr(reloading, "SMALL_CATALOGUE", small)
    failures, before = [], set(offered(store))
    publish(writer.store, variant(trained, "next"))
    with monkeypatch.context() as patch:
        patch.setattr(store.store.catalogue, "ids", fail)
        wait_until(lambda: set(offered(store)) == before and len(failures) > 1)
    wait_until(
        lambda: offered(store) and not isinstance(store.lists._indexes._live, live.InterimIndex)
    )


def test_a_second_publish_during_a_reload_loses_no_new_item(store, writer, trained):
    offered(store)
    publish(writer.store, variant(trained, "next"))
    with gate("rgnn-load"):
        writer.update_item("new", title="Periscope")
        assert "new" in offered(store)
        publish(writer.store, variant(trained, "third"))
        assert "new" in offered(store)


def test_the_earlier_index_is_freed_without_a_garbage_collection(store, writer, trained):
    store.recommend(query=QUERY)
    earlier = weakref.ref(store.lists.load())
    publish(writer.store, variant(trained, "next"))
    with gate("rgnn-load"):
        store.recommend(query=QUERY)
    store.lists.load()
    assert earlier() is None


def test_closing_ends_a_reload(store, writer, trained):
    publish(writer.store, variant(trained, "next"))
    with closing(store):
        store.recommend()
    assert "rgnn-load" not in {thread.name for thread in threading.enumerate()}


def test_a_worker_is_ready_once_it_can_search_and_stays_so(store, writer, trained, monkeypatch):
    store.recommend(query=QUERY)
    monkeypatch.setattr(backend.Backend.ready, "__defaults__", (0.01,))
    api = in_process(store.store.location)
    with ThreadPoolExecutor(1) as pool, ExitStack() as serving:
        with gate("rgnn-load", DocumentCache, "read") as reached:
            serving.enter_context(api)
            assert reached.wait(20)
            early, probe = pool.submit(api.get, "/recommend/ann"), api.get("/readyz")
            assert (probe.status_code, api.get("/healthz").status_code) == (503, 200)
            assert "still being loaded" in probe.json()["error"]["message"]
        assert early.result().status_code == 200
        wait_until(lambda: api.get("/readyz").status_code == 200)

        publish(writer.store, variant(trained, "next"))
        with gate("rgnn-load"):
            assert api.post("/recommend", json={"query": QUERY}).json()["model"] == "next"
            assert api.get("/readyz").status_code == 200


def test_a_first_model_takes_no_replica_out_of_service(tmp_path, shop, trained, monkeypatch):
    monkeypatch.setattr(backend.Backend.ready, "__defaults__", (0.01,))
    with Recommender(tmp_path / "new.db") as new, in_process(new.store.location) as api:
        assert api.get("/readyz?model=optional").status_code == 200
        new.add_reviews(shop[:20])
        with gate("rgnn-load"):
            publish(new.store, trained)
            assert api.get("/readyz?model=optional").status_code == 200
            assert api.get("/readyz").status_code == 503
