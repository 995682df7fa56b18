"""Finishing what a crash left half done. Every step is idempotent, so any replica may run it."""

import logging
import random
import threading
from contextlib import suppress

from rgnn.errors import RgnnError
from rgnn.progress import Progress, silent
from rgnn_service.models import publishing
from rgnn_service.models.profiles import PATIENCE, ProfileCache
from rgnn_service.records import erasing
from rgnn_service.stores import Store
from rgnn_service.stores.records import now

logger = logging.getLogger(__name__)


def backlog(store: Store) -> int:
    live = store.models.live()
    outdated = store.profiles.count_outdated(live) if live else 0
    unfinished = store.reviews.unfinished() + store.events.unfinished()
    return unfinished + len(store.deletions.erasures()) + outdated


def repair(store: Store, cache: ProfileCache, age: float, progress: Progress = silent) -> int:
    store.check()  # A copy of an older format may have been restored meanwhile.
    done = store.mend(age)
    for owner, date in store.deletions.erasures():
        if abs(store.now() - date) >= age * 1e6:
            erasing.resume(store, cache, owner, date)
            done += 1
    done += publishing.sweep_abandoned(store)
    erasing.compact(store)
    if model := cache.model_if_any():
        model.analyses.expire()
        done += cache.catch_up(model, age, progress)
    return done


class _Interrupted(Exception):
    """Ends a pass through a long backlog."""


class Repairer:
    """Repairs in a background thread."""

    def __init__(self, store: Store, cache: ProfileCache, every: float) -> None:
        self._store = store
        self._cache = cache
        self._every = every
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rgnn-repair", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        # The jitter keeps replicas that started together from repeating each other's work.
        while not self._stopping.wait(self._every * random.uniform(0.5, 1)):
            try:
                self._repair()
            except RgnnError as error:
                logger.warning("repair must wait: %s", error)
            except Exception as error:  # Its message might quote an id, so it is not logged.
                logger.error("repair failed with %s", type(error).__name__)

    def _repair(self) -> None:
        deadline = now() + self._every * 1e6

        def pace(stage: str, done: int, total: int | None) -> None:
            """Leave time for requests, and get back to the journal soon."""
            if self._stopping.wait(0.01) or now() > deadline:
                raise _Interrupted

        with suppress(_Interrupted):
            if done := repair(self._store, self._cache, PATIENCE, pace):
                logger.info("repaired %d unfinished steps", done)
