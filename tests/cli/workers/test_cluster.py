"""A real scheduler and two workers on loopback, and a real Redis that has a password."""

import io
import pickle
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from rgnn.errors import InvalidInputError
from rgnn.files import to_json_line
from rgnn.progress import silent
from rgnn_cli import progress
from rgnn_cli.workers import cluster_tasks
from rgnn_cli.workers.cluster import WAITING, dask_cluster
from rgnn_cli.workers.errors import ClusterUnavailableError, WorkersError
from rgnn_service.recommender import Recommender
from rgnn_service.stores import open_store
from tests.cli.workers import tasks
from tests.cli.workers.conftest import PASSWORD
from tests.cli.workers.contract import RemoteContract
from tests.dask_cluster import ROOT, LoopbackCluster
from tests.production.installs import hide
from tests.production.processes import environment
from tests.production.storm import stock
from tests.redis_servers import free_port, wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, guarded):
    with LoopbackCluster(tmp_path_factory.mktemp("dask"), RGNN_STORE=guarded.url) as cluster:
        cluster.scale(2)
        yield cluster


@pytest.fixture
def workers(cluster, store):
    cluster.scale(2)
    with dask_cluster(cluster.address, store, silent) as workers:
        yield workers


def all_that_dask_shows(cluster):
    """Every process's log, and the scheduler's record of each task's name, state and error."""
    history = cluster.client.run_on_scheduler(
        lambda dask_scheduler: repr(dask_scheduler.transition_log)
    )
    return cluster.log() + history + repr(cluster.client.get_events())


class TestDask(RemoteContract):
    pass


def test_kept_and_shared_values_outlast_every_worker(cluster, store, monkeypatch):
    stages = []

    def report(stage, done, total):
        stages.append(stage)
        if len(stages) > 1:
            cluster.scale(2)

    with dask_cluster(cluster.address, store, report) as workers:
        [(_, kept)] = workers.keep(tasks.pieces, [(5, 2, 1)], 2)
        factor = workers.share({"by": 2})
        assert workers.run(tasks.total, kept[0], kept, factor) == 32
        cluster.scale(0)
        with monkeypatch.context() as patch, pytest.raises(WorkersError, match="has had no worker"):
            patch.setattr("rgnn_cli.workers.cluster.DESERTED_SECONDS", 0)
            workers.run(tasks.same)
        assert workers.run(tasks.total, kept[1], kept, factor) == 34
    assert stages == [WAITING] * 2


def test_a_cluster_with_other_code_is_refused(cluster, store, monkeypatch):
    monkeypatch.setattr(cluster_tasks, "_code", lambda: "rgnn of another checkout")
    with (
        dask_cluster(cluster.address, store, silent) as workers,
        pytest.raises(ClusterUnavailableError, match="the trainer rgnn of another checkout"),
    ):
        workers.run(tasks.same)
    monkeypatch.setattr("rgnn_cli.workers.cluster.RELEASE", "9.9")
    with (
        pytest.raises(ClusterUnavailableError, match=r"scheduler has rgnn 0.*trainer rgnn 9\.9"),
        dask_cluster(cluster.address, store, silent),
    ):
        pass


def test_workers_must_find_the_same_redis_at_its_address(workers, store):
    store.set_setting("store_id", "that of another Redis")
    with pytest.raises(WorkersError, match="the same Redis on every machine"):
        workers.run(tasks.same)


def test_workers_must_be_known_to_see_the_same_file(cluster, tmp_path):
    path = tmp_path / "rgnn.db"
    with (
        closing(open_store(path)) as store,
        dask_cluster(cluster.address, store, silent) as workers,
    ):
        store.set_setting("colour", "green")
        assert workers.run(tasks.read_store, store)[0] == "green"
        open_store(tmp_path / "other.db").close()
        (tmp_path / "other.db").replace(path)
        with pytest.raises(WorkersError, match="need a store in Redis"):
            workers.run(tasks.same)


def predictions(shop, reviews):
    return [shop.predict(review.user, review.item).rating for review in reviews[::10]]


