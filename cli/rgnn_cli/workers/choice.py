"""Which workers a command uses."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from loky import cpu_count

from rgnn.partitions.workers import IN_PROCESS, Workers
from rgnn.progress import Progress
from rgnn_cli.workers.local import local_processes
from rgnn_service.stores import Store

MIN_REVIEWS = 20_000
"""A smaller shop is done in about the time that processes take to start."""


@dataclass(frozen=True, slots=True)
class WorkerChoice:
    processes: int | None = None  # None is one for each core.
    cluster: str | None = None

    def start(self, store: Store, progress: Progress) -> AbstractContextManager[Workers]:
        if self.cluster:
            from rgnn_cli.workers.cluster import dask_cluster  # It needs the cluster extra.

            return dask_cluster(self.cluster, store, progress)
        count = cpu_count() if self.processes is None else self.processes
        if not count or store.reviews.counts().reviews < MIN_REVIEWS:
            return nullcontext(IN_PROCESS)
        return local_processes(count, store.variables())
