"""HTTP load from `wrk`, on loopback."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import orjson

KEY = "a-key-for-benchmarks-on-loopback"

Request = tuple[str, str, object]
"""A method, a path, and a JSON body or None."""


class Measured(NamedTuple):
    rate: float  # a second
    median: float  # milliseconds
    p99: float


class Load:
    """Requests that are sent in turn, over and over."""

    def __init__(
        self, url: str, requests: Iterable[Request], connections: int = 32, pause_ms: int = 0
    ) -> None:
        if not shutil.which("wrk"):
            sys.exit("This benchmark needs wrk; on Debian, apt-get install wrk")
        self._url, self._connections, self._pause_ms = url, connections, pause_ms
        self._file = NamedTemporaryFile()  # noqa: SIM115
        for method, path, body in requests:
            sent = b"" if body is None else orjson.dumps(body)
            self._file.write(f"{method}\t{path}\t".encode() + sent + b"\n")
        self._file.flush()

    def run(self, seconds: int) -> Measured:
        measured = self.finish(self.start(seconds))
        time.sleep(2 * measured.median / 1e3)  # the server finishes the requests that wrk left
        return measured

    def start(self, seconds: int) -> subprocess.Popen[str]:
        command = [
            *("wrk", "--threads=1", f"--connections={self._connections}", "--timeout=30s"),
            *(f"--duration={seconds}s", f"--script={Path(__file__).with_suffix('.lua')}"),
            *("--header=Content-Type: application/json", f"--header=Authorization: Bearer {KEY}"),
            *(self._url, "--", self._file.name),
        ]
        environment = os.environ | {"PAUSE_MS": str(self._pause_ms)}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    def finish(self, running: subprocess.Popen[str]) -> Measured:
        report = running.communicate()[0]
        requests, microseconds, median, p99, failures = map(float, report.splitlines()[-1].split())
        if failures or not requests:
            sys.exit(f"Some requests failed:\n{report}")
        return Measured(requests / microseconds * 1e6, median / 1e3, p99 / 1e3)
