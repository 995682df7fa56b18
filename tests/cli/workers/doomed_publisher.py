"""Publishes a new version on a cluster, and is killed while tasks write its profiles.

python -m tests.cli.workers.doomed_publisher ADDRESS TRAINED.pickle
"""

import pickle
import sys
from pathlib import Path

from rgnn_cli import stores
from rgnn_cli.workers.cluster import dask_cluster
from rgnn_service.models.publishing import publish
from tests.cli.workers.tasks import die
from tests.production.processes import successor


def die_midway(stage, done, total):
    if stage == "Building profiles" and done:
        die()


if __name__ == "__main__":
    store, trained = stores.connect(None).store, pickle.loads(Path(sys.argv[2]).read_bytes())
    with dask_cluster(sys.argv[1], store, die_midway) as workers:
        publish(store, successor(trained), progress=die_midway, workers=workers)
