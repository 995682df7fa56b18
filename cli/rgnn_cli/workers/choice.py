"""Which workers a command uses."""

from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from loky import cpu_count

from rgnn.partitions.reviews import count_parts
from rgnn.partitions.workers import IN_PROCESS, Workers
from rgnn.progress import Progress
from rgnn_cli.workers.local import local_processes
from rgnn_service.stores import Store

MIN_RECORDS = 20_000
"""With fewer reviews and items, a shop is done in about the time that processes take to start."""

MEMORY_A_PROCESS = 1 << 30
"""About twice what a worker takes, which leaves the other half to the coordinator."""

_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True, slots=True)
class WorkerChoice:
    processes: int | None = None  # None is as many as the cores and the memory allow.
    cluster: str | None = None

    def start(self, store: Store, progress: Progress) -> AbstractContextManager[Workers]:
        if self.cluster:
            from rgnn_cli.workers.cluster import dask_cluster  # It needs the cluster extra.

            return dask_cluster(self.cluster, store, progress)
        count = self.count_processes(store.reviews.counts().reviews + store.catalogue.count())
        return local_processes(count, store.variables()) if count else nullcontext(IN_PROCESS)

    def count_processes(self, records: int) -> int:
        if records < MIN_RECORDS:
            return 0
        affordable = min(cpu_count(), max(1, _memory() // MEMORY_A_PROCESS))
        wanted: int = affordable if self.processes is None else self.processes
        return min(wanted, count_parts(records))


def _memory() -> int:
    """A container often has a limit on its memory, and sees every core of a large machine."""
    limits = [psutil.virtual_memory().total]
    for name in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            limits.append(int(Path(name).read_text()))
    return int(min(limits))
