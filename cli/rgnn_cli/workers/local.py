"""Workers as processes on this machine.

Calls, results and kept values all pass through files. So a killed worker loses no value, and leaves
no half-written message in the executor's pipe.
"""

import gc
import itertools
import logging
import os
import pickle
import signal
import threading
import time
import warnings
import weakref
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

from loky import ProcessPoolExecutor

from rgnn_cli.workers import files
from rgnn_cli.workers.errors import WorkersError
from rgnn_cli.workers.remote import Call, Handle, Remote, perform

ATTEMPTS = 3
IDLE_SECONDS = 10.0
"""A worker exits after this long without a task, so it holds no memory while the network trains."""

_CALLS_A_PROCESS = 3
_SHARED = ".shared"
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_shared_values: dict[Path, Any] = {}
"""In a worker: those of its last call, which the next is likely to need too."""


@dataclass(eq=False)
class _Pending:
    call: Handle[Path]
    inputs: list[Handle[Path]]
    outputs: list[Handle[Path]]  # the result, and then the kept values
    future: Future[None] = field(init=False)


@contextmanager
def local_processes(count: int, variables: Mapping[str, str]) -> Iterator["LocalProcesses"]:
    """`variables` are added to the workers' environment."""
    # The executor replaces a worker that idled or grew, and nobody need be told of that.
    warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while", module="loky")
    with files.private_folder() as folder:
        workers = LocalProcesses(count, variables, folder)
        try:
            yield workers
        finally:
            workers.close()


class LocalProcesses(Remote[Path, _Pending]):
    def __init__(self, count: int, variables: Mapping[str, str], folder: Path) -> None:
        self._count, self._variables, self._folder = count, variables, folder
        self._numbers = itertools.count()
        self._unread: weakref.WeakKeyDictionary[_Pending, None] = weakref.WeakKeyDictionary()
        self._executor = self._new_executor()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def share(self, value: object) -> Handle[Path]:
        handle = self._new_file(_SHARED)
        files.save(handle.place, value)
        return handle

    def _window(self) -> int:
        return _CALLS_A_PROCESS * self._count

    def _start(self, call: Call[Path]) -> _Pending:
        outputs = [self._new_file() for _ in range(1 + (call.keeps or 0))]
        pending = _Pending(self._new_file(), call.inputs, outputs)
        paths = ([handle.place for handle in handles] for handles in (call.inputs, outputs))
        files.save(pending.call.place, (call.packed, *paths))
        self._submit(pending)
        self._unread[pending] = None
        return pending

    def _finish(self, pending: _Pending) -> tuple[Any, list[Handle[Path]]]:
        for attempt in itertools.count(1):
            if not _was_lost(pending.future):
                break
            if attempt == ATTEMPTS:
                raise WorkersError(
                    f"a worker process was killed {ATTEMPTS} times over the same task, most likely "
                    "for lack of memory; add memory, or use fewer with --processes"
                )
            self._restart()
        del self._unread[pending]
        pending.future.result()
        result, *kept = pending.outputs
        with result.place.open("rb") as file:
            return pickle.load(file), kept

    def _restart(self) -> None:
        """An executor does not survive any of its workers."""
        self.close()
        self._executor = self._new_executor()
        for pending in list(self._unread):
            if _was_lost(pending.future):
                self._submit(pending)

    def _submit(self, pending: _Pending) -> None:
        # Ctrl-C goes to every process of a terminal. A worker that starts here never sees it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pending.future = self._executor.submit(_work, pending.call.place)
        except BrokenExecutor as error:
            pending.future = Future()
            pending.future.set_exception(error)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _new_executor(self) -> Any:
        resource_tracker.ensure_running()  # Started with a worker, it would unblock SIGINT.
        return ProcessPoolExecutor(
            self._count,
            timeout=IDLE_SECONDS,
            initializer=_prepare_worker,
            initargs=(os.getpid(), gc.get_threshold()),
            env={**_ONE_THREAD, **self._variables},
        )

    def _new_file(self, suffix: str = "") -> Handle[Path]:
        handle = Handle(self._folder / f"{next(self._numbers)}{suffix}")
        weakref.finalize(handle, handle.place.unlink, missing_ok=True)
        return handle


def _was_lost(future: Future[None]) -> bool:
    """Wait for a call, and tell whether it ended with a worker's death."""
    return isinstance(future.exception(), BrokenExecutor)


def _prepare_worker(coordinator: int, gc_threshold: tuple[int, int, int]) -> None:
    def exit_with_coordinator() -> None:
        while os.getppid() == coordinator:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=exit_with_coordinator, daemon=True).start()
    gc.set_threshold(*gc_threshold)
    # The coordinator has already given the warnings about the store.
    logging.getLogger("rgnn_service.stores").setLevel(logging.ERROR)


def _work(call: Path) -> None:
    packed, inputs, (result_path, *kept_paths) = files.load(call)
    for path in _shared_values.keys() - inputs:
        del _shared_values[path]
    result, values = perform(packed, list(map(_value_at, inputs)))
    files.write(result_path, result)
    for path, value in zip(kept_paths, values, strict=True):
        files.save(path, value)


def _value_at(path: Path) -> Any:
    if path.suffix != _SHARED:
        return files.load(path)
    if path not in _shared_values:
        _shared_values[path] = files.load(path)
    return _shared_values[path]
