"""Publishes a new version, and is killed with SIGKILL at its Nth call to the store, if it has one.

python -m tests.production.doomed_publisher LOCATION TRAINED.pickle N
"""

import itertools
import os
import pickle
import signal
import sys
import time
from pathlib import Path

from rgnn_service.errors import StoreUnavailableError
from rgnn_service.models import publishing
from rgnn_service.stores import open_store
from tests.production.processes import successor

INTERRUPTED = 75
"""The exit status when it was the store that died."""


class Doomed:
    def __init__(self, part, calls_left):
        self._part, self._calls_left = part, calls_left

    def __getattr__(self, name):
        if name != "lease" and next(self._calls_left) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return getattr(self._part, name)


def publish(location, trained, calls):
    store = open_store(location, timeout=30)
    while not store.models.lease("anybody", 0):
        time.sleep(0.2)
    calls_left = itertools.count(calls, -1)
    store.models = Doomed(store.models, calls_left)
    store.profiles = Doomed(store.profiles, calls_left)
    publishing.publish(store, successor(trained))


if __name__ == "__main__":
    try:
        publish(sys.argv[1], pickle.loads(Path(sys.argv[2]).read_bytes()), int(sys.argv[3]))
    except StoreUnavailableError:
        sys.exit(INTERRUPTED)