def test_a_training_that_loses_a_worker_gives_a_local_trainings_predictions(
    rgnn, monkeypatch, cluster, guarded, shop, trained
):
    show, killed = progress.Lines.__call__, []

    def kill_the_fullest_worker(self, stage, done, total):
        if stage == "Building graphs" and done and not killed:
            held = cluster.client.has_what()
            fullest = max(held, key=lambda worker: len(held[worker]))
            killed.extend(held[fullest])
            cluster.kill(fullest)
        show(self, stage, done, total)

    cluster.scale(2)
    monkeypatch.setattr(progress.Lines, "__call__", kill_the_fullest_worker)
    monkeypatch.setenv("RGNN_STORE", guarded.url)
    with Recommender(guarded.url) as clustered, Recommender("local.db") as local:
        stock(local, shop, trained)
        clustered.import_reviews(io.BytesIO(b"".join(map(to_json_line, shop))))
        steps = trained.bundle.manifest.settings["steps"]
        status, out, err = rgnn("train", "--cluster", cluster.address, "--set", f"steps={steps}")
        assert status == 0, err
        assert predictions(clustered, shop) == pytest.approx(predictions(local, shop), abs=1e-4)
    assert killed
    assert {"Reading reviews", "Building graphs", "Building profiles"} <= set(err.splitlines())
    assert PASSWORD not in out + err


def test_a_killed_coordinator_leaves_the_live_model(cluster, guarded, shop, trained, tmp_path):
    (file := tmp_path / "trained.pickle").write_bytes(pickle.dumps(trained))
    command = [sys.executable, "-m", "tests.cli.workers.doomed_publisher", cluster.address, file]
    variables = environment(RGNN_STORE=guarded.url, RGNN_PREFIX="doomed")
    with Recommender(guarded.url, prefix="doomed") as served:
        stock(served, shop[:1_000], trained)
        before = predictions(served, shop[:1_000])
        assert subprocess.run(command, cwd=ROOT, env=variables).returncode == -signal.SIGKILL
        wait_until(lambda: not any(cluster.client.run(tasks.count_known).values()), 60)
    with Recommender(guarded.url, prefix="doomed") as served:
        assert served.store.models.leftovers()
        assert served.store.models.live() == trained.bundle.manifest.version
        assert predictions(served, shop[:1_000]) == before


def test_a_failed_task_shows_no_password_id_or_text(cluster, store, guarded):
    secrets = f"ann@example.com wrote 'too bitter' to {guarded.url}"
    with (
        dask_cluster(cluster.address, store, silent) as workers,
        pytest.raises(InvalidInputError, match="too bitter"),
    ):
        workers.run(tasks.refuse, secrets)
    shown = all_that_dask_shows(cluster)
    assert "Compute Failed" in shown
    assert "refuse-" in shown
    assert not [secret for secret in (PASSWORD, "ann@example", "too bitter") if secret in shown]


def test_a_scheduler_that_goes_is_unavailable(cluster, store):
    """This ends the cluster, so it is the last test that uses it."""
    with (
        dask_cluster(cluster.address, store, silent) as workers,
        pytest.raises(ClusterUnavailableError, match="has gone"),
    ):
        workers.run(tasks.kill, cluster.scheduler.pid)


def test_a_cluster_that_cannot_be_used_is_named_with_the_cause(rgnn, monkeypatch, shop_file):
    monkeypatch.setattr("rgnn_cli.workers.cluster.CONNECT_SECONDS", 0.2)
    address = f"127.0.0.1:{free_port()}"
    for arguments, message in [
        ((shop_file, "--cluster", address), f"no Dask scheduler answers at {address}"),
        (("--cluster", f"http://{address}"), "as in tcp://scheduler:8786"),
        (("--cluster", f"tcp://me:{PASSWORD}@{address}"), "it takes no password"),
    ]:
        status, _, err = rgnn("train", *arguments)
        assert (status, message in err, PASSWORD in err) == (1, True, False), err
    hide(monkeypatch, "distributed")
    monkeypatch.setenv("RGNN_CLUSTER", address)
    assert "needs the cluster extra" in rgnn("train").err
