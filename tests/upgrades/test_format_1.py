"""Stores that the first release wrote, opened by this one."""

import io
import json
import multiprocessing
import os
import signal
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest
import redis

from rgnn.files import to_json_line
from rgnn.review import Review
from rgnn_service.models.publishing import publish
from rgnn_service.recommender import Recommender
from rgnn_service.results import Imported
from rgnn_service.stores import open_store
from rgnn_service.stores.base import FORMAT
from rgnn_service.stores.models import derived_name
from rgnn_service.stores.redis.servers import Servers
from rgnn_service.stores.redis.shards import Shards
from rgnn_service.stores.sharding import shard_of
from tests.service.stores.steps import ahead, imported, unavailable
from tests.upgrades import invented_shop as old
from tests.upgrades.released import FIXTURES, released_store

ANSWERS = json.loads((FIXTURES / "answers.json").read_text())


@pytest.fixture(params=["sqlite", "redis"])
def upgraded(request, tmp_path):
    with (
        released_store(request.param, tmp_path) as location,
        Recommender(location, durability="disposable", timeout=20) as recommender,
    ):
        yield recommender


def assert_whole(shop):
    assert sorted(to_json_line(review).decode() for review in shop.export()) == ANSWERS["reviews"]
    assert (shop.scale, unavailable(shop.store)) == (old.SCALE, old.UNAVAILABLE)
    gone = [old.ERASED_USER, old.ERASED_ITEM, old.DELETED, old.ERASED_ON_A_FAST_CLOCK]
    edited = [replace(review, text="Edited.", updated=ahead()) for review in gone]
    assert imported(shop, *gone, *edited, refresh=False) == Imported(stale=8)
    assert imported(shop, old.SPAM, refresh=False) == Imported(created=1)


def test_reviews_markers_availability_and_the_scale_come_through_whole(upgraded, tmp_path):
    upgraded.backup(backup := io.BytesIO())
    assert_whole(upgraded)
    with Recommender(tmp_path / "restored.db") as restored:
        restored.restore(io.BytesIO(backup.getvalue()))
        assert_whole(restored)


def test_the_old_model_predicts_as_it_did_and_its_leaked_keywords_go(upgraded):
    expected = [p for p in ANSWERS["predictions"] if p["item"] != "teapot"]  # whose words change
    pairs = [(p["user"], p["item"]) for p in expected]
    for _before_and_after_repair in range(2):
        found = upgraded.predict_many(pairs)
        assert [p.rating for p in found] == pytest.approx([p["rating"] for p in expected], abs=5e-3)
        assert {p.model for p in found} == {expected[0]["model"]}
        [pick] = upgraded.rank(["teapot"]).items
        assert {"dana84", "gmail"} <= set(ANSWERS["leaked"]) - set(pick.because)
        upgraded.repair(age=0)
    assert upgraded.backlog() == 0
    assert "kettle-02" not in [pick.item for pick in upgraded.recommend(pairs[0][0], k=50).items]
    assert upgraded.explain(*pairs[0]).item_keywords


def test_the_old_model_answers_a_query(upgraded):
    assert not upgraded.recommend(query="porcelain").items
    upgraded.add_review(Review("ann", "teapot", old.SCALE.high, text="It is made of porcelain."))
    [pick] = upgraded.recommend(query="porcelain").items
    assert (pick.item, pick.reason.quote.text) == ("teapot", "It is made of porcelain.")
    name = derived_name(upgraded.model().version, "terms")
    assert upgraded.store.profiles.get(name, [("item", "teapot")])[1][0][2]


def test_a_profile_that_an_old_replica_rebuilds_after_the_migration_is_not_served(upgraded):
    owner, version = ("item", "teapot"), upgraded.model().version
    _, [(revision, _, leaking)] = upgraded.store.profiles.get(version, [owner])
    assert b"dana84" in leaking
    upgraded.repair(age=0)
    upgraded.store.profiles.put(version, [(owner, revision, leaking)])
    assert "dana84" not in upgraded.rank(["teapot"]).items[0].because


