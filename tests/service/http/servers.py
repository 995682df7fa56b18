"""The service for tests: in this process, or as a real one on a free loopback port."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
from starlette.testclient import TestClient

from rgnn.item import ItemUpdate
from rgnn_service.http.app import create_app
from rgnn_service.models import publishing
from rgnn_service.recommender import Recommender
from rgnn_service.settings import ServiceSettings
from tests.redis_servers import wait_until

PROGRAM = """
import json, sys
from pathlib import Path
from rgnn_service.http import limits
vars(limits).update(json.loads(sys.argv[2]))
from rgnn_service.http.server import serve
from rgnn_service.settings import ServiceSettings
serve(ServiceSettings.load(), Path(sys.argv[1]).write_text)
"""


def fill(location, reviews, trained, items=(), events=()):
    with Recommender(location, timeout=30) as recommender:
        recommender.add_reviews(reviews)
        recommender.update_items([ItemUpdate(item.item, item.given()) for item in items])
        recommender.add_events(events)
        publishing.publish(recommender.store, trained)
    return str(location)


def in_process(location, **settings):
    app = create_app(ServiceSettings(store=str(location), log_level="warning", **settings))
    return TestClient(app, base_url="http://127.0.0.1")


class Service:
    """`settings` become RGNN_ variables. `api` is an httpx client that sends the first key.

    `limits` replace those of the module, in a service of one worker.
    """

    def __init__(self, location, limits=None, **settings):
        self._limits = json.dumps(limits or {})
        settings = {"store": location, "port": 0, **settings}
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("RGNN_")}
        self.environment |= {f"RGNN_{name.upper()}": str(value) for name, value in settings.items()}
        key = settings.get("api_key", "").partition(",")[0]
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        address, self._log = Path(self._folder.name, "address"), Path(self._folder.name, "log")
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-c", PROGRAM, address, self._limits],
                env=self.environment | {"TMPDIR": self._folder.name},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            wait_until(lambda: self._started(address), seconds=60)
            self.url = address.read_text()
            self.port = httpx.URL(self.url).port
            self.api = self.client()
            self.api.get("/healthz").raise_for_status()
        except BaseException:
            self._kill()
            raise
        return self

    def __exit__(self, *exception):
        self.api.close()
        self._kill()

    def client(self, **options):
        return httpx.Client(
            base_url=self.url, headers=self.headers, timeout=60, trust_env=False, **options
        )

    def stop(self):
        """Asks it to stop, and gives its exit status."""
        self.process.terminate()
        return self.process.wait(30)

    def output(self):
        return self._log.read_text()

    def log(self):
        return [json.loads(line) for line in self.output().splitlines()]

    def _started(self, address):
        assert self.process.poll() is None, self.output()
        return address.exists() and address.read_text()

    def _kill(self):
        if self.process.returncode is None or "RGNN_WORKERS" in self.environment:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._folder.cleanup()
