"""The coordinator's side of a Dask cluster. Kept values are futures."""

import logging
import re
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib import metadata
from operator import getitem
from typing import Any
from uuid import uuid4

from dask.task_spec import Task, TaskRef
from distributed import Client, Future, KilledWorker

from rgnn.errors import InvalidInputError
from rgnn.progress import Progress
from rgnn_cli.workers import cluster_tasks
from rgnn_cli.workers.cluster_tasks import RELEASE, Sealed, SealedError, Setup
from rgnn_cli.workers.errors import ClusterUnavailableError, WorkersError
from rgnn_cli.workers.remote import Call, Handle, Remote, dumps
from rgnn_service.stores import Store

WAITING = "Waiting for the cluster's workers"
CONNECT_SECONDS = 10.0
DESERTED_SECONDS = 300.0
"""Tasks wait so long for a worker. A publisher that waited for ever would block a rollback."""

_CALLS_A_THREAD = 4
_SECONDS_BETWEEN_LOOKS = 1.0
_OBJECT = re.compile("^in <.*?>: ")  # Dask starts a connection's error with the repr of its own.


@contextmanager
def dask_cluster(address: str, store: Store, progress: Progress) -> Iterator["DaskCluster"]:
    """The workers must reach `store` by themselves."""
    # What is shared goes through the scheduler on purpose: it is the copy that outlives a worker.
    warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
    # Each of the client's failures is raised as well, and then explained without a traceback.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    with _connect(address) as client:
        workers = DaskCluster(client, Setup.of(store), progress)
        workers.await_workers()
        yield workers


def _connect(address: str) -> Any:
    try:
        if "@" in address:
            raise ValueError("it takes no password")
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InvalidInputError(
            "--cluster", f"cannot be used ({error}); give a scheduler, as in tcp://scheduler:8786"
        ) from None
    except OSError as error:
        cause = _OBJECT.sub("", str(error.__cause__ or "timed out"))
        raise ClusterUnavailableError(f"no Dask scheduler answers at {address} ({cause})") from None


class DaskCluster(Remote[Future[Sealed], list[Future[Sealed]]]):
    def __init__(self, client: Any, setup: Setup, progress: Progress) -> None:
        self._client, self._progress = client, progress
        self._address = client.scheduler.address
        self._setup = Sealed(dumps(setup))
        self._threads = 0

    def await_workers(self) -> None:
        """Also find the machines that could not so much as load a task of this release."""
        with self._explained():
            self._check_release("the scheduler", self._ask_scheduler_for_release())
            while not self._count_threads():
                with suppress(TimeoutError):
                    self._client.wait_for_workers(1, _SECONDS_BETWEEN_LOOKS)
            releases = self._client.run(metadata.version, "rgnn", on_error="return")
        for worker, release in releases.items():
            if not isinstance(release, OSError):  # That worker has just gone.
                self._check_release(f"the worker at {worker}", release)

    def share(self, value: object) -> Handle[Future[Sealed]]:
        # A scattered value would be lost with its worker. This one is a task, which can run again.
        task = Task(_key("share"), cluster_tasks.share, Sealed(dumps(value)))
        return Handle(self._submit([task], [task])[0])

    def _window(self) -> int:
        return _CALLS_A_THREAD * max(self._threads, 1)

    def _start(self, call: Call[Future[Sealed]]) -> list[Future[Sealed]]:
        """The futures of the result and of each value to keep."""
        inputs = (handle.place for handle in call.inputs)
        arguments = self._setup, Sealed(call.packed), *inputs
        if call.keeps is None:
            task = Task(_key(call.name), cluster_tasks.result, *arguments)
            return self._submit([task], [task])
        task = Task(_key(call.name), cluster_tasks.outputs, *arguments)
        outputs = [
            Task(_key(f"{call.name}_output"), getitem, TaskRef(task.key), k)
            for k in range(1 + call.keeps)
        ]
        return self._submit([task, *outputs], outputs)

    def _finish(self, pending: list[Future[Sealed]]) -> tuple[Any, list[Handle[Future[Sealed]]]]:
        result, *kept = pending
        manned = time.monotonic()
        with self._explained():
            while True:
                if self._count_threads():
                    manned = time.monotonic()
                elif time.monotonic() - manned > DESERTED_SECONDS:
                    raise ClusterUnavailableError(
                        f"the cluster at {self._address} has had no worker for "
                        f"{DESERTED_SECONDS:.0f} seconds; start some, and train again"
                    )
                with suppress(TimeoutError):
                    result.exception(_SECONDS_BETWEEN_LOOKS)  # This waits, and fetches nothing.
                    break
            sealed = result.result()
        return sealed.opened(), list(map(Handle, kept))

    def _submit(self, tasks: list[Task], wanted: list[Task]) -> list[Future[Sealed]]:
        graph, keys = {task.key: task for task in tasks}, [task.key for task in wanted]
        with self._explained():
            return list(self._client.get(graph, keys, sync=False))

    def _count_threads(self) -> int:
        """Workers may come and go at any time."""
        self._threads = sum(self._client.nthreads().values())
        if not self._threads:
            self._progress(WAITING, 0, None)
        return self._threads

    def _ask_scheduler_for_release(self) -> object:
        try:
            return self._client.run_on_scheduler(metadata.version, "rgnn")
        except metadata.PackageNotFoundError as error:
            return error

    def _check_release(self, who: str, found: object) -> None:
        if found != RELEASE:
            theirs = f"rgnn {found}" if isinstance(found, str) else "no rgnn"
            raise cluster_tasks.mismatch(who, theirs, f"rgnn {RELEASE}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except SealedError as error:
            raise error.opened() from None
        except KilledWorker as error:
            raise WorkersError(
                f"{error.allowed_failures + 1} workers died over the same task, most likely for "
                "lack of memory; give each worker more"
            ) from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise ClusterUnavailableError(
                    f"the Dask scheduler at {self._address} has gone, or dropped the tasks"
                ) from None
            raise


def _key(name: str) -> str:
    """Dask shows a key in its logs and on its dashboard, so a key says nothing of the arguments."""
    return f"{name}-{uuid4().hex}"