def test_the_status_says_that_the_model_is_old_until_a_new_one_replaces_it(upgraded, trained):
    old_version = upgraded.status().model.version
    assert "`rgnn train`" in upgraded.status().advice
    publish(upgraded.store, trained)
    assert upgraded.status().advice is None
    publish(upgraded.store, old_version)
    assert upgraded.predict("ann", "kettle-01").model == old_version


def test_insights_ask_for_a_training_until_there_is_one(upgraded, trained):
    assert "`rgnn train`" in upgraded.insights().advice
    publish(upgraded.store, trained)
    found = upgraded.insights()
    assert (found.advice, found.reviews) == (None, upgraded.status().reviews)


def test_what_the_old_release_got_wrong_is_right_for_its_data_too(upgraded):
    posts = [Review("misdated", "cable/6m", 4), Review("ann", "relisted", 4, time=ahead())]
    assert [receipt.result for receipt in upgraded.add_reviews(posts)] == ["updated", "created"]
    assert imported(upgraded, old.KEPT[-1]) == Imported(stale=1)
    assert upgraded.delete_user("ann@x.test") == 1


def test_a_migrated_file_has_the_tables_of_a_new_one(tmp_path):
    def layout(path):
        open_store(path).close()
        with closing(sqlite3.connect(path)) as sql:
            names = sql.execute("SELECT type, name FROM sqlite_master").fetchall()
            assert sql.execute("PRAGMA user_version").fetchone() == (FORMAT,)
            return {n: sql.execute(f"PRAGMA {kind}_info({n})").fetchall() for kind, n in names}

    with released_store("sqlite", tmp_path) as location:
        assert layout(location) == layout(tmp_path / "new.db")


def open_and_die(location, fatal_step):
    """Kills its own process just before that write of the migration."""
    steps, connect, run = count(), sqlite3.connect, Servers.run

    def step():
        if next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced_connect(*arguments, **options):
        sql = connect(*arguments, **options)
        writes = "ALTER ", "REPLACE ", "COMMIT"
        sql.set_trace_callback(lambda query: any(w in query for w in writes) and step())
        return sql

    def run_by_halves(self, commands, *, durable=False):
        if not durable:
            return run(self, commands)
        replies = run(self, commands[: len(commands) // 2])
        step()
        return replies + run(self, commands[len(commands) // 2 :], durable=True)

    sqlite3.connect, Servers.run = traced_connect, run_by_halves
    open_store(location, durability="disposable", timeout=20)


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_a_migration_survives_a_kill_at_any_step(kind, tmp_path):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    for step in count():
        with released_store(kind, tmp_path / str(step)) as location:
            (process := context.Process(target=open_and_die, args=(location, step))).start()
            process.join()
            with Recommender(location, durability="disposable", timeout=20) as shop:
                status = shop.status()
                assert status.backlog == status.users + status.items
                assert_whole(shop)
        if process.exitcode != -signal.SIGKILL:
            break
    assert process.exitcode == 0 and step >= 3


def test_old_replicas_keep_their_keys_for_a_while_and_a_slow_migration_undoes_nothing(tmp_path):
    with (
        released_store("redis", tmp_path) as url,
        closing(open_store(url, durability="disposable", timeout=20)) as store,
        redis.Redis.from_url(url) as client,
    ):
        kept = client.keys("*:unavailable") + client.keys("*:published")
        assert len(kept) > 1 and all(client.ttl(key) > 86_400 for key in kept)
        store.catalogue.remove(old.UNAVAILABLE)
        client.set("rgnn:{meta}:format", "rgnn store 1")
        store.check()
        assert unavailable(store) == []


def test_a_migration_that_is_given_up_leaves_the_old_release_its_keys(tmp_path, monkeypatch):
    with released_store("redis", tmp_path) as url, redis.Redis.from_url(url) as client:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(Shards, "ids", lambda *_: 1 / 0)
            open_store(url, durability="disposable", timeout=20)
        assert client.info("keyspace")["db0"]["expires"] == 0

        shard = shard_of(("item", "kettle-02"))
        assert client.srem(f"rgnn:{{{shard:02x}}}:unavailable", "kettle-02")
        with closing(open_store(url, durability="disposable", timeout=20)) as store:
            assert unavailable(store) == ["never-reviewed"]
