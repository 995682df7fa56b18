"""A real scheduler and two workers on loopback, and a real Redis that has a password."""

from contextlib import closing

import pytest

from rgnn.errors import InvalidInputError
from rgnn.progress import silent
from rgnn_cli.workers import cluster_tasks
from rgnn_cli.workers.cluster import WAITING, dask_cluster
from rgnn_cli.workers.errors import ClusterUnavailableError, WorkersError
from rgnn_service.stores import open_store
from tests.cli.workers import tasks
from tests.cli.workers.conftest import PASSWORD
from tests.cli.workers.contract import RemoteContract
from tests.dask_cluster import LoopbackCluster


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


def test_a_failed_task_shows_no_password_id_or_text(cluster, workers, guarded):
    secrets = f"ann@example.com wrote 'too bitter' to {guarded.url}"
    with pytest.raises(InvalidInputError, match="too bitter"):
        workers.run(tasks.refuse, secrets)
    shown = all_that_dask_shows(cluster)
    assert "Compute Failed" in shown
    assert "refuse-" in shown
    assert not [secret for secret in (PASSWORD, "ann@example", "too bitter") if secret in shown]


def test_kept_and_shared_values_outlast_every_worker(cluster, store):
    stages = []

    def progress(stage, done, total):
        stages.append(stage)
        cluster.scale(2)

    with dask_cluster(cluster.address, store, progress) as workers:
        [(_, kept)] = workers.keep(tasks.pieces, [(5, 2, 1)], 2)
        factor = workers.share({"by": 2})
        assert workers.run(tasks.total, kept[0], kept, factor) == 32
        cluster.scale(0)
        assert workers.run(tasks.total, kept[1], kept, factor) == 34
    assert stages == [WAITING]


def test_a_cluster_with_other_code_is_refused(cluster, store, monkeypatch):
    monkeypatch.setattr(cluster_tasks, "_code", lambda: "rgnn of another checkout")
    with (
        dask_cluster(cluster.address, store, silent) as workers,
        pytest.raises(ClusterUnavailableError, match="the trainer rgnn of another checkout"),
    ):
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
