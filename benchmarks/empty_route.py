"""The framework's ceiling: a FastAPI route that takes /predict's body and does nothing."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI, Response
from pydantic import BaseModel

from rgnn_service.http.server import tune_garbage_collector
from tests.redis_servers import wait_until

app = FastAPI(
    telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
)


class Pair(BaseModel):
    user: str
    item: str


@app.post("/predict")
async def predict(pair: Pair) -> Response:
    return Response(b"{}", media_type="application/json")


def tuned() -> FastAPI:
    tune_garbage_collector()
    return app


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def served(port: int) -> Iterator[str]:
    """On uvloop and httptools, with the service's collector settings and no log, key or metrics."""
    options = ["--http=httptools", "--no-access-log", "--no-proxy-headers", "--log-level=warning"]
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "uvicorn",
            f"{__name__}:tuned",
            "--factory",
            f"--port={port}",
            *options,
        ]
    ) as server:
        try:
            wait_until(lambda: _listens(port), seconds=60)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
