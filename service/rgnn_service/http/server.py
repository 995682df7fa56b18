"""Running the service: one process, or several workers on one port."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from rgnn.errors import RgnnError
from rgnn_service.errors import StoreUnavailableError
from rgnn_service.http.address import listen, url
from rgnn_service.http.app import create_app
from rgnn_service.http.connections import LimitedConnection
from rgnn_service.http.limits import KEEP_ALIVE
from rgnn_service.http.logs import log_config
from rgnn_service.http.metrics import SHARED_FOLDER
from rgnn_service.settings import ServiceSettings

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def check_address(settings: ServiceSettings) -> None:
    """Raise now what `serve` would raise about the host and port."""
    listen(settings).close()


def serve(settings: ServiceSettings, on_listening: Callable[[str], None] | None = None) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the requests that have begun."""
    with listen(settings) as listener:
        config = uvicorn.Config(
            partial(_worker_app, settings),
            factory=True,
            workers=settings.workers,
            http=LimitedConnection,
            ws="none",
            lifespan="on",
            log_config=log_config(settings.log_level),
            access_log=False,  # It would hold URLs, and so ids.
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE,
            timeout_graceful_shutdown=settings.drain_seconds,
            timeout_worker_healthcheck=30,
        )
        # A store that can never work stops the start, and the workers wait for one that is down.
        # This follows the config, which sets up the log that the store may warn in.
        with suppress(StoreUnavailableError):
            settings.open_recommender().close()
        run = _one_worker(config) if settings.workers == 1 else _Workers(config, [listener]).serve
        if on_listening:
            on_listening(url(listener))
        run([listener])


def _one_worker(config: uvicorn.Config) -> Callable[[list[socket.socket]], None]:
    server = uvicorn.Server(config)
    # After draining, uvicorn raises the signal again. These handlers make that a clean exit.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    return server.run


class _Workers(Multiprocess):
    def serve(self, listeners: list[socket.socket]) -> None:
        with TemporaryDirectory(prefix="rgnn-metrics-") as folder:
            os.environ[SHARED_FOLDER] = folder
            self.run()
        if any(worker.exitcode == STARTUP_FAILURE for worker in self.processes):
            raise RgnnError("a worker could not start; the log above says why")

    def terminate_all(self) -> None:
        # While the parent listens, new connections would wait unanswered during the drain.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _worker_app(settings: ServiceSettings) -> FastAPI:
    if settings.workers > 1 and (parent := multiprocessing.parent_process()):
        threading.Thread(target=_stop_after, args=[parent], daemon=True).start()
    # NumPy's BLAS spins a thread for each of the host's cores, whatever a container's CPU limit.
    threadpool_limits(1, user_api="blas")
    # A library's warning may quote a request's data, which our log leaves out.
    logging.captureWarnings(True)
    app = create_app(settings)
    tune_garbage_collector()
    return app


def tune_garbage_collector() -> None:
    """By default, full collections would walk every module and cache, and set the p99."""
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def _stop_after(parent: BaseProcess) -> None:
    """A worker that outlived `kill -9` of its parent would hold the port for ever."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
