"""The contract for scans by partition, on SQLite, Redis and Redis Cluster."""

import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import chain, count, islice

import pytest

from rgnn.errors import InvalidInputError
from rgnn.review import SIDES
from rgnn_service.stores import open_store, partitions
from rgnn_service.stores.changes import Visibility
from rgnn_service.stores.sharding import SHARDS
from tests.service.stores.steps import ODD_IDS, remove, review, write

STEADY = [review(f"user-{k % 70}", f"item-{k % 201}") for k in range(600)]
STEADY += [review(id_, id_) for id_ in ODD_IDS]


@pytest.fixture(scope="module")
def workers():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


def read(location, partition):
    with closing(open_store(location, timeout=20)) as store:
        ids = [(side, id_) for side in SIDES for id_, _ in store.reviews.revisions(side, partition)]
        return list(store.reviews.scan(partition)), ids


@pytest.mark.parametrize("number", [1, 3, 32, 256])
def test_the_partitions_hold_each_shard_once_and_none_is_empty(number):
    parts = partitions(number)
    assert len(parts) == number and all(parts)
    assert list(chain(*parts)) == list(SHARDS)


@pytest.mark.parametrize("number", [0, 257])
def test_an_impossible_number_of_partitions_is_refused(number):
    with pytest.raises(InvalidInputError, match="1 to 256"):
        partitions(number)


def test_other_processes_read_each_review_and_id_once_while_writes_go_on(store, workers):
    write(store, *STEADY)
    tasks = [workers.submit(read, store.location, partition) for partition in partitions(5)]
    for k in count():
        passing = review(f"passing-{k}", STEADY[k % len(STEADY)].item)
        write(store, passing)
        remove(store, passing.user, passing.item)
        if all(task.done() for task in tasks):
            break

    found, ids = zip(*(task.result() for task in tasks), strict=True)
    assert all(found)
    reviews = [r for r in chain(*found) if not r.user.startswith("passing")]
    assert Counter(reviews) == Counter(STEADY)
    owners = [owner for owner in chain(*ids) if not owner[1].startswith("passing")]
    assert sorted(owners) == sorted({(side, r.owner(side)) for r in STEADY for side in SIDES})
    for own, listed in zip(found, ids, strict=True):
        assert {r.item for r in own} == {id_ for side, id_ in listed if side == "item"}


def test_reviews_that_are_edited_during_a_scan_come_once(store, monkeypatch):
    monkeypatch.setattr("rgnn_service.stores.reviews._LISTED_AT_ONCE", 20)
    monkeypatch.setattr("rgnn_service.stores.reviews._READ_AT_ONCE", 50)
    monkeypatch.setattr("rgnn_service.stores.redis.shards._IDS_AT_ONCE", 256)
    monkeypatch.setattr("rgnn_service.stores.sqlite.database.PAGE", 7)
    write(store, *STEADY)
    scan = store.reviews.scan()
    found = list(islice(scan, 200))
    write(store, *(review(r.user, r.item, on=2 + k % 9) for k, r in enumerate(STEADY)))
    found += scan
    assert Counter((r.user, r.item) for r in found) == Counter((r.user, r.item) for r in STEADY)


@pytest.mark.parametrize("hidden", [True, False])
def test_no_pair_is_missed_if_reviews_are_hidden_or_shown_during_the_walk(store, hidden):
    pairs = [(r.user, r.item) for r in STEADY]
    write(store, *STEADY)
    store.reviews.apply([Visibility(pair, not hidden) for pair in pairs[1:]])
    store.reviews.apply([Visibility(pairs[0], True)])
    walk = store.reviews.pairs()
    first = next(walk)
    store.reviews.apply([Visibility(pair, hidden) for pair in pairs])
    assert set(store.reviews.records([first, *walk])) == set(store.reviews.get(pairs))
