"""The command and real replicas, on the kinds of Redis that production has."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby

import httpx
import pytest

from rgnn_service.recommender import Recommender
from tests.production.audit import audit
from tests.production.processes import Replica, successor
from tests.production.storm import promises, stock
from tests.production.writers import Writer
from tests.redis_servers import wait_until


# The single Redis of the tests denies CONFIG.
@pytest.mark.parametrize("store", ["redis_url", "cluster_url"])
def test_train_serve_predict_explain_and_learn(rgnn, trainings, shop_file, shop, store, request):
    location = request.getfixturevalue(store)
    with Replica(location) as replica:
        assert rgnn("train", shop_file, "--store", location).status == 0
        with httpx.Client(base_url=replica.listening(), timeout=30, trust_env=False) as api:
            pair = {"user": shop[0].user, "item": shop[0].item}
            predicted = api.post("/predict", json=pair).json()
            assert (
                predicted == rgnn("predict", *pair.values(), "--store", location, "--json").json()
            )
            explained = api.get("/explain", params=pair).json()
            assert sum(explained["parts"].values()) == pytest.approx(predicted["rating"])
            assert len(api.get("/recommend", params={"user": pair["user"]}).json()["items"]) == 10

            pair["item"] = "}new/item"
            before = api.post("/predict", json=pair).json()["rating"]
            for user in "abcde":
                review = pair | {"user": user, "rating": 1, "text": "The clamp broke."}
                assert api.post("/reviews", json=review).json()["result"] == "created"
            after = api.get("/explain", params=pair).json()
    assert after["rating"] <= before - 0.3
    assert {keyword["word"] for keyword in after["item_keywords"]} == {"clamp", "broke"}


@pytest.mark.parametrize("any_location", ["sqlite", "cluster"], indirect=True)
def test_a_swap_fails_no_request_mixes_no_versions_and_misses_no_write(
    rgnn, any_location, shop, trained, monkeypatch
):
    # Nobody writes to this pair's reviews, so under one version its rating has one value.
    watched = [
        replace(review, user=f"still-{n % 2}", item=f"still-{n // 2}")
        for n, review in enumerate(shop[:4])
    ]
    reviews, pair = [*shop[:400], *watched], {"user": "still-0", "item": "still-0"}
    models = [trained, *(different(trained, step) for step in (1, 2))]
    upcoming = iter(models[1:])
    monkeypatch.setattr("rgnn_training.train.train", lambda *_, **__: next(upcoming))
    stop, answers = threading.Event(), [[], []]

    def read(replica, seen):
        with httpx.Client(base_url=replica.url, timeout=30, trust_env=False) as api:
            while not stop.wait(0.002):
                answer = api.post("/predict", json=pair).raise_for_status().json()
                seen.append((answer["model"], answer["rating"]))

    with (
        Recommender(any_location) as recommender,
        Replica(any_location) as first,
        Replica(any_location) as second,
        ThreadPoolExecutor(4) as pool,
    ):
        stock(recommender, reviews, trained)
        first.listening(), second.listening()
        writers = [Writer(n, 2, shop, [first, second], seed=0) for n in range(2)]
        jobs = [pool.submit(writer.run, stop) for writer in writers]
        jobs += [pool.submit(read, *each) for each in zip([first, second], answers, strict=True)]
        expected = []
        try:
            for command in (["status"], ["train"], ["train"], ["publish", version(trained)]):
                assert rgnn(*command, "--store", any_location).status == 0
                live = recommender.predict(**pair)
                expected.append((live.model, live.rating))
                wait_until(lambda: all(seen[-1:] == expected[-1:] for seen in answers))
        finally:
            stop.set()
        for job in jobs:
            job.result()

        assert [model for model, _ in expected] == [*map(version, models), version(trained)]
        *ratings, again = (rating for _, rating in expected)
        assert len(set(ratings)) == 3
        assert again == pytest.approx(ratings[0], abs=1e-4)
        for seen in answers:
            assert [answer for answer, _ in groupby(seen)] == expected
        assert [(w.tally["failed"], w.surprises) for w in writers] == [(0, [])] * 2
        recommender.repair(age=0)
        assert audit(recommender, promises(reviews, writers)) == []


def version(trained):
    return trained.bundle.manifest.version


def different(trained, step):
    """A new version whose mean and both sides' profiles all differ, so that any mix shows."""
    model = successor(trained)
    arrays = model.bundle.arrays
    changed = {name: arrays[name] + 0.001 * step for name in arrays if name.startswith("fm.")}
    return replace(model, bundle=replace(model.bundle, arrays=arrays | changed))
