"""The framework's ceiling: a FastAPI route that takes /predict's body and does nothing."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI, Response
from pydantic import BaseModel

from rgnn_service.http.server import tune_garbage_collector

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
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
