"""The framework's ceiling: a FastAPI route that takes /predict's body and does nothing."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI(
    telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
)


class Pair(BaseModel):
    user: str
    item: str


class Answer(Pair):
    rating: float


@app.post("/predict")
async def predict(pair: Pair) -> Answer:
    return Answer(user=pair.user, item=pair.item, rating=0)


@contextmanager
def served(port: int) -> Iterator[str]:
    """On uvloop and httptools, with no log, key or metrics."""
    options = f"--port={port}", "--no-access-log", "--no-proxy-headers", "--log-level=warning"
    with subprocess.Popen([sys.executable, "-m", "uvicorn", f"{__name__}:app", *options]) as server:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
