"""A real Dask scheduler and its workers, each a process on loopback that logs to a file."""

import os
import subprocess
import sys
from pathlib import Path

from distributed import Client

from tests.production.processes import environment
from tests.redis_servers import free_port, wait_until

ROOT = Path(__file__).parents[1]


class LoopbackCluster:
    """Starts and stops with `with`. `variables` go into each process's environment."""

    def __init__(self, folder, **variables):
        self.folder = folder
        self.address = f"tcp://127.0.0.1:{free_port()}"
        self.workers = []
        self._variables = variables

    def __enter__(self):
        self.scheduler = self._start("scheduler", "--port", self.address.rpartition(":")[2])
        try:
            self.client = Client(self.address, timeout=60, set_as_default=False)
        except BaseException:
            _end(self.scheduler)
            raise
        return self

    def __exit__(self, *exception):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            _end(process)

    def scale(self, count):
        """Kill workers or start more, and wait until the scheduler has that many."""
        for worker in self.workers[count:]:
            _end(worker)
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        own = "--no-nanny", "--nthreads", "1", "--local-directory", self.folder
        while len(self.workers) < count:
            self.workers.append(self._start("worker", self.address, *own))
        wait_until(lambda: len(self.client.nthreads()) == count, 60)

    def kill(self, address):
        process = self.client.run(os.getpid, workers=[address])[address]
        _end(next(worker for worker in self.workers if worker.pid == process))

    def log(self):
        return (self.folder / "log").read_text()

    def _start(self, *arguments):
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *loopback],
                cwd=ROOT,
                env=environment(OMP_NUM_THREADS="1", **self._variables),
                stdout=log,
                stderr=log,
            )


def _end(process):
    process.kill()
    process.wait()
