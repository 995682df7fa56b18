"""The real command as a process, and models to publish without training each."""

import os
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

from rgnn.model.bundle import new_version

RGNN = [sys.executable, "-m", "rgnn_cli"]


def environment(**variables):
    """This process's, but for any setting that could point a test at somebody's real store."""
    return {k: v for k, v in os.environ.items() if not k.startswith("RGNN_")} | variables


def successor(trained):
    """The same model as a new version."""
    bundle, created = trained.bundle, datetime.now(UTC)
    manifest = bundle.manifest.model_copy(
        update={"version": new_version(created), "created": created}
    )
    return replace(trained, bundle=replace(bundle, manifest=manifest))


class Replica:
    """`rgnn serve` on a free loopback port. `url` is None while it is down."""

    def __init__(self, location, command=RGNN):
        self.location, self._command = location, command
        self.url = None
        self._spawn()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    def listening(self):
        line = self.process.stdout.readline()
        assert line.startswith("Serving on "), "rgnn serve did not start"
        self.url = line.split()[-1]
        return self.url

    def kill(self):
        self.url = None
        self.process.kill()
        self.process.communicate()

    def start(self):
        self._spawn()
        self.listening()

    def _spawn(self):
        self.process = subprocess.Popen(
            [*self._command, "serve", "--store", self.location, "--port", "0"],
            env=environment(RGNN_LOG_LEVEL="error"),
            stdout=subprocess.PIPE,
            text=True,
        )
