"""Logs as JSON lines: requests on standard output, all else on standard error.

They hold no ids, text or secrets. So a request is logged by its route and never its URL, and an
exception by its type and frames and never its message.
"""

import asyncio
import logging
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

_ATOMIC_WRITE = 4096
"""Bytes. Longer writes of two workers to one pipe may interleave."""


def log_config(level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        # Uvicorn would warn of each request that is not HTTP, such as a port scanner's.
        "loggers": {"rgnn_service": {"level": level.upper()}, "uvicorn": {"level": "ERROR"}},
    }


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("rgnn")
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            # What a library adds to its sentence may be a request's data.
            "message": record.getMessage() if ours else str(record.msg).partition("\n")[0],
        }
        if request_id := getattr(record, "request_id", None):
            entry["request_id"] = request_id
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            entry["exception"] = type(error).__name__
            entry["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return orjson.dumps(entry, option=orjson.OPT_UTC_Z).decode()


class RequestLog:
    """Writes several lines at a time: through `logging`, a line costs as much as a prediction."""

    def __init__(self, level: str) -> None:
        self._least_status = 0 if level in ("debug", "info") else 500
        self._lines = bytearray()

    def add(self, **request: Any) -> None:
        if request["status"] < self._least_status:
            return
        level = "info" if request["status"] < 500 else "error"
        entry = {"time": datetime.now(UTC), "level": level, "message": "request", **request}
        line = orjson.dumps(entry, option=orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE)
        if len(self._lines) + len(line) > _ATOMIC_WRITE:
            self.flush()
        elif not self._lines:
            asyncio.get_running_loop().call_later(0.05, self.flush)
        self._lines += line

    def flush(self) -> None:
        with suppress(OSError):  # A closed or full log must not fail a request.
            print(self._lines.decode(), end="", flush=True)
        self._lines.clear()
