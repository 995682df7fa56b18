import sqlite3
from contextlib import closing, nullcontext

import pytest

from rgnn.partitions.workers import IN_PROCESS
from rgnn_cli.schedule import parse_interval
from rgnn_cli.workers.errors import ClusterUnavailableError
from rgnn_service.errors import WorseModelError
from rgnn_service.recommender import Recommender
from tests.redis_servers import RedisServer

DAY = 86_400


@pytest.fixture
def every_day(rgnn, monkeypatch):
    """Runs `rgnn train --every 1d`. Between its looks a generator acts, and yields seconds."""

    def run(script, *arguments):
        class Time:
            now = 0

            def monotonic(self):
                return self.now

            def sleep(self, seconds):
                try:
                    self.now += next(script)
                except StopIteration:
                    raise KeyboardInterrupt from None

        monkeypatch.setattr("rgnn_cli.schedule.time", Time())
        status, _, err = rgnn("train", "--every", "1d", *arguments)
        assert status == 130, err
        return err

    return run


def test_intervals_are_read_as_typed():
    assert list(map(parse_interval, ["90s", "30m", "1.5H", "7 d"])) == [90, 1_800, 5_400, 7 * DAY]


def test_it_trains_when_it_can_when_the_shop_doubles_and_on_time(every_day, trainings, shop):
    def script():
        with Recommender() as store:
            for first, last, seconds, expected in [
                (0, 10, 10, 0),
                (10, 60, 10, 1),
                (60, 110, 10, 1),
                (110, 120, 10, 2),
                (120, 121, DAY - 1, 2),
                (121, 121, 1, 3),
                (121, 121, DAY, 3),
            ]:
                store.add_reviews(shop[first:last])
                yield seconds
                assert len(trainings) == expected

    err = every_day(script())
    assert "Waiting for reviews" in err
    assert err.count("Nothing has changed") == 1


def test_items_and_events_count_as_changes(every_day, trainings, shop_events):
    def script():
        with Recommender() as store:
            for act, seconds, expected in [
                (lambda: store.add_events(shop_events[:40]), 10, 1),
                (lambda: store.add_events(shop_events[40:70]), 10, 1),
                (lambda: store.add_events(shop_events[70:90]), 10, 2),
                (lambda: store.add_events(shop_events[90:91]), DAY, 3),
                (lambda: store.add_events(shop_events[:91]), DAY, 3),
                (lambda: store.update_item("kettle-01", brand="Example Works"), DAY, 4),
            ]:
                act()
                yield seconds
                assert len(trainings) == expected

    every_day(script())


def test_a_restart_trains_only_if_reviews_or_settings_changed(every_day, trainings, shop_file):
    every_day(iter([]), shop_file)
    every_day(iter([]), shop_file)
    assert len(trainings) == 1
    every_day(iter([]), "--seed", 1)
    assert len(trainings) == 2


def test_a_corrupt_model_is_trained_anew(every_day, trainings, shop_file):
    every_day(iter([]), shop_file)
    with closing(sqlite3.connect("artifacts/rgnn.db")) as sql, sql:
        sql.execute("UPDATE entries SET value = x'00' WHERE CAST(name AS TEXT) GLOB 'bundle:*'")
        sql.execute("UPDATE entries SET value = x'00' WHERE tbl = 'manifests'")
    every_day(iter([]))
    with Recommender() as store:
        assert store.predict("ann", "kettle").model == store.status().model.version


def test_it_outlasts_a_store_outage(every_day, trainings, shop, tmp_path):
    def script():
        yield 10
        server.start()
        with Recommender(server.url) as store:
            store.add_reviews(shop[:60])
        yield 10

    with RedisServer(tmp_path / "redis") as server:
        server.kill()
        err = every_day(script(), "--store", server.url)
    assert err.count("Waiting for the store") == 1
    assert len(trainings) == 1


def test_a_refused_model_waits_for_the_next_interval(every_day, stocked, monkeypatch):
    def train(*_, **__):
        raise WorseModelError("worse")

    monkeypatch.setattr("rgnn_training.train.train", train)
    assert every_day(iter([10, 10, DAY])).count("Not published: worse") == 2


def test_it_waits_for_a_cluster_that_is_down(every_day, trainings, shop_file, monkeypatch):
    def down(*_):
        raise ClusterUnavailableError("no answer")

    def script():
        yield 10
        assert not trainings
        monkeypatch.setattr(connect, lambda *_: nullcontext(IN_PROCESS))
        yield 10
        assert len(trainings) == 1

    monkeypatch.setattr(connect := "rgnn_cli.workers.cluster.dask_cluster", down)
    err = every_day(script(), shop_file, "--cluster", "tcp://127.0.0.1:8786")
    assert err.count("Waiting for the cluster: no answer") == 1
