"""One publisher at a time. The lease runs out by itself if its holder is killed."""

import secrets
import threading
from contextlib import suppress
from time import monotonic

from rgnn_service.errors import StoreError
from rgnn_service.stores import Store

SECONDS = 15.0


class Lease:
    """Once `take` succeeds, use it as a context manager: it is renewed until the block ends."""

    def __init__(self, store: Store) -> None:
        self.holder = secrets.token_hex(8)
        self._store = store
        self._done = threading.Event()
        self._renewer = threading.Thread(target=self._keep, name="rgnn-lease", daemon=True)

    def take(self) -> bool:
        return self._store.models.lease(self.holder, SECONDS)

    def renew(self) -> bool:
        """False for good, once anybody else has held the lease."""
        return self._store.models.lease(self.holder, SECONDS, renewing=True)

    def __enter__(self) -> None:
        self._renewer.start()

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._renewer.join()
        with suppress(StoreError):
            self._store.models.lease(self.holder, 0, renewing=True)

    def _keep(self) -> None:
        """A lease runs from when it was asked for, so a wait for the store shortens the pause."""
        due = monotonic()
        while not self._done.wait(due - monotonic()):
            due = monotonic() + SECONDS / 5
            with suppress(StoreError):
                if not self.renew():
                    return
